package item

import (
	"cmp"
	"slices"
	"time"

	"github.com/judge/judge/lib/triage"
)

// This file has all that can happen to an item, but for what is in entry.go and card.go.

// New returns the item of a message, with no decision yet.
func New(m *triage.Message) Item {
	return Item{Source: m.Source, ItemID: m.ItemID, Revision: m.Revision, ReceivedAt: m.ReceivedAt}
}

// Decide gives the item a decision, and the status that it has once nothing is owed.
func (it *Item) Decide(v Summary, decision triage.Decision, why triage.Why, now time.Time) {
	it.Verdict = v
	it.Decision = decision
	it.Why = why
	it.DecidedAt = now
	it.Pruned = false
	it.ResolvedBy = ""
	it.Covered = false
	it.Promised = it.Promised || why == triage.WhyPromised
	switch {
	case why == triage.WhyMarkedSeen:
		it.Status = triage.Seen
	case decision == triage.Register:
		it.Status = triage.Registered
	case decision == triage.Notify:
		it.Status = triage.Notified
	case decision == triage.Review:
		it.Status = triage.InReview
	default:
		it.Status = triage.Dismissed
	}
}

// Tells reports whether the decision is one that the user hears of.
func (it *Item) Tells() bool {
	return it.Decision == triage.Notify || it.Decision == triage.Register
}

// Reconsiders reports whether the item is decided again when its message comes
// again with the verdict v: nobody has been told of it, and v is a better verdict.
func (it *Item) Reconsiders(v Summary) bool {
	untold := it.Status == triage.InReview || it.Status == triage.Dismissed
	// A stand-in for a failed model is always unsure. It knows less than the
	// verdict before it, so its doubt must not bring a dismissed item back.
	worse := v.Fallback && !it.Verdict.Fallback
	// The offline judges know more each day. If that counted, reading an old
	// mailbox again would push what is long past.
	hindsight := v.Offline && (!v.Firm || !it.Verdict.Firm)
	if !untold || worse || hindsight || it.OwesAny() {
		return false
	}
	if it.Why == triage.WhyKnownEvent {
		// An event stops being clear once it is past, which is no news.
		return v.Category != it.Verdict.Category
	}
	return v.says() != it.Verdict.says()
}

// ReplaceFallback gives a pending item the model's verdict in place of the one
// that stood in for it, and reports whether it did. The decision stays, since
// the user has been told already.
func (it *Item) ReplaceFallback(v Summary) bool {
	if !it.Open() || !it.Verdict.Fallback || v.Fallback {
		return false
	}
	it.Verdict = v
	return true
}

// Owe adds deliveries. The item is queued until none of them is open.
func (it *Item) Owe(rows ...Delivery) {
	if len(rows) == 0 {
		return
	}
	it.Deliveries = append(it.Deliveries, rows...)
	it.Status = triage.Queued
}

// Resend makes a pending notification owed once more, wherever it is not owed
// already. It reports whether the item is such a notification.
func (it *Item) Resend(destinations []Destination) bool {
	if !it.Pending() || it.Status == triage.InReview {
		return false
	}
	for _, to := range destinations {
		if !it.Owes(to) {
			it.Owe(OwedTo(to))
		}
	}
	return true
}

// Settle records how the send to a destination went, and releases its claim.
// The item may have been resolved, or even pruned, while the send was in flight.
func (it *Item) Settle(to Destination, out Outcome) {
	row := it.Row(to)
	if row == nil {
		return
	}
	row.Owner = ""
	switch {
	case out.Result == Delivered || out.Result == Found:
		row.Status = triage.Sent
		row.ID = out.ID
		row.Digest = out.Digest
		row.Card.Withdrawn = false // a withdrawal may have overtaken it
		row.Error = ""
		if row.Calendar {
			it.noteEntry(out)
		} else {
			it.Show(out.ShownAt)
		}
	case out.Result == Left:
		row.Status = triage.Failed
		row.Error = out.Error
		it.leaveEntry()
	case out.Result == GivenUp:
		row.Status = triage.Failed
		row.Error = out.Error
		row.MaybeRepeat = out.MayHaveArrived
		if it.Tells() {
			it.Decision = triage.Notify
			it.Why = triage.WhyCalendarFailed
		}
	case row.Open():
		row.Status = triage.Owed
		row.Error = cmp.Or(out.Error, row.Error)
		row.MaybeRepeat = row.MaybeRepeat || out.MayHaveArrived
	}
	it.leaveQueue()
}

// leaveQueue gives a queued item its lasting status once nothing is owed.
func (it *Item) leaveQueue() {
	if it.Status != triage.Queued || it.OwesAny() {
		return
	}
	switch {
	case it.EventID != "":
		it.Status = triage.Registered
	case it.IsEvent():
		it.Status = triage.Resolved // the event is off, and off the calendar
		it.ResolvedBy = triage.ClosedByWithdrawn
	case it.isGoodNews():
		it.Status = triage.Resolved // good news needs nothing done
	default:
		it.Status = triage.Notified
	}
}

func (it *Item) isGoodNews() bool { return it.Source == OwnSource && it.Verdict.Category == Recovered }

// Resolve closes the item and cancels what has not been sent. A registered
// event stays registered, since it is still on the calendar, and a change to an entry
// is still made, or the calendar would be wrong.
func (it *Item) Resolve(by triage.Closer) {
	if it.Status != triage.Registered && it.Status != triage.Resolved {
		it.Status = triage.Resolved
		it.ResolvedBy = by
	}
	it.Times.SnoozedUntil = time.Time{}
	it.cancel(func(d Delivery) bool { return !d.Amends })
}

func (it *Item) cancel(unwanted func(Delivery) bool) {
	for i := range it.Deliveries {
		row := &it.Deliveries[i]
		if row.Open() && unwanted(*row) {
			// Its sender may have been killed, and then nobody will say whether there is a card to clear.
			row.MaybeRepeat = row.MaybeRepeat || (row.Status == triage.Sending && row.Card.Dealt)
			row.Status = triage.Cancelled
			row.Owner = ""
		}
	}
}

// Retract takes back a decision to push that has not been committed yet. The item
// is listed instead.
func (it *Item) Retract(why triage.Why) {
	if it.Decision != triage.Notify {
		return
	}
	it.Deliveries = slices.DeleteFunc(it.Deliveries, func(d Delivery) bool { return !d.Calendar })
	it.Times.Shown = time.Time{}
	it.Decide(it.Verdict, triage.Review, why, it.DecidedAt)
}

// Reopen lists a finished or lapsed item again, without a push. An event that is
// on the calendar is left as it is.
func (it *Item) Reopen(now time.Time) {
	if it.Pruned || it.Status == triage.Registered {
		return
	}
	switch {
	case it.Open():
	case it.Tells():
		it.Status = triage.Notified
	case it.Decision == triage.Review:
		it.Status = triage.InReview
	default:
		it.Decide(it.Verdict, triage.Review, triage.WhyNeedsAction, now)
	}
	it.DecidedAt = now
	it.ResolvedBy = ""
	it.Reopened = true
	it.forgetReminders()
	it.Times.SnoozedUntil = time.Time{}
	if now.After(it.Times.Over) {
		it.Times.Over = time.Time{}
	}
}

// Promise follows the user's reply that they will see to it. Any reply flags a mail
// as answered, and that flag may have been seen first.
func (it *Item) Promise(now time.Time) {
	if it.ResolvedBy == triage.ClosedByAnswered {
		it.Reopen(now)
		it.Reopened = false
	}
	it.Promised = true
}

// Lead makes the item its matter's row, in place of the other open ones. It stays
// listed for as long as any of them would have.
func (it *Item) Lead(count int, others []Item) {
	it.Covered = false
	it.Count = count
	for i := range others {
		other := &others[i]
		other.Cover()
		if due := other.Times.Due; !due.IsZero() && it.Times.Due.IsZero() {
			it.Times.Due = due
		}
		outlasts := other.Times.Over.IsZero() && !other.Doubtful()
		if outlasts {
			it.Times.Over = time.Time{}
		}
	}
}

// Cover leaves the item's row to another of its matter. What it is owed is still sent.
func (it *Item) Cover() {
	it.Covered = true
	it.Count = 0
}

// LeaveMatter makes the item stand alone.
func (it *Item) LeaveMatter() {
	it.Matter = 0
	it.Count = 0
	it.Covered = false
}

// Snooze takes the item off the pending list until a time, and cancels any push
// that has not been sent.
func (it *Item) Snooze(until, now time.Time) {
	// To put off a push is not to overrule its mail's flags: answering it still closes it.
	heedsFlags := it.Open() && it.Tells() && !it.Reopened
	it.Reopen(now)
	if heedsFlags {
		it.Reopened = false
	}
	if !it.Open() {
		return
	}
	it.Times.SnoozedUntil = until.Truncate(time.Second).UTC()
	if until.After(it.Times.Over) {
		it.Times.Over = time.Time{} // the user wants it back even so
	}
	it.cancel(func(d Delivery) bool { return !d.Calendar })
	it.leaveQueue()
}

// Show notes that the user has been shown the item.
func (it *Item) Show(now time.Time) {
	if it.Times.Shown.IsZero() {
		it.Times.Shown = now
	}
}

// CorrectToAction follows the user's word that the item needs action: a
// dismissed one joins the pending list. So does one that an earlier correction
// closed, which is what wasCorrectedToQuiet says.
//
// Like CorrectToQuiet it leaves the verdict's category as it was, so that
// routing the message again sees a changed verdict and may notify.
func (it *Item) CorrectToAction(wasCorrectedToQuiet bool, now time.Time) {
	it.Verdict.Fallback = false
	switch {
	case it.Status == triage.Dismissed && it.Why != triage.WhyKnownEvent:
		it.Decide(it.Verdict, triage.Review, triage.WhyNeedsAction, now)
	case it.Status == triage.InReview && it.Why == triage.WhyUnsure:
		it.Why = triage.WhyNeedsAction
	case it.Status == triage.Resolved && wasCorrectedToQuiet:
		it.Reopen(now)
	}
}

// CorrectToQuiet follows the user's word that the item needs no action: it
// leaves the pending list.
func (it *Item) CorrectToQuiet() {
	it.Verdict.Fallback = false
	switch {
	case it.Status == triage.InReview:
		it.Decide(it.Verdict, triage.Dismiss, triage.WhyNoAction, it.DecidedAt)
	case it.Open():
		it.Resolve(triage.ClosedByCorrection)
	}
}

// Prune forgets the receipts of an item whose record is dropped.
func (it *Item) Prune() {
	it.Pruned = true
	it.Deliveries = nil
}

// Restore gives the item the route that an export has for it, and reports
// whether that is a route which an item can have.
func (it *Item) Restore(route triage.Route) bool {
	if route.Decision == "" || !slices.Contains(Statuses(), route.Status) {
		return false
	}
	it.Decision = route.Decision
	it.Why = route.Why
	it.Status = route.Status
	it.EventID = route.EventID
	it.ResolvedBy = route.ResolvedBy
	it.Count = route.Count
	it.Times.SnoozedUntil = route.SnoozedUntil
	it.leaveQueue() // a record that is no export has no deliveries to wait for
	return true
}

// Statuses lists every status.
func Statuses() []triage.Status {
	return []triage.Status{
		triage.Queued, triage.Notified, triage.Registered, triage.InReview,
		triage.Dismissed, triage.Seen, triage.Resolved,
	}
}

// IsHeardLater reports whether at is later than any time with which this revision has come.
func (it *Item) IsHeardLater(at time.Time) bool {
	return at.Unix() > max(it.ReceivedAt.Unix(), it.LastHeard.Unix())
}

// HearAgain notes that this very revision has come again with a time of its own, and
// reports whether that is a new episode: it is later than ever before, and the item
// is closed or another revision has come between.
func (it *Item) HearAgain(at time.Time, overtaken bool) (isNew bool) {
	if !it.IsHeardLater(at) {
		return false
	}
	if overtaken || it.Status == triage.Resolved {
		return true
	}
	it.LastHeard = at
	return false
}

// silenceBeforeNew is longer than any retry takes, and than the overlap of a daily
// "fetch what came since yesterday".
const silenceBeforeNew = 3 * day

// HearUndated notes that a message with no id and no time has come again, and reports
// whether somebody has said the same anew: the item no longer waits, and its words
// have not been heard for days.
func (it *Item) HearUndated(lapse Lapse) (isNew bool) {
	isOver := it.Status == triage.Resolved || (it.Open() && lapse.Covers(it.Listing()))
	if isOver && it.IsHeardLater(lapse.Now.Add(-silenceBeforeNew)) {
		return true
	}
	if it.IsHeardLater(lapse.Now) {
		it.LastHeard = lapse.Now
	}
	return false
}
