package evidence

import (
	"time"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/triage"
)

// This file has what the evidence adds to a verdict, whoever gave it.

// MustBeSeen reports whether a message is never to be dismissed, however quiet it reads.
// readsContext says that the judge was shown the message's Context.
func (f *Findings) MustBeSeen(readsContext bool) bool {
	if f.Signs.Has(triage.Spam | triage.FromMe | triage.AutoReply | triage.InvitationAnswer) {
		return false
	}
	mayAskMe := f.Signs.Has(triage.AsksSomething) && f.forOthers != surelyOthers
	isMentioned := f.user.Me.MentionedIn(f.message.Body) && !f.Signs.Has(triage.FromMachine)
	return f.Signs.Has(triage.Task|triage.Bounce) || isMentioned ||
		(mayAskMe && f.Signs.Has(triage.FromContact|triage.FromVIP) && f.isAddressedToMe()) ||
		(f.Signs.Has(triage.HasContext) && !readsContext)
}

func (f *Findings) isAddressedToMe() bool {
	return !f.Signs.Has(triage.ListMail) || f.Signs.Has(triage.ToMe|triage.NamesMe|triage.AnswersMe)
}

// Priority returns that of a message which needs action.
func (f *Findings) Priority(v *triage.Verdict) triage.Priority {
	isForged := f.Signs.Has(triage.Unauthenticated) && !f.Signs.Has(triage.FromContact|triage.Bounce)
	switch {
	case f.Signs.Has(triage.FromVIP):
		return triage.Now
	case f.Signs.Has(triage.Pitch) || isForged:
		return triage.Digest
	case v.Category == triage.Alert && f.all.Has(cue.Minor) && !f.all.Has(cue.Outage):
		return triage.Digest
	case f.cannotWait(v):
		f.Signs |= triage.Urgent
		return triage.Now
	}
	return triage.Today
}

// cannotWait reports whether a message is worth waking the user for. Services call
// everything urgent, so from a machine only an outage is.
func (f *Findings) cannotWait(v *triage.Verdict) bool {
	isPublic := f.Signs.Has(triage.BulkMail|triage.Promotion) || (f.Signs.Has(triage.ListMail) && !f.isOnTeamList())
	if isPublic || f.Signs.Has(triage.Finished|triage.Task) || f.subject.Has(cue.Recovered) {
		return false
	}
	isOutage := f.opening.Has(cue.Outage) && (v.Category == triage.Alert || v.Category == triage.Request)
	return isOutage || (f.opening.Has(cue.Urgent) && !f.Signs.Has(triage.FromMachine) && v.Category != triage.Deadline)
}

// Due returns the date, or the instant, by which a message wants something done, or "".
func (f *Findings) Due(v *triage.Verdict, zone *time.Location) string {
	if v.Event == nil || v.Category == triage.Appointment || v.Category == triage.EventChange {
		return ""
	}
	written := *f.message.AsWritten(zone)
	written.Subject = ""
	today := written.ReceivedAt.In(zone).Format(time.DateOnly)
	candidates := append(cue.Reading{{Text: f.message.Topic, Kinds: f.subject}}, f.sentences...)
	// A bill's own words of what is due outrank any other "by" and "before".
	for _, wanted := range [...]cue.Kinds{cue.Due | cue.Obligation, cue.Due} {
		for _, s := range candidates {
			if s.Kinds&wanted != wanted {
				continue
			}
			// The date follows "by" and "due", but comes before "까지" and "まで".
			due := dates.Find(&written, cue.From(s.Text, cue.Due), zone)
			if due == nil {
				due = dates.Find(&written, s.Text, zone)
			}
			if due != nil && due.Date != "" && (due.Date >= today || s.Kinds.Has(cue.Obligation)) {
				return dueOf(due)
			}
		}
	}
	if v.Category == triage.Deadline {
		return dueOf(v.Event)
	}
	return ""
}

func dueOf(o *triage.Occasion) string {
	if o.Start.IsZero() || o.Time == "" {
		return o.Date
	}
	return o.Start.Format(time.RFC3339)
}
