package notify

import (
	"cmp"
	"sort"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/judge/judge/lib/triage"
)

// A format is what one service takes as plain text.
type format struct {
	// limit is the greatest size of the text once it is escaped.
	limit  int
	size   func(string) int
	escape func(string) string
}

func inBytes(s string) int { return len(s) }

// inUTF16 is the strictest reading of a limit in "characters".
func inUTF16(s string) (n int) {
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

func verbatim(s string) string { return s }

// whole joins title and body, for a service that has one field. It is never
// empty, since they all refuse that.
func whole(n triage.Notification) string {
	return cmp.Or(strings.TrimSpace(oneLine(n.Title)+"\n"+printable(n.Body)), "judge")
}

// printable drops control characters, and those that reorder what follows.
func printable(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s))
}

func oneLine(s string) string { return strings.Join(strings.Fields(printable(s)), " ") }

// fit escapes text and cuts it to the limit. The last line holds the handle, or
// the command that shows the rest, so the cut comes before it.
func (f format) fit(text string) string {
	fits := func(s string) bool { return len(s) <= utf8.UTFMax*f.limit && f.size(f.escape(s)) <= f.limit }
	if fits(text) {
		return f.escape(text)
	}
	i := strings.LastIndexByte(text, '\n') + 1
	head, last := text[:i], "\n"+text[i:]
	if i == 0 || !fits("…"+last) {
		// One long line: the handle is at one of its ends, so keep both.
		i = boundary(text, len(text)-f.limit/16)
		head, last = text[:i], text[i:]
	}
	cut := func(n int) string { return strings.TrimRight(head[:boundary(head, n)], " \n") + "…" + last }
	n := sort.Search(min(len(head), utf8.UTFMax*f.limit), func(n int) bool { return !fits(cut(n + 1)) })
	return f.escape(cut(n))
}

// boundary moves index i of s back to the start of a character, which includes
// its accents and the parts of a joined emoji.
func boundary(s string, i int) int {
	const joiner, longestCluster = '\u200d', 40
	for start := i; i > 0 && i < len(s); i-- {
		if !utf8.RuneStart(s[i]) {
			continue
		}
		r, _ := utf8.DecodeRuneInString(s[i:])
		previous, _ := utf8.DecodeLastRuneInString(s[:i])
		skinTone := 0x1F3FB <= r && r <= 0x1F3FF
		if start-i > longestCluster || !unicode.IsMark(r) && !skinTone && r != joiner && previous != joiner {
			break
		}
	}
	return max(i, 0)
}
