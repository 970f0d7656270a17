package prepared

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/triage"
)

// Complete makes v's reason one short line, and adds the date that the message
// names unless v has one. A clear date may go on the calendar, so it stays clear
// only if the message needs action and does not move or cancel an event.
func (m *Message) Complete(v *triage.Verdict, zone *time.Location) {
	v.Reason = prose.Shorten(strings.ReplaceAll(v.Reason, "\n", " "), triage.MaxReason)
	if v.Event == nil {
		v.Event = m.findDate(zone)
	}
	v.Due = cmp.Or(v.Due, m.InvoiceDue)
	// An updated invitation is whole, and may be the first that the user gets.
	mayRegister := v.Action && (v.Category != triage.EventChange || m.Invitation != nil)
	if v.Event != nil && !mayRegister {
		v.Event.Clear = false
	}
}

// DoubtUnread marks v unsure if it would dismiss a message that was not all read:
// one that was cut, or in which no words were found, as when they are a picture.
func (m *Message) DoubtUnread(v *triage.Verdict) {
	wordless := m.Own == "" && m.Invitation == nil && !m.Has(zones.Patch)
	if !v.Action && (m.Truncated || wordless) {
		v.Unsure = true
	}
}

// HidesTrouble reports whether a log that is no part of Body speaks of an error.
func (m *Message) HidesTrouble() bool {
	return !m.logIsJudged && slices.ContainsFunc(m.zones, func(z zones.Zone) bool {
		return z.Kind == zones.Log && zones.ShowsTrouble(z.Text)
	})
}

// EndsWithOrder reports whether a few words below the closing tell the reader to do
// something. They weigh too little in a classifier's view of the whole.
func (m *Message) EndsWithOrder() bool { return zones.EndsWithOrder(m.zones) }
