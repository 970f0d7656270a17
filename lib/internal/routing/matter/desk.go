// Package matter gathers the messages about one thing, so that the user is told once
// and has one row for it, and closes that row when the thing is finished.
package matter

import (
	"cmp"
	"slices"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// Options are what a Desk goes by.
type Options struct {
	Me    me.Names
	Lapse item.Lapse
	// ResolveOn lists the automatic closers that are switched on. Nil is all.
	ResolveOn []triage.Closer
}

// A Desk works on the matters of a state file for one transaction. Call Finish last.
type Desk struct {
	Options
	tx      *store.Tx
	learned people.Memory
	notes   map[uint64]*note // of the asks that have been read, by number
	// uncommitted are the asks decided in this transaction, which nobody has seen yet.
	uncommitted map[uint64]bool
	changed     map[uint64]bool
	ahead       map[*triage.Record]func() *words // see ReadAhead
}

// NewDesk returns the desk of a transaction.
func NewDesk(tx *store.Tx, opts Options) *Desk {
	return &Desk{
		Options:     opts,
		tx:          tx,
		notes:       map[uint64]*note{},
		uncommitted: map[uint64]bool{},
		changed:     map[uint64]bool{},
	}
}

// Finish stores what was learned about contacts and threads.
func (d *Desk) Finish() { d.tx.Remember(&d.learned) }

// Changed reports whether the desk has changed an item, so that copies of it are stale.
func (d *Desk) Changed(seq uint64) bool { return d.changed[seq] }

func (d *Desk) put(it *item.Item) {
	d.tx.Put(it)
	d.changed[it.Seq] = true
}

func (d *Desk) resolvesOn(closer triage.Closer) bool {
	return d.ResolveOn == nil || slices.Contains(d.ResolveOn, closer)
}

// An ask is an item of a matter that was listed, with its message.
type ask struct {
	item item.Item
	*note
}

// asks returns a matter's asks, open or not, oldest first.
func (d *Desk) asks(m *store.Matter) []*ask {
	var asks []*ask
	for _, seq := range m.Asks {
		it, found := d.tx.Item(seq)
		if !found || it.Pruned {
			continue
		}
		if d.notes[seq] == nil {
			d.notes[seq] = newNote(new(record.Of(d.tx, &it)), d.Me)
		}
		d.notes[seq].isStored = true
		asks = append(asks, &ask{item: it, note: d.notes[seq]})
	}
	return asks
}

// isUnsettled reports whether an ask can still be closed, as one that has lapsed can:
// the phone still shows it. An event on its way to the calendar asks nothing.
func isUnsettled(it *item.Item) bool { return it.Open() && !it.IsEvent() }

// waits reports whether an ask is a row of the pending list, or lies under one.
func (d *Desk) waits(it *item.Item) bool {
	return isUnsettled(it) && !d.Lapse.Covers(it.Listing())
}

func (d *Desk) openAsks(m *store.Matter) []*ask {
	return slices.DeleteFunc(d.asks(m), func(a *ask) bool { return !d.waits(&a.item) })
}

// mostAsks bounds the work on a long thread. The row stands for the older ones too.
const mostAsks = 12

// addAsk adds an ask, and forgets those that are finished.
func (d *Desk) addAsk(m *store.Matter, seq uint64) {
	m.Asks = slices.DeleteFunc(m.Asks, func(old uint64) bool {
		it, _ := d.tx.Item(old)
		return old == seq || (!d.waits(&it) && !d.isAhead(&it))
	})
	m.Asks = append(m.Asks, seq)
	if len(m.Asks) > mostAsks {
		oldest, _ := d.tx.Item(m.Asks[0])
		oldest.Outdate()
		d.put(&oldest)
		m.Asks = m.Asks[1:]
	}
}

// isAhead reports whether an item is an event on the calendar that is still to come.
func (d *Desk) isAhead(it *item.Item) bool {
	return it.IsEvent() && d.Lapse.Now.Before(it.Times.Over)
}

// save stores a matter, and gives it one row: its most pressing open ask, and of
// equals the newest.
func (d *Desk) save(m *store.Matter) {
	d.tx.PutMatter(m)
	var open []item.Item
	for _, seq := range m.Asks {
		if it, _ := d.tx.Item(seq); d.waits(&it) {
			open = append(open, it)
		}
	}
	if len(open) == 0 {
		return
	}
	slices.SortFunc(open, func(a, b item.Item) int {
		return cmp.Or(cmp.Compare(a.Rank(), b.Rank()), b.ReceivedAt.Compare(a.ReceivedAt), cmp.Compare(b.Seq, a.Seq))
	})
	open[0].Lead(m.Count, open[1:])
	for i := range open {
		d.put(&open[i])
	}
}
