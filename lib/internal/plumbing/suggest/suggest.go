// Package suggest guesses what a person meant to type.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	// longest bounds the work on a word that is plainly no typing slip.
	longest = 64
	// slip is the edit distance that always counts as close. A longer word
	// may have one edit for every lettersPerEdit letters.
	slip           = 2
	lettersPerEdit = 3
	// A word may be a choice cut short, or a choice with more after it. The
	// part that they share must then have this many letters.
	minAbbreviation = 2
	minStem         = 3
)

// Nearest returns the choice that word most likely stands for, or "" when none
// is close.
func Nearest(word string, choices []string) string {
	if len(word) > longest {
		return ""
	}
	word = fold(word)
	letters := utf8.RuneCountInString(word)
	best := ""
	bestDistance := max(slip, letters/lettersPerEdit) + 1
	for _, choice := range choices {
		folded := fold(choice)
		distance := levenshtein.ComputeDistance(word, folded)
		abbreviates := len(word) >= minAbbreviation && strings.HasPrefix(folded, word)
		extends := len(folded) >= minStem && strings.HasPrefix(word, folded)
		if abbreviates || extends {
			distance = min(distance, slip)
		}
		sharesLetters := distance < max(letters, utf8.RuneCountInString(folded))
		if sharesLetters && distance < bestDistance {
			best = choice
			bestDistance = distance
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

// fold drops case and separators, which people vary freely.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(s))
}
