package dates

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// The grammar works on bytes, so that an offset into a sentence also holds for
// its lower-case form.

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// isTidy reports whether s is one line of printable ASCII with single spaces.
func isTidy(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return !strings.Contains(s, "  ")
}

// lowerASCII leaves other letters alone, as their lower case may differ in length.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if lex.IsUpper(c) {
			lower[i] = c - 'A' + 'a'
		}
	}
	return string(lower)
}

// skipWords returns the index of the first digit or byte outside ASCII that is
// not before i, or len(s).
func skipWords(s string, i int) int {
	for i < len(s) && s[i] < utf8.RuneSelf && !lex.IsDigit(s[i]) {
		i++
	}
	return i
}

// letters counts the ASCII letters that s starts with.
func letters(s string) int {
	n := 0
	for n < len(s) && lex.IsLetter(s[n]) {
		n++
	}
	return n
}

const (
	// maxSentence bounds the work and memory for text without punctuation.
	maxSentence = 2000
	// wrapWidth is the shortest line that a mail program may have wrapped.
	wrapWidth = 60
)

// sentences yields the sentences of text, each with its closing punctuation.
func sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for s := text; s != ""; {
			n := sentenceEnd(s)
			if sentence := strings.TrimSpace(s[:n]); sentence != "" && !yield(sentence) {
				return
			}
			s = s[n:]
		}
	}
}

var stops = [256]bool{'\n': true, '.': true, '!': true, '?': true}

func sentenceEnd(s string) int {
	lineStart := 0
	for i := range len(s) {
		c := s[i]
		if !stops[c] && i < maxSentence {
			continue
		}
		switch c {
		case '\n':
			if !wrapped(strings.TrimRight(s[lineStart:i], " \r"), s[i+1:]) {
				return i + 1
			}
			lineStart = i + 1
		case '.', '!', '?':
			spaceFollows := i+1 == len(s) || s[i+1] <= ' '
			if spaceFollows && (c != '.' || !abbreviates(s[:i], s[i+1:])) {
				return i + 1
			}
		}
		if (i >= maxSentence && s[i] == ' ') || i >= 2*maxSentence {
			return i
		}
	}
	return len(s)
}

// wrapped reports whether the sentence in line goes on in rest.
func wrapped(line, rest string) bool {
	wordFollows := rest != "" && (lex.IsLetter(rest[0]) || lex.IsDigit(rest[0]))
	if !wordFollows || len(line) < wrapWidth {
		return false
	}
	label, _, found := strings.Cut(rest[:min(len(rest), 12)], ": ")
	return line[len(line)-1] < utf8.RuneSelf && (!found || strings.Contains(label, " "))
}

// abbreviates reports whether a full stop between before and after leaves the
// sentence open, as in "Jan. 5", "3 p.m. EST" and "2027. 1. 14. (목)".
func abbreviates(before, after string) bool {
	start := len(before)
	for start > 0 && len(before)-start < 6 && lex.IsLetter(before[start-1]) {
		start--
	}
	next := strings.TrimLeft(after[:min(len(after), 12)], " ")
	if next == "" || next[0] < ' ' {
		return false
	}
	last := strings.ToLower(before[start:])
	if last == "" {
		afterDigit := before != "" && lex.IsDigit(before[len(before)-1])
		return afterDigit && (lex.IsDigit(next[0]) || lex.HasAnyPrefix(next, "(", "오전", "오후"))
	}
	if k := lexicon().lookUp(last).kind; k == monthName || k == weekdayName {
		isWhole := lex.Among(last, "march april may june july")
		return len(last) <= 5 && (!isWhole || lex.IsDigit(next[0]))
	}
	return len(last) == 1 || lex.Among(last, "dr mr mrs ms prof st no rm appt approx ext vs")
}
