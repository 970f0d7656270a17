package inbox

import (
	"cmp"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

func (in Inbox) desk(tx *store.Tx) *matter.Desk {
	return matter.NewDesk(tx, matter.Options{Me: in.Me, Lapse: in.lapse(), ResolveOn: in.ResolveOn})
}

// Resolve closes an item and the rest of its matter, and cancels what has not been
// sent. An id stands for every revision. A handle stands for the one that its holder
// has seen, so later revisions stay open. It returns the newest that it closed.
func (in Inbox) Resolve(ref Ref) (closed triage.Record, err error) {
	err = in.State.Update(func(tx *store.Tx) error {
		items, err := revisions(tx, ref)
		if err != nil {
			return err
		}
		seen, unseen := ref.split(items)
		desk := in.desk(tx)
		for i := range seen {
			seen[i], _ = tx.Item(seen[i].Seq) // closing an earlier revision may have closed it
			desk.Resolve(&seen[i], triage.ClosedByUser, unseen...)
		}
		closed = record.Of(tx, &seen[len(seen)-1])
		return nil
	})
	return closed, err
}

// split divides an item's revisions after the one whose handle ref is, if it is one.
func (ref Ref) split(revisions []item.Item) (upTo, later []item.Item) {
	named := item.ParseHandle(ref.Item)
	i := slices.IndexFunc(revisions, func(it item.Item) bool { return it.Seq == named && it.ItemID != ref.Item })
	if i < 0 {
		return revisions, nil
	}
	return revisions[:i+1], revisions[i+1:]
}

// Close follows the news that mails were answered, deleted or archived in their mailbox.
func (in Inbox) Close(closings []item.Closing) error {
	return in.State.Update(func(tx *store.Tx) error {
		desk := in.desk(tx)
		for _, c := range closings {
			for _, revision := range inSource(tx.WithID(c.ItemID), c.Source) {
				it, _ := tx.Item(revision.Seq)
				if c.Undone {
					desk.Returned(&it)
				} else {
					desk.Flagged(&it, c.By)
				}
			}
		}
		return nil
	})
}

// Reopen lists an item's matter again, without a push, and ends its muting or snoozing.
func (in Inbox) Reopen(ref Ref) (triage.Record, error) {
	return in.relist(ref, (*matter.Desk).Reopen)
}

// Snooze takes an item's matter off the pending list until a time.
func (in Inbox) Snooze(ref Ref, until time.Time) (triage.Record, error) {
	return in.relist(ref, func(desk *matter.Desk, it *item.Item) { desk.Snooze(it, until) })
}

// relist applies a change that leaves an item's newest revision open.
func (in Inbox) relist(ref Ref, change func(*matter.Desk, *item.Item)) (triage.Record, error) {
	return withItem(in.State.Update, ref, func(tx *store.Tx, items []item.Item) error {
		it := &items[len(items)-1]
		switch {
		case it.Pruned:
			return errorf(NotListable, "the text of that item was pruned, so it cannot be listed again")
		case it.IsEvent():
			return errorf(NotListable, "that item is an event for your calendar, which reminds you of it; it is never pending")
		}
		change(in.desk(tx), it)
		return nil
	})
}

// Mute closes an item's matter, and keeps its later messages quiet.
func (in Inbox) Mute(ref Ref) (triage.Record, error) {
	return withItem(in.State.Update, ref, func(tx *store.Tx, items []item.Item) error {
		desk := in.desk(tx)
		for i := range items {
			items[i], _ = tx.Item(items[i].Seq)
			desk.Mute(&items[i])
		}
		return nil
	})
}

// Unregister has the calendar entries of an item removed, which the outbox then does.
func (in Inbox) Unregister(ref Ref) (triage.Record, error) {
	return withItem(in.State.Update, ref, func(tx *store.Tx, items []item.Item) error {
		for i := range items {
			agenda.Adopt(tx, &items[i])
		}
		it := &items[len(items)-1]
		if !agenda.Drop(tx, it, triage.ClosedByUser) {
			return errorf(NotRegistered, "that item has no entry on the calendar; list --status registered shows those that have")
		}
		tx.Put(it)
		return nil
	})
}

// Unregistered returns an item once the outbox has had its turn, or why its entry is still there.
func (in Inbox) Unregistered(ref Ref) (triage.Record, error) {
	return withItem(in.State.View, ref, func(_ *store.Tx, items []item.Item) error {
		row := items[len(items)-1].CalendarRow()
		switch {
		case row == nil || row.Status == triage.Sent:
			return nil
		case row.Open():
			return errorf(EntryLeft, "the entry is not removed yet, and the next run with that calendar tries again: %s",
				cmp.Or(row.Error, "it is on a "+row.Channel+" calendar that is busy or not in this config"))
		}
		return errorf(EntryLeft, "the entry was left as it is: somebody has edited it, judge did not make it, "+
			"or the calendar takes no changes; remove it there")
	})
}
