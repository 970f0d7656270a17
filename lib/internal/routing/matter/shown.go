package matter

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// This file has what the user does to a matter from a notification. They have seen the matter
// only as far as that item, so the asks which came later are left as they are.

// A Shown is an open item, and the destination that showed it.
type Shown struct {
	Item *item.Item
	At   item.Destination
}

// leavesOut reports whether another ask is news to somebody who has only seen this one. An older
// ask is too while it is owed: an urgent one may have passed it in quiet hours.
func (s Shown) leavesOut(other *item.Item) bool {
	return other.Seq > s.Item.Seq || (other.Seq < s.Item.Seq && other.Owes(s.At))
}

// ResolveShown is Resolve for what was shown.
func (d *Desk) ResolveShown(s Shown, by triage.Closer) {
	s.Item.Resolve(by)
	d.edit(s.Item, func(m *store.Matter) { d.resolveAsks(m, by, s.leavesOut) })
}

// MuteShown is Mute for what was shown. The matter is not muted while it has an ask that
// was left out, since that one may be for the user after all.
func (d *Desk) MuteShown(s Shown) {
	d.adopt(s.Item)
	d.ResolveShown(s, triage.ClosedByMute)
	d.edit(s.Item, func(m *store.Matter) { m.Muted = m.Muted || len(d.openAsks(m)) == 0 })
}

// SnoozeShown is Snooze for what was shown.
func (d *Desk) SnoozeShown(s Shown, until time.Time) {
	s.Item.Snooze(until, d.Lapse.Now)
	d.edit(s.Item, func(m *store.Matter) {
		if !slices.Contains(m.Asks, s.Item.Seq) { // it had lapsed
			d.addAsk(m, s.Item.Seq)
		}
		d.eachOpen(m, func(open *item.Item) {
			if !s.leavesOut(open) {
				open.Snooze(until, d.Lapse.Now)
			}
		})
	})
}
