package dates

import (
	"iter"
	"strings"
	"unicode/utf8"
)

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
			if (i+1 == len(s) || s[i+1] <= ' ') && (c != '.' || !abbreviates(s[:i], s[i+1:])) {
				return i + 1
			}
		}
		if i >= maxSentence && s[i] == ' ' || i >= 2*maxSentence {
			return i
		}
	}
	return len(s)
}

// wrapped reports whether the sentence in line goes on in rest.
func wrapped(line, rest string) bool {
	if rest == "" || !isLetter(rest[0]) && !isDigit(rest[0]) || len(line) < wrapWidth {
		return false
	}
	label, _, found := strings.Cut(rest[:min(len(rest), 12)], ": ")
	return line[len(line)-1] < utf8.RuneSelf && (!found || strings.Contains(label, " "))
}

// abbreviates reports whether a full stop between before and after leaves the
// sentence open, as in "Jan. 5", "3 p.m. EST" and "2027. 1. 14. (목)".
func abbreviates(before, after string) bool {
	start := len(before)
	for start > 0 && len(before)-start < 6 && isLetter(before[start-1]) {
		start--
	}
	next := strings.TrimLeft(after[:min(len(after), 12)], " ")
	if next == "" || next[0] < ' ' {
		return false
	}
	last := strings.ToLower(before[start:])
	if last == "" {
		return before != "" && isDigit(before[len(before)-1]) && (isDigit(next[0]) || hasAnyPrefix(next, "(", "오전", "오후"))
	}
	if k := lexicon().lookUp(last).kind; k == monthName || k == weekdayName {
		return len(last) <= 5 && (last != "may" || isDigit(next[0]))
	}
	return len(last) == 1 || among(last, "dr mr mrs ms prof st no rm appt approx ext vs")
}
