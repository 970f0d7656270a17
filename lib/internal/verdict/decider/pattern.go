package decider

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/judge/judge/lib/internal/language/prose"
)

// A pattern is one regular expression of a rule. A nil pattern matches anything.
//
// Package regexp is slow to search a long text while ignoring case. But most
// patterns cannot match unless some plain word is there, and one pass over the text
// rules that out for all of them.
type pattern struct {
	re *regexp.Regexp
	// needs holds words of which any match has at least one. It may be empty.
	needs [][]trigram
}

func compilePattern(source string) (*pattern, error) {
	if source == "" {
		return nil, nil
	}
	source = "(?i)" + visiblePattern(source)
	re, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	tree, _ := syntax.Parse(source, syntax.Perl) // as Compile has just done
	p := &pattern{re: re}
	for _, word := range neededWords(tree) {
		p.needs = append(p.needs, slices.Collect(trigrams(word)))
	}
	return p, nil
}

// visiblePattern spells a pattern as prose.Visible spells a text. A full-width "（"
// thereby becomes "(", and must not start a group.
func visiblePattern(source string) string {
	var out strings.Builder
	for _, r := range source {
		seen := prose.Visible(string(r))
		isJoiner := unicode.Is(unicode.Join_Control, r) // which may stay in a text
		if r < utf8.RuneSelf || isJoiner {
			out.WriteRune(r)
		} else {
			out.WriteString(regexp.QuoteMeta(seen))
		}
	}
	return norm.NFC.String(out.String())
}

// neededWords returns words of which every match holds one, or nil if there are none.
func neededWords(tree *syntax.Regexp) (words []string) {
	switch tree.Op {
	case syntax.OpLiteral:
		if len(tree.Rune) >= trigramLength {
			return []string{string(tree.Rune)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return neededWords(tree.Sub[0])
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if some := neededWords(part); shortest(some) > shortest(words) {
				words = some
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			some := neededWords(choice)
			if some == nil {
				return nil
			}
			words = append(words, some...)
		}
	}
	return words
}

func shortest(words []string) int {
	if len(words) == 0 {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}

// A field is a text that patterns are tried on, as it came and as a reader sees it.
type field struct {
	raw, visible string
	// present has a bit for each trigram of either. It is filled at first use.
	present *trigramSet
}

func newField(text string) field { return field{raw: text, visible: prose.Visible(text)} }

func (p *pattern) matches(f *field) bool {
	if p == nil {
		return true
	}
	if len(p.needs) > 0 && !slices.ContainsFunc(p.needs, f.mayHold) {
		return false
	}
	// The text as it came is for a pattern such as `\t`, which names what cannot be seen.
	return p.re.MatchString(f.visible) || (f.raw != f.visible && p.re.MatchString(f.raw))
}

func (f *field) mayHold(word []trigram) bool {
	if f.present == nil {
		f.present = newTrigramSet(len(f.raw))
		f.present.add(f.visible)
		if f.raw != f.visible {
			f.present.add(f.raw)
		}
	}
	return f.present.hasAll(word)
}
