package me

import (
	"slices"
	"strings"
)

// MayBeMentionedIn reports whether a text has an @mention by a member id, as Slack writes
// them, while my own id is not known. Such an id says nothing of whose it is.
func (n Names) MayBeMentionedIn(text string) bool {
	if !strings.Contains(text, "@") || slices.ContainsFunc(n.words, isOwnMemberID) {
		return false
	}
	for _, rest := range strings.Split(text, "@")[1:] {
		if words := wordsOf(rest); len(words) > 0 && isMemberID(words[0]) {
			return true
		}
	}
	return false
}

// isMemberID reports whether a word is a U or a W with more capitals and digits, and is too
// long or too odd for a name.
func isMemberID(word string) bool {
	const usualLength = 9
	hasForm := (word[0] == 'U' || word[0] == 'W') && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"+digits) == ""
	return hasForm && (len(word) >= usualLength || strings.ContainsAny(word, digits))
}

// isOwnMemberID is stricter, as my words are in lower case: "will2" and "washington" are names.
func isOwnMemberID(word string) bool {
	hasDigitInside := strings.ContainsAny(strings.TrimRight(word, digits), digits) || strings.IndexAny(word, digits) == 1
	return hasDigitInside && isMemberID(strings.ToUpper(word))
}

const digits = "0123456789"
