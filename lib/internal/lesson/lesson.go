// Package lesson is a correction of the user's, and how far it reaches.
package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/evidence"
	"github.com/judge/judge/lib/internal/people"
	"github.com/judge/judge/lib/triage"
)

// A Scope is what a correction reaches besides its own message.
type Scope string

// The scopes.
const (
	Alike  Scope = "" // near-duplicates
	Sender Scope = "sender"
	Domain Scope = "domain"
	List   Scope = "list"
)

func (s Scope) String() string { return cmp.Or(string(s), "alike") }

// Of returns a message's sender, domain or list, or "" if it has none.
func (s Scope) Of(m *triage.Message) string {
	sender := people.One(m.From)
	switch {
	case s == Sender:
		return sender.ID()
	case s == Domain && sender.Domain() != "":
		return sender.Site()
	case s == List && m.Headers["list-id"] != "":
		return people.One(m.Headers["list-id"]).ID()
	case s == List && evidence.IsSentToList(m):
		return "[" + evidence.Tag(m.Subject) + "]"
	}
	return ""
}

// A Correction is the user's label for a message. It holds the text, so that it goes
// on teaching after the item is pruned. This is its stored and exported form.
type Correction struct {
	Source     string    `json:"source"`
	ItemID     string    `json:"item_id"`
	Revision   string    `json:"revision"`
	From       string    `json:"from,omitempty"`
	Subject    string    `json:"subject,omitempty"`
	Text       string    `json:"text"`
	ReceivedAt time.Time `json:"received_at,omitzero"`
	Category   string    `json:"category"`
	// Value is the sender, domain or list that Scope names.
	Scope Scope  `json:"scope,omitempty"`
	Value string `json:"value,omitempty"`
	// Order counts corrections as they are made.
	Order int64 `json:"order,omitempty"`
	// Before is nil in the corrections of the first release.
	Before *Before `json:"before,omitempty"`
}

// Before is how an item stood before it was corrected.
type Before struct {
	Verdict triage.Verdict `json:"verdict"`
	Listed  bool           `json:"listed,omitempty"`
}

// New returns a message's correction, or says why it cannot have that scope.
func New(m *triage.Message, category string, scope Scope) (Correction, error) {
	const longest = 20_000 // characters; every run reads every correction
	c := Correction{
		Source: m.Source, ItemID: m.ItemID, Revision: m.Revision,
		From: m.From, Subject: m.Subject, Text: fmt.Sprintf("%.*s", longest, m.Text), ReceivedAt: m.ReceivedAt,
		Category: category, Scope: scope, Value: scope.Of(m),
	}
	switch {
	case scope == List && c.Value == "":
		return c, errors.New("that message came from no mailing list; correct its sender instead")
	case scope != Alike && c.Value == "":
		return c, fmt.Errorf("that message has no %s; correct it alone, or write a rule in the config", scope)
	case scope == Domain && people.One(m.From).HasPublicProvider():
		return c, fmt.Errorf("anybody can have an address at %s; correct its sender instead", c.Value)
	}
	return c, nil
}

// Message returns what is kept of the corrected message.
func (c *Correction) Message() triage.Message {
	return triage.Message{
		Source: c.Source, ItemID: c.ItemID, Revision: c.Revision,
		From: c.From, Subject: c.Subject, Text: c.Text, ReceivedAt: c.ReceivedAt,
	}
}

// Covers reports whether a message is within the correction's sender, domain or list.
func (c *Correction) Covers(m *triage.Message) bool {
	return c.Value != "" && strings.EqualFold(c.Scope.Of(m), c.Value)
}

// Spares reports whether a quiet correction of a whole scope leaves a message with
// these signs alone. Whoever silences a list or a tool still wants what is meant for them.
func (c *Correction) Spares(signs triage.Evidence) bool {
	if signs.Has(triage.Spam) {
		return false
	}
	forMe := triage.Task | triage.Bounce
	if c.Scope == List {
		forMe |= triage.AnswersMe | triage.NamesMe
	}
	return signs.Has(forMe)
}
