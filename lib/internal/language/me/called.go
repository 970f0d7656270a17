package me

import (
	"slices"
	"strings"
	"unicode"

	"github.com/judge/judge/lib/internal/language/lex"
)

// MayBeCalled reports whether a name on a ticket or in a greeting may be mine: it has my
// given name, a longer or shorter form of that, or only my family name. A relative shares
// the family name. Without a full name of mine to go by, any name may be.
func (n Names) MayBeCalled(name string) bool {
	split := func(name string) []string {
		return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	theirs := slices.DeleteFunc(split(name), func(word string) bool { return lex.Among(word, "mr mrs ms miss mx dr prof") })
	hasFullName := false
	for _, whole := range n.names {
		mine := split(whole)
		if len(mine) == 0 || slices.Contains(n.domains, whole) {
			continue
		}
		hasFullName = hasFullName || len(mine) > 1 || strings.ContainsFunc(whole, lex.IsHangul)
		isGiven := func(word string) bool { return strings.HasPrefix(word, mine[0]) || strings.HasPrefix(mine[0], word) }
		if slices.ContainsFunc(theirs, isGiven) || (len(theirs) == 1 && slices.Contains(n.words, theirs[0])) {
			return true
		}
	}
	return !hasFullName || len(theirs) == 0
}
