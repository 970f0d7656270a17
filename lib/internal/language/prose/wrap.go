package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// Widths in columns, of the lines that mail programs and people break.
const (
	narrowWrap = 28 // on a phone, or by hand
	usualWrap  = 55
	widestWrap = 100
)

// linkWords never end a sentence.
const linkWords = "a an the to of for by on at in with from and or but that if is are was be your my our their " +
	"could can would will please before until than as about"

// isWrapped reports whether the sentence in line runs on into the text that follows.
func isWrapped(line, rest string) bool {
	line = strings.TrimRight(line, " ")
	if len(line) < narrowWrap || rest == "" || rest[0] == '\n' || startsItem(rest) {
		return false
	}
	width := columns(line)
	isFull := usualWrap <= width && width <= widestWrap
	last, _ := utf8.DecodeLastRuneInString(line)
	first, _ := utf8.DecodeRuneInString(rest)
	lastWord := line[strings.LastIndexByte(line, ' ')+1:]
	switch {
	case width < narrowWrap || strings.Contains(lastWord, "://"):
		return false
	case lex.IsHangul(last):
		// Korean needs no full stop, as a sentence has an ending of its own.
		return isFull && !strings.ContainsRune("다요까죠오네함음임됨", last) && !isLabelled(line)
	case isWide(last):
		return last == '、' || (isFull && unicode.IsLetter(last) && isWide(first))
	case lex.Among(lastWord, linkWords):
		return true
	case strings.HasPrefix(rest, "http"):
		return false
	case unicode.IsLower(first):
		return width >= usualWrap || (!isLabelled(line) && (unicode.IsLetter(last) || last == ','))
	}
	goesOn := unicode.IsLetter(last) || unicode.IsDigit(last) || last == ','
	return goesOn && isFull && !isLabelled(line)
}

// isWrappedTail is isWrapped for the words that follow a line's last full stop. How wide that
// line was is not known, so the next one must show that the paragraph is wrapped.
func isWrappedTail(tail, rest string) bool {
	tail = strings.TrimRight(tail, " ")
	next, _, _ := strings.Cut(rest[:min(len(rest), 2*widestWrap)], "\n")
	last, _ := utf8.DecodeLastRuneInString(tail)
	first, _ := utf8.DecodeRuneInString(next)
	goesOn := (unicode.IsLetter(last) && !isWide(last)) || last == ','
	if !goesOn || next == "" || startsItem(next) || strings.Contains(tail, "://") || strings.HasPrefix(next, "http") {
		return false
	}
	lastWord := strings.ToLower(tail[strings.LastIndexByte(tail, ' ')+1:])
	width := columns(next)
	return unicode.IsLower(first) || lex.Among(lastWord, linkWords) || (usualWrap <= width && width <= widestWrap)
}

// startsItem recognises "- milk", "2. Eggs" and "Date: 4 May".
func startsItem(text string) bool {
	word, _, _ := strings.Cut(text[:min(len(text), len("10. "))], " ")
	number := strings.TrimRight(word, ".)")
	numbered := number != "" && number != word && len(number) <= len("10") && lex.IsDigit(number[0])
	return numbered || lex.Among(word, "- * • · + >") || isLabelled(text)
}

func isLabelled(text string) bool {
	const longestLabel = 20 // bytes
	label, _, found := strings.Cut(text[:min(len(text), longestLabel)], ": ")
	return found && !strings.Contains(label, "\n") && strings.Count(label, " ") <= 1 && !lex.IsLower(text[0])
}

// isWide reports whether r takes two columns, as Chinese, Japanese and Korean do.
func isWide(r rune) bool { return 0x2E80 <= r && r <= 0xD7A3 }

func columns(line string) (n int) {
	for _, r := range line {
		n++
		if isWide(r) {
			n++
		}
	}
	return n
}
