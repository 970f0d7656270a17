// Package reach says which messages a correction reaches besides its own.
package reach

import (
	"errors"
	"fmt"
	"strings"

	"github.com/judge/judge/lib/internal/verdict/evidence"
	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/internal/verdict/people/site"
	"github.com/judge/judge/lib/triage"
)

// valueOf returns a message's sender, domain or list, or "" if it has none.
func valueOf(s lesson.Scope, m *triage.Message) string {
	sender := people.One(m.From)
	switch {
	case s == lesson.Sender:
		return sender.ID()
	case s == lesson.Domain && sender.Domain() != "":
		return site.Of(sender)
	case s == lesson.List && m.Headers["list-id"] != "":
		return people.One(m.Headers["list-id"]).ID()
	case s == lesson.List && evidence.IsSentToList(m):
		return "[" + evidence.Tag(m.Subject) + "]"
	}
	return ""
}

// Correction returns a message's correction, or says why it cannot have that scope.
func Correction(m *triage.Message, category string, scope lesson.Scope) (lesson.Correction, error) {
	const longest = 20_000 // characters, of which the start decides what is alike
	c := lesson.Correction{
		Source: m.Source, ItemID: m.ItemID, Revision: m.Revision,
		From: m.From, Subject: m.Subject, Text: fmt.Sprintf("%.*s", longest, m.Text), ReceivedAt: m.ReceivedAt,
		Category: category, Scope: scope, Value: valueOf(scope, m),
	}
	switch {
	case scope == lesson.List && c.Value == "":
		return c, errors.New("that message came from no mailing list; correct its sender instead")
	case scope != lesson.Alike && c.Value == "":
		return c, fmt.Errorf("that message has no %s; correct it alone, or write a rule in the config", scope)
	case scope == lesson.Domain && site.IsPublicProvider(people.One(m.From)):
		return c, fmt.Errorf("anybody can have an address at %s; correct its sender instead", c.Value)
	}
	return c, nil
}

// Covers reports whether a message is within the correction's sender, domain or list.
func Covers(c *lesson.Correction, m *triage.Message) bool {
	return c.Value != "" && strings.EqualFold(valueOf(c.Scope, m), c.Value)
}

// Spares reports whether a quiet correction of a whole scope leaves a message with
// these signs alone. Whoever silences a list or a tool still wants what is meant for them.
func Spares(c *lesson.Correction, signs triage.Evidence) bool {
	if signs.Has(triage.Spam) {
		return false
	}
	forMe := triage.Task | triage.Bounce
	if c.Scope == lesson.List {
		forMe |= triage.AnswersMe | triage.NamesMe
	}
	return signs.Has(forMe)
}
