package outbox

import (
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
)

// A round says what a worker is to send. The zero round is all that is due.
type round struct {
	// only, if set, is the one item that a caller waits for.
	only uint64
	// last says that the process is about to end.
	last bool
	// flush says that the user has asked for all that is owed, so no burst holds any back.
	flush bool
}

// A queue is the rows that a worker may claim in one lease, in the order to send them.
type queue struct {
	round
	tx     *store.Tx
	worker *worker
	now    time.Time // monotonic
}

func (q queue) all() iter.Seq[item.Item] { return q.among(q.tx.Owed(q.worker.to, 0), nil) }

// ofKinds is all for items of these kinds. It reads no others, however many are owed.
func (q queue) ofKinds(kinds ...item.Kind) iter.Seq[item.Item] {
	isWanted := func(it *item.Item) bool { return slices.Contains(kinds, it.Kind()) }
	return q.among(q.tx.OwedOfKinds(q.worker.to, kinds), isWanted)
}

// among narrows owed to what may be sent. belongs, if set, tells whether an item is in owed.
func (q queue) among(owed iter.Seq[item.Item], belongs func(*item.Item) bool) iter.Seq[item.Item] {
	if q.only != 0 {
		owed = slices.Values([]item.Item(nil))
		it, found := q.tx.Item(q.only)
		if found && it.Owes(q.worker.to) && (belongs == nil || belongs(&it)) {
			owed = slices.Values([]item.Item{it})
		}
	}
	available := filter(owed, q.isAvailable)
	if q.worker.backoff.isProbing(q.now) {
		return q.probeFirst(available)
	}
	return available
}

func (q queue) isAvailable(it *item.Item) bool {
	w := q.worker
	row := it.Row(w.to)
	isResting := row.Error != "" && !w.backoff.allowsRetry(it.Seq, q.now)
	return !isResting && w.inFlight[it.Seq] == nil && !isAnothers(q.tx, row)
}

// isAnothers reports whether another process has a row and is alive to send it. Of its
// own rows a process knows better than the file which it is sending: a backup may have
// been put back that was made in the middle of a send.
func isAnothers(tx *store.Tx, row *item.Delivery) bool {
	return row.Owner != "" && tx.Alive(row.Owner) && row.Owner != tx.Owner()
}

// probeFirst puts ahead a row that has not failed, or else any, so that no few bad rows
// can bar the rest for ever.
func (q queue) probeFirst(items iter.Seq[item.Item]) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		var probe item.Item
		seen := 0
		for it := range items {
			seen++
			if it.Row(q.worker.to).Error == "" {
				probe = it
				break
			}
			if rand.IntN(seen) == 0 {
				probe = it
			}
		}
		if seen > 0 && yield(probe) {
			filter(items, func(it *item.Item) bool { return it.Seq != probe.Seq })(yield)
		}
	}
}

func filter(items iter.Seq[item.Item], keep func(*item.Item) bool) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		for it := range items {
			if keep(&it) && !yield(it) {
				return
			}
		}
	}
}

func first(items iter.Seq[item.Item]) (item.Item, bool) {
	for it := range items {
		return it, true
	}
	return item.Item{}, false
}
