// Package lesson is a correction of the user's, as the store keeps it. Package
// reach applies one.
package lesson

import (
	"cmp"
	"time"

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

// Message returns what is kept of the corrected message.
func (c *Correction) Message() triage.Message {
	return triage.Message{
		Source: c.Source, ItemID: c.ItemID, Revision: c.Revision,
		From: c.From, Subject: c.Subject, Text: c.Text, ReceivedAt: c.ReceivedAt,
	}
}
