package layout

import (
	"strings"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/triage"
)

// severityOf reads a tool's word for a severity, and returns "" for one that is not known.
func severityOf(word string) triage.Severity {
	word = strings.ToLower(strings.TrimSpace(word))
	switch {
	case word == "":
		return ""
	case lex.Among(word, "critical crit fatal urgent emergency emerg panic disaster blocker page p0 p1 sev0 sev1"):
		return triage.SeverityCritical
	case lex.Among(word, "error err dpanic severe high major p2 sev2"):
		return triage.SeverityError
	case lex.Among(word, "warning warn minor low"):
		return triage.SeverityWarning
	case lex.Among(word, "routine info information informational notice debug trace none"):
		return triage.SeverityRoutine
	}
	return ""
}

// stateOf does the same for a state.
func stateOf(word string) triage.State {
	word = strings.ToLower(strings.TrimSpace(word))
	switch {
	case word == "":
		return ""
	case lex.Among(word, "open opened new reopened firing alerting triggered unresolved active problem down failed failing"):
		return triage.StateOpen
	case lex.Among(word, "closed resolved solved done merged ok up recovered ignored archived deleted"):
		return triage.StateClosed
	case word == string(triage.StateUnreadable):
		return triage.StateUnreadable
	}
	return ""
}
