package triage

// A Reading is what a tool said of its own message, in the terms that all tools
// share. It outranks the message's words. The zero Reading is that of a message
// which no layout has read.
type Reading struct {
	// Layout is the name of the layout that read the message.
	Layout string `json:"name"`
	// Category is the one that it has if it needs action.
	Category string   `json:"category,omitempty"`
	Severity Severity `json:"severity,omitempty"`
	State    State    `json:"state,omitempty"`
	// Episode tells one outage of a thread from the next, if the tool does.
	Episode string `json:"episode,omitempty"`
	// Machine says that a program wrote it.
	Machine bool `json:"machine,omitempty"`
}

// A Severity is how bad a tool says that something is.
type Severity string

// The severities.
const (
	SeverityCritical Severity = "critical"
	SeverityError    Severity = "error"
	SeverityWarning  Severity = "warning"
	SeverityRoutine  Severity = "routine"
)

// A State is where a tool says that something stands.
type State string

// The states.
const (
	StateOpen       State = "open"
	StateClosed     State = "closed"
	StateUnreadable State = "unreadable" // as an encrypted message is
)

// Decides reports whether the tool has said enough for a verdict.
func (r *Reading) Decides() bool { return r.Severity != "" || r.State != "" }

// Priority is how soon the user is to hear of the message, or "" if the tool does
// not say that it needs action.
func (r *Reading) Priority() Priority {
	switch {
	case !r.Decides() || r.Severity == SeverityRoutine || r.State == StateClosed || r.State == StateUnreadable:
		return ""
	case r.Severity == SeverityCritical:
		return Now
	case r.Severity == SeverityWarning:
		return Digest
	}
	return Today
}
