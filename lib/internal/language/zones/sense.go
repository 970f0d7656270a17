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

// The ranks that Urgency gives. Any other sentence has 0.
const (
	Polite   = iota + 1 // a question, or a "please"
	Pressing            // it speaks of a deadline or a failure
	Asking              // it asks for something, as one person does of another
)

// Urgency ranks a sentence.
func Urgency(sentence string) int {
	found := cuesIn(sentence)
	switch {
	case found.has(asking):
		return Asking
	case found.has(pressing):
		return Pressing
	case found.has(polite) || strings.Contains(sentence, "?"):
		return Polite
	}
	return 0
}

// SaysAway reports whether the start of a message says that its sender is away.
func SaysAway(subject, body string) bool { return cuesIn(subject).has(away) || cuesIn(body).has(away) }

// RefersBack reports whether a sentence leans on an earlier one, by a word such as "it".
func RefersBack(sentence string) bool { return cuesIn(sentence).has(refersBack) }
