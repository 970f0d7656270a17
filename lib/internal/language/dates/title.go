package dates

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// maxTitle is the most characters that a title has.
const maxTitle = 60

var emptySubjects = []string{"hi", "hello", "hey", "reminder", "confirmation", "(no subject)", "안녕하세요"}

// title is the subject if that says anything, or else the sentence of m
// without its date.
func title(subject string, m *mention) string {
	subject = cleanSubject(subject)
	if subject != "" && !slices.Contains(emptySubjects, strings.ToLower(subject)) {
		return shorten(subject)
	}
	lead := trimWords(m.sentence[:m.start], "on at for the from by is are in this @ - , : (", true)
	tail := m.sentence[m.end:]
	first, _ := utf8.DecodeRuneInString(tail)
	if particle, rest, _ := strings.Cut(tail, " "); lex.IsHangul(first) &&
		lex.Among(particle, "에 에는 로 으로 부터 까지 쯤 경 쯤에") {
		tail = rest
	} else if lex.IsHangul(first) {
		return shorten(m.sentence)
	}
	tail = strings.TrimLeft(tail, ") ")
	if lead == "" {
		tail = trimWords(tail, "is - , :", false)
	}
	space := " "
	if lex.HasAnyPrefix(tail, ",", ".", "!", "?", ":") {
		lead = strings.TrimRight(lead, ",:")
		space = ""
	}
	if rest := shorten(lead + space + tail); len(rest) > utf8.UTFMax || utf8.RuneCountInString(rest) >= 2 {
		return rest
	}
	return shorten(m.sentence)
}

// trimWords drops the given words and marks from the end or the start of s.
func trimWords(s, words string, atEnd bool) string {
	for {
		s = strings.TrimSpace(s)
		word := s
		rest := ""
		if atEnd {
			if i := strings.LastIndexFunc(s, isBlank); i >= 0 {
				word = s[i+1:]
				rest = s[:i]
			}
		} else if i := strings.IndexFunc(s, isBlank); i >= 0 {
			word = s[:i]
			rest = s[i+1:]
		}
		if word == "" || len(word) > len("from") || !lex.Among(strings.ToLower(word), words) {
			return s
		}
		s = rest
	}
}

func isBlank(r rune) bool { return r <= ' ' }

// cleanSubject drops what mail programs and calendars add to a subject.
func cleanSubject(s string) string {
	const labels = "re fw fwd aw invitation reminder confirmed accepted 회신 전달 답장 초대"
	for {
		label, rest, found := strings.Cut(s, ":")
		if !found || !lex.Among(strings.ToLower(strings.TrimSpace(label)), labels) {
			break
		}
		s = rest
	}
	s, _, _ = strings.Cut(s, " @ ")
	return strings.TrimSpace(s)
}

// shorten makes s one tidy line of at most maxTitle characters.
func shorten(s string) string {
	s = s[:min(len(s), 16*maxTitle)]
	tidy := isTidy(s)
	if !tidy {
		separates := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
		s = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, ""), separates), " ")
	}
	s = trimMarks(strings.TrimPrefix(s, "[Web발신]"))
	switch {
	case len(s) <= maxTitle, !tidy && utf8.RuneCountInString(s) <= maxTitle:
		return s
	case tidy:
		s = s[:maxTitle-1]
	default:
		s = string([]rune(s)[:maxTitle-1])
	}
	if i := strings.LastIndexByte(s, ' '); i > len(s)/2 {
		s = s[:i]
	}
	return strings.TrimRight(s, " .,:;-") + "…"
}

func trimMarks(s string) string { return strings.Trim(s, " .,:;!-") }
