package inbox

import (
	"time"

	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/matter"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

func (in Inbox) desk(tx *store.Tx) *matter.Desk {
	return matter.NewDesk(tx, matter.Options{Me: in.Me, Lapse: in.lapse(), ResolveOn: in.ResolveOn})
}

// Resolve closes every revision of an item and the rest of its matter, cancels what
// has not been sent, and returns the newest.
func (in Inbox) Resolve(ref Ref) (triage.Record, error) {
	return withItem(in.State.Update, ref, func(tx *store.Tx, items []item.Item) error {
		desk := in.desk(tx)
		for i := range items {
			items[i], _ = tx.Item(items[i].Seq) // closing an earlier revision may have closed it
			desk.Resolve(&items[i], triage.ClosedByUser)
		}
		return nil
	})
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
		case it.Decision == triage.Register:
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
