package matter

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// This file has what the user does to a matter. Each takes any of its items, and
// leaves that item as it then stands.

// edit applies change to the item's matter, if it has one, and reloads the item.
func (d *Desk) edit(it *item.Item, change func(m *store.Matter)) {
	d.put(it)
	if it.Matter == 0 {
		return
	}
	m := d.tx.Matter(it.Matter)
	change(&m)
	d.save(&m)
	*it, _ = d.tx.Item(it.Seq)
}

func (d *Desk) resolveAsks(m *store.Matter, by triage.Closer, unless func(*item.Item) bool) {
	for _, seq := range m.Asks {
		if it, _ := d.tx.Item(seq); it.Open() && !unless(&it) {
			it.Resolve(by)
			d.put(&it)
		}
	}
}

// Resolve closes the item and all that is open in its matter, except what is spared.
func (d *Desk) Resolve(it *item.Item, by triage.Closer, spared ...item.Item) {
	isSpared := func(other *item.Item) bool {
		return slices.ContainsFunc(spared, func(s item.Item) bool { return s.Seq == other.Seq })
	}
	it.Resolve(by)
	d.edit(it, func(m *store.Matter) { d.resolveAsks(m, by, isSpared) })
}

// Flagged follows a mail's flag or move. That closes its item and the asks before it,
// but none that came since.
func (d *Desk) Flagged(it *item.Item, by triage.Closer) {
	isExempt := func(other *item.Item) bool {
		promised := other.Promised && by == triage.ClosedByAnswered
		return promised || other.Reopened || other.IsEvent() || other.ReceivedAt.After(it.ReceivedAt)
	}
	if !it.Open() || isExempt(it) || !d.resolvesOn(by) {
		return
	}
	it.Resolve(by)
	d.edit(it, func(m *store.Matter) { d.resolveAsks(m, by, isExempt) })
}

// Returned lists an item again, without a push, if it was closed because its mail had left.
func (d *Desk) Returned(it *item.Item) {
	left := it.ResolvedBy == triage.ClosedByArchived || it.ResolvedBy == triage.ClosedByDeleted
	if !left || !d.tx.Departed(it.Seq) || (it.Matter != 0 && d.tx.Matter(it.Matter).Muted) {
		return
	}
	it.Reopen(d.Lapse.Now)
	it.Reopened = false // it closes again when its mail leaves again
	d.Refile(it)
}

// Refile follows a change that the caller has made to an item's status.
func (d *Desk) Refile(it *item.Item) {
	if it.Open() {
		d.adopt(it)
	}
	d.edit(it, func(m *store.Matter) {
		if it.Open() {
			d.addAsk(m, it.Seq)
		}
	})
}

// Reopen lists the item's matter again, and ends its muting or snoozing.
func (d *Desk) Reopen(it *item.Item) {
	it.Reopen(d.Lapse.Now)
	d.Refile(it)
	d.edit(it, func(m *store.Matter) {
		m.Muted = false
		d.eachOpen(m, func(open *item.Item) { open.Times.SnoozedUntil = time.Time{} })
	})
}

// Snooze takes the item's matter off the pending list until a time.
func (d *Desk) Snooze(it *item.Item, until time.Time) {
	snooze := func(open *item.Item) { open.Snooze(until, d.Lapse.Now) }
	snooze(it)
	d.Refile(it)
	d.edit(it, func(m *store.Matter) { d.eachOpen(m, snooze) })
}

func (d *Desk) eachOpen(m *store.Matter, change func(*item.Item)) {
	for _, a := range d.openAsks(m) {
		change(&a.item)
		d.put(&a.item)
	}
}

// Mute closes the item's matter, and keeps its later messages from being pushed or listed.
func (d *Desk) Mute(it *item.Item) {
	d.adopt(it)
	d.Resolve(it, triage.ClosedByMute)
	d.edit(it, func(m *store.Matter) { m.Muted = true })
}

// adopt gives a stored item a matter, so that later messages can find it.
func (d *Desk) adopt(it *item.Item) {
	if it.Pruned || it.Source == item.OwnSource {
		return
	}
	n := newNote(new(record.Of(d.tx, it)), d.Me)
	if n.standsAlone() {
		return
	}
	var m *store.Matter
	if it.Matter != 0 {
		m = new(d.tx.Matter(it.Matter))
		m.ID = it.Matter // an imported item may be the first of its matter to be filed
		m.Count = max(m.Count, it.Count)
	} else {
		m = d.under(n.threadKeys()...)
	}
	d.tx.PutMatter(d.join(m, n, it, true))
}

// FileBacklog makes matters and contacts of the items that were stored without being
// routed. It changes no status, and leaves each pending item its row. Each
// is given to also as well.
func FileBacklog(state *store.Store, opts Options, also func(*store.Tx, *item.Item)) error {
	more := false
	err := state.View(func(tx *store.Tx) error {
		more = tx.HasUnfiled()
		return nil
	})
	for more && err == nil {
		err = state.Update(func(tx *store.Tx) error {
			d := NewDesk(tx, opts)
			for _, it := range tx.Page(tx.Unfiled()) {
				also(tx, &it)
				d.fileStored(&it)
				tx.MarkFiled(it.Seq)
			}
			d.Finish()
			more = tx.HasUnfiled()
			return nil
		})
	}
	return err
}

func (d *Desk) fileStored(it *item.Item) {
	isMuted := it.ResolvedBy == triage.ClosedByMute
	if d.waits(it) || d.isAhead(it) || isMuted {
		d.adopt(it)
	}
	if isMuted && it.Matter != 0 {
		m := d.tx.Matter(it.Matter)
		m.Muted = true
		d.tx.PutMatter(&m)
	}
	if d.Me.Known() && !it.Pruned {
		n := newNote(new(record.Of(d.tx, it)), d.Me)
		d.learned.Learn(&n.Message, n.signs)
		if n.isMine() && n.asksOthers(d.Me) {
			d.tx.AddQuestion(it)
		}
	}
}

// IsOpen reports whether an item is owed, or its matter still has a row.
func (d *Desk) IsOpen(it *item.Item) bool {
	isRow := func(seq uint64) bool {
		ask, _ := d.tx.Item(seq)
		return d.waits(&ask) && !ask.Covered
	}
	return it.Status == triage.Queued || slices.ContainsFunc(d.tx.Matter(it.Matter).Asks, isRow)
}
