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
	if particle, rest, _ := strings.Cut(tail, " "); among(particle, "에 에는 로 으로 부터 까지 쯤 경 쯤에") {
		tail = rest
	} else if r, _ := utf8.DecodeRuneInString(tail); isHangul(r) {
		return shorten(m.sentence)
	}
	tail = strings.TrimLeft(tail, ") ")
	if lead == "" {
		tail = trimWords(tail, "is - , :", false)
	}
	if hasAnyPrefix(tail, ",", ".", "!", "?", ":") {
		lead = strings.TrimRight(lead, ",:")
	} else {
		lead += " "
	}
	if rest := shorten(lead + tail); utf8.RuneCountInString(rest) >= 2 {
		return rest
	}
	return shorten(m.sentence)
}

// trimWords drops the given words and marks from the end or the start of s.
func trimWords(s, words string, atEnd bool) string {
	fields := strings.Fields(s)
	for len(fields) > 0 && atEnd && among(strings.ToLower(fields[len(fields)-1]), words) {
		fields = fields[:len(fields)-1]
	}
	for len(fields) > 0 && !atEnd && among(strings.ToLower(fields[0]), words) {
		fields = fields[1:]
	}
	return strings.Join(fields, " ")
}

// cleanSubject drops what mail programs and calendars add to a subject.
func cleanSubject(s string) string {
	for {
		label, rest, found := strings.Cut(s, ":")
		label = strings.ToLower(strings.TrimSpace(label))
		if !found || !among(label, "re fw fwd aw invitation reminder confirmed accepted 회신 전달 답장 초대") {
			break
		}
		s = rest
	}
	s, _, _ = strings.Cut(s, " @ ")
	return strings.TrimSpace(s)
}

// shorten makes s one tidy line of at most maxTitle characters.
func shorten(s string) string {
	s = strings.ToValidUTF8(s[:min(len(s), 16*maxTitle)], "")
	s = strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	s = strings.Trim(strings.TrimPrefix(s, "[Web발신]"), " .,:;!-")
	runes := []rune(s)
	if len(runes) <= maxTitle {
		return s
	}
	s = string(runes[:maxTitle-1])
	if i := strings.LastIndexByte(s, ' '); i > len(s)/2 {
		s = s[:i]
	}
	return strings.TrimRight(s, " .,:;-") + "…"
}
