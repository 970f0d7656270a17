package zones

import "strings"

// The tests in this file are coarse. They need no model, and hold in every language
// that has a file of words.

// ShowsTrouble reports whether a log or the like speaks of an error.
func ShowsTrouble(text string) bool {
	for line := range strings.SplitSeq(text, "\n") {
		if isExceptionLine(strings.TrimSpace(line)) || cuesIn(line).has(trouble) {
			return true
		}
	}
	return false
}

// MostUrgent is the highest that Urgency returns.
const MostUrgent = 3

// Urgency ranks a sentence: MostUrgent if it asks for something, lower if it speaks
// of a deadline or a failure, lower still for a question or a "please", and else 0.
func Urgency(sentence string) int {
	found := cuesIn(sentence)
	switch {
	case found.has(asking):
		return MostUrgent
	case found.has(pressing):
		return MostUrgent - 1
	case found.has(polite) || strings.Contains(sentence, "?"):
		return MostUrgent - 2
	}
	return 0
}

// SaysAway reports whether the start of a message says that its sender is away.
func SaysAway(subject, body string) bool { return cuesIn(subject).has(away) || cuesIn(body).has(away) }

// RefersBack reports whether a sentence leans on an earlier one, by a word such as "it".
func RefersBack(sentence string) bool { return cuesIn(sentence).has(refersBack) }
