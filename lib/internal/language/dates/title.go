package dates

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
	if particle, rest, _ := strings.Cut(tail, " "); isHangul(first) && among(particle, "에 에는 로 으로 부터 까지 쯤 경 쯤에") {
		tail = rest
	} else if isHangul(first) {
		return shorten(m.sentence)
	}
	tail = strings.TrimLeft(tail, ") ")
	if lead == "" {
		tail = trimWords(tail, "is - , :", false)
	}
	space := " "
	if hasAnyPrefix(tail, ",", ".", "!", "?", ":") {
		lead, space = strings.TrimRight(lead, ",:"), ""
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
		word, rest := s, ""
		if atEnd {
			if i := strings.LastIndexFunc(s, isBlank); i >= 0 {
				word, rest = s[i+1:], s[:i]
			}
		} else if i := strings.IndexFunc(s, isBlank); i >= 0 {
			word, rest = s[:i], s[i+1:]
		}
		if word == "" || len(word) > len("from") || !among(strings.ToLower(word), words) {
			return s
		}
		s = rest
	}
}

func isBlank(r rune) bool { return r <= ' ' }

// cleanSubject drops what mail programs and calendars add to a subject.
func cleanSubject(s string) string {
	for {
		label, rest, found := strings.Cut(s, ":")
		if !found || !among(strings.ToLower(strings.TrimSpace(label)), "re fw fwd aw invitation reminder confirmed accepted 회신 전달 답장 초대") {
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
		s = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, ""), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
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

var titleMarks = [256]bool{' ': true, '.': true, ',': true, ':': true, ';': true, '!': true, '-': true}

func trimMarks(s string) string {
	for s != "" && titleMarks[s[0]] {
		s = s[1:]
	}
	for s != "" && titleMarks[s[len(s)-1]] {
		s = s[:len(s)-1]
	}
	return s
}
