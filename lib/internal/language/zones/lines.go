package zones

import (
	"strings"
	"unicode"

	"github.com/judge/judge/lib/internal/language/lex"
)

// mostLines bounds the memory for one text. What follows so many lines that are
// not blank is not divided, and counts as the sender's words.
const mostLines = 100_000

// A line is one that is not blank.
type line struct {
	text   string // without white space at either end
	start  int    // of text, in the whole
	indent int
	blanks int // how many blank lines stand before it
	quoted bool
}

func (l *line) end() int { return l.start + len(l.text) }

// splitLines returns the lines of a text, and what is left after mostLines.
func splitLines(text string) (lines []line, rest string) {
	lines = make([]line, 0, min(strings.Count(text, "\n")+1, mostLines))
	blanks := 0
	at := 0
	for at < len(text) && len(lines) < mostLines {
		raw, _, _ := strings.Cut(text[at:], "\n")
		next := at + len(raw) + 1
		if strings.TrimSpace(raw) == "" {
			blanks++
			at = next
			continue
		}
		for _, piece := range unglue(raw) {
			if trimmed := strings.TrimSpace(piece); trimmed != "" {
				indent := len(piece) - len(strings.TrimLeftFunc(piece, unicode.IsSpace))
				lines = append(lines, line{text: trimmed, start: at + indent, indent: indent, blanks: blanks})
				blanks = 0
			}
			at += len(piece)
		}
		at = next
	}
	markQuotes(lines)
	return lines, text[min(at, len(text)):]
}

// markQuotes finds the lines that start with ">", and those that lost it.
func markQuotes(lines []line) {
	for i := range lines {
		l := &lines[i]
		if l.text[0] != '>' || isGroupWise(l.text) {
			continue
		}
		follows := i > 0 && l.blanks == 0
		afterQuote := follows && lines[i-1].quoted
		beforeQuote := i+1 < len(lines) && lines[i+1].blanks == 0 && lines[i+1].text[0] == '>'
		closesLink := follows && !afterQuote && hasOpenBracket(lines[i-1].text)
		l.quoted = !closesLink && (afterQuote || beforeQuote || !isOwnUseOfMark(l.text[1:]))
	}
	for i := 1; i < len(lines); i++ {
		for range spilledLines(lines, i) {
			lines[i].quoted = true
			i++
		}
	}
}

// isOwnUseOfMark recognises what follows the ">" of ">50% done", ">_<" and ">= 3",
// and the one that a mailbox file puts before "From".
func isOwnUseOfMark(rest string) bool {
	if rest == "" {
		return false
	}
	return lex.IsDigit(rest[0]) || strings.ContainsRune("_=.<$", rune(rest[0])) || strings.HasPrefix(rest, "From ")
}

func hasOpenBracket(text string) bool {
	open := strings.LastIndexByte(text, '<')
	return open > strings.LastIndexByte(text, '>') && strings.ContainsAny(text[open:], "@/")
}

// spilledLines counts the lines from i that a mail program broke off a quoted
// line which had grown too long, and left without the mark.
func spilledLines(lines []line, i int) int {
	const (
		narrowestWrap = 70
		mostSpilled   = 12
	)
	if lines[i].quoted || !lines[i-1].quoted {
		return 0
	}
	for n := 0; n <= mostSpilled && i+n < len(lines); n++ {
		l := &lines[i+n]
		if l.blanks > 0 {
			break
		}
		if l.quoted {
			return n
		}
		above := lines[i+n-1].text
		word, _, _ := strings.Cut(l.text, " ")
		wouldNotFit := len(above)+len(" ")+len(word) > narrowestWrap
		continues := n > 0 || (!endsSentence(above) && (startsInLowerCase(l.text) || word == l.text))
		if !wouldNotFit || !continues || cuesIn(l.text).has(asking|polite) {
			break
		}
	}
	return 0
}

// unquote takes one level of marks off quoted lines.
func unquote(lines []line) string {
	var out strings.Builder
	for i := range lines {
		if lines[i].blanks > 0 {
			out.WriteByte('\n')
		}
		text := lines[i].text
		if lines[i].quoted {
			text = text[len(citeLabel(text)):]
		}
		if text[0] == '>' || text[0] == '|' {
			text = strings.TrimPrefix(text[1:], " ")
		}
		out.WriteString(text)
		out.WriteByte('\n')
	}
	return out.String()
}

// mayBeGlued is a quick test for a line that unglue might split.
func mayBeGlued(text string) bool {
	return strings.Contains(text, "--") || (strings.IndexByte(text, '@') >= 0 && strings.IndexByte(text, ':') >= 0)
}

// unglue splits a line in which a divider or an attribution has run together with
// other text, as when line breaks are lost. It returns what stands before the
// first such, the thing itself, and what stands after.
func unglue(text string) [3]string {
	if mayBeGlued(text) && !strings.HasPrefix(strings.TrimSpace(text), ">") {
		start, end := findDivider(text)
		if end == 0 {
			start, end = findAttribution(text)
		}
		if end > 0 {
			return [3]string{text[:start], text[start:end], text[end:]}
		}
	}
	return [3]string{text}
}
