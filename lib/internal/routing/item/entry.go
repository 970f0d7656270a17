package item

import "github.com/judge/judge/lib/triage"

// This file has what can happen to an item through its entries on the calendar.

// OweCalendar has a calendar brought in line with what is known of the item's events.
// An item that nobody is to hear of keeps its status meanwhile.
func (it *Item) OweCalendar(to Destination) *Delivery {
	if !it.Owes(to) {
		row := OwedTo(to)
		row.Calendar = true
		it.Deliveries = append(it.Deliveries, row)
	}
	row := it.Row(to)
	row.Amends = row.Amends || it.Decision != triage.Register
	if it.Tells() && it.Status != triage.Resolved {
		it.Status = triage.Queued
	}
	return row
}

// OweRemoval has a calendar follow the user's word that the item's entries are not
// wanted. Nobody is told, so the status stays until they are gone.
func (it *Item) OweRemoval(to Destination) {
	status := it.Status
	it.OweCalendar(to).Amends = true
	it.Status = status
}

// IsEvent reports whether the item only tells of what was done on the calendar. It never
// waits for the user.
func (it *Item) IsEvent() bool { return it.Decision == triage.Register || it.Why.ChangesEntry() }

// noteEntry follows a calendar's word that it is in line. There is no id if no entry is left.
func (it *Item) noteEntry(out Outcome) {
	switch {
	case it.Why == triage.WhyNewAsk:
		return // it waits for the user, whatever the calendar has
	case it.Why == triage.WhyAgreed && out.ID != "":
		it.Status = triage.Registered
	case out.Result == Found && it.Decision == triage.Register:
		it.Why = triage.WhyKnownEvent
	}
	it.EventID = out.ID
}

// leaveEntry follows a calendar's refusal to change an entry. The user has to do that
// now, and whoever was told that judge would is told again.
func (it *Item) leaveEntry() {
	if it.Status != triage.Queued || it.Why == triage.WhyNewAsk {
		return
	}
	it.Decision = triage.Notify
	it.Why = triage.WhyCalendarUnchanged
	it.EventID = ""
	for _, d := range it.Deliveries {
		if !d.Calendar && d.Status == triage.Sent && !it.Owes(d.Destination()) {
			it.Owe(OwedTo(d.Destination()))
		}
	}
}

// Unregister follows the removal of the last of the item's entries.
func (it *Item) Unregister(by triage.Closer) {
	it.EventID = ""
	if it.Status == triage.Registered {
		it.Status = triage.Resolved
		it.ResolvedBy = by
	}
}

// RegisterAgain undoes Unregister. The caller owes the calendar the entries.
func (it *Item) RegisterAgain() {
	if it.Status == triage.Resolved && it.Decision == triage.Register {
		it.Status = triage.Registered
		it.ResolvedBy = ""
	}
}
