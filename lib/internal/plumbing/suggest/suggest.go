// Package suggest guesses what a person meant to type.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work on a word that is plainly no typing slip.
const longest = 64

// Nearest returns the choice that word most likely stands for, or "" when none
// is close.
func Nearest(word string, choices []string) string {
	if len(word) > longest {
		return ""
	}
	word = fold(word)
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, choice := range choices {
		folded := fold(choice)
		distance := levenshtein.ComputeDistance(word, folded)
		if len(word) >= 2 && strings.HasPrefix(folded, word) || len(folded) >= 3 && strings.HasPrefix(word, folded) {
			distance = min(distance, 2)
		}
		if distance < bestDistance && distance < max(len(word), len(folded)) {
			best, bestDistance = choice, distance
		}
	}
	return best
}

// Hint is the second half of an error about an unknown word: the nearest
// choice, or else all of them.
func Hint(word string, choices []string) string {
	if nearest := Nearest(word, choices); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of: " + strings.Join(choices, ", ")
}

func fold(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(s))
}
