package outbox

import (
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A ticket names an item whose row was claimed. Its number alone would not do: once a
// backup is put back, the same number is given to another message.
type ticket struct {
	seq                  uint64
	source, id, revision string
}

func ticketOf(it *item.Item) ticket {
	return ticket{seq: it.Seq, source: it.Source, id: it.ItemID, revision: it.Revision}
}

// claim takes an item's row for this process, and returns it.
func claim(tx *store.Tx, it *item.Item, to item.Destination) *item.Delivery {
	row := it.Row(to)
	row.Claim(tx.Owner())
	tx.Put(it)
	return row
}

// redeem returns the item if the send's outcome is still this process's to write. A row
// that was cancelled in flight has no owner, and still gets its receipt.
func (t ticket) redeem(tx *store.Tx, to item.Destination) (item.Item, bool) {
	it, found := tx.Item(t.seq)
	if !found || ticketOf(&it) != t {
		return item.Item{}, false
	}
	row := it.Row(to)
	if row == nil || row.Status == triage.Sent || isAnothers(tx, row) {
		return item.Item{}, false
	}
	return it, true
}

func (t ticket) settle(tx *store.Tx, to item.Destination, outcome item.Outcome) {
	if it, ok := t.redeem(tx, to); ok {
		it.Settle(to, outcome)
		tx.Put(&it)
	}
}
