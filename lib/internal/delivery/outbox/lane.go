package outbox

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A courier knows one kind of destination.
type courier interface {
	// pack claims what to send next from the free rows, or returns nil.
	pack(tx *store.Tx, free iter.Seq[item.Item], last bool) *parcel
	// record applies a send's outcome to more than the item's row.
	record(tx *store.Tx, it *item.Item, p *parcel, out outcome)
}

// A parcel is one send: one item, or a digest of many.
type parcel struct {
	seqs   []uint64
	digest bool
	// repeats says that the user may have had it already.
	repeats bool
	send    send
	// counted is when the send was counted against a burst, if it was.
	counted time.Time
}

// A lane sends to one destination, one parcel at a time.
type lane struct {
	*Outbox
	to      item.Destination
	courier courier
	woken   chan struct{}

	mu sync.Mutex // one drain at a time
	// suspect says that the last parcel failed. The next is then one that has
	// not, tried once, which tells a bad row from a dead destination.
	suspect  bool
	resting  map[uint64]bool // rows that failed, until restEnds
	down     bool            // the same for the whole destination
	restEnds time.Time
	repeated map[uint64]bool // rows that have had this run's one repeat
	reported string
}

func newLane(o *Outbox, to item.Destination, c courier) *lane {
	return &lane{Outbox: o, to: to, courier: c, woken: make(chan struct{}, 1), resting: map[uint64]bool{}, repeated: map[uint64]bool{}}
}

func (l *lane) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

func (l *lane) serve(ctx context.Context, stop <-chan struct{}) {
	for tick := time.Tick(Every); ; {
		l.drain(ctx, false)
		select {
		case <-l.woken:
		case <-tick:
		case <-stop:
			l.drain(ctx, true)
			return
		}
	}
}

func (l *lane) drain(ctx context.Context, last bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().After(l.restEnds) {
		l.suspect, l.down = false, false
		clear(l.resting)
	}
	for ctx.Err() == nil && !l.down {
		p, err := l.claim(last)
		if err == nil && p != nil {
			err = l.settle(p, l.attempt(ctx, p))
		}
		if err != nil {
			l.report(err)
		}
		if err != nil || p == nil {
			return
		}
		if l == l.calendar {
			l.wakeChannels()
		}
	}
}

func (l *lane) claim(last bool) (p *parcel, err error) {
	err = l.State.Update(func(tx *store.Tx) error {
		p = l.courier.pack(tx, l.free(tx), last)
		return nil
	})
	return p, err
}

// free yields the items whose row this lane may send, in the order to send them.
func (l *lane) free(tx *store.Tx) iter.Seq[item.Item] {
	oldestFirst := func(yield func(item.Item) bool) {
		for it := range tx.Owed(l.to, 0) {
			if free(tx, it.Row(l.to)) && !l.resting[it.Seq] && !l.repeated[it.Seq] && !yield(it) {
				return
			}
		}
	}
	if !l.suspect {
		return oldestFirst
	}
	items := slices.Collect(oldestFirst)
	if len(items) > 0 {
		probe := slices.IndexFunc(items, func(it item.Item) bool { return it.Row(l.to).Error == "" })
		if probe < 0 {
			probe = rand.IntN(len(items)) // so that no few bad rows can bar the rest for ever
		}
		items[0], items[probe] = items[probe], items[0]
	}
	return slices.Values(items)
}

func (l *lane) attempt(ctx context.Context, p *parcel) outcome {
	if l.suspect {
		return attempt(ctx, p.send, 1, l.RetryFor)
	}
	return attempt(ctx, p.send, tries, l.RetryFor)
}

// settle commits how a send went.
func (l *lane) settle(p *parcel, out outcome) error {
	l.learn(p, out)
	return l.State.Update(func(tx *store.Tx) error {
		for _, seq := range p.seqs {
			it, _ := tx.Item(seq)
			row := it.Row(l.to)
			if row == nil {
				continue // resolved and pruned meanwhile
			}
			if row.Owner = ""; out.Err == nil {
				row.Status, row.ID, row.Digest, row.Error = triage.Sent, out.id, p.digest, ""
			} else if row.Open() {
				row.Status, row.Error, row.MaybeRepeat = triage.Owed, out.Error(), row.MaybeRepeat || out.Unknown
			}
			l.courier.record(tx, &it, p, out)
			Settle(&it)
			tx.Put(&it)
		}
		return nil
	})
}

// learn updates what the lane believes about its destination.
func (l *lane) learn(p *parcel, out outcome) {
	if out.Err == nil {
		l.suspect, l.reported = false, ""
		return
	}
	if isFinal(out.Err) {
		l.report(out.Err)
		return
	}
	for _, seq := range p.seqs {
		l.resting[seq] = true
		if out.Unknown && p.repeats {
			l.repeated[seq] = true
		}
	}
	l.down, l.suspect = l.suspect || out.RetryAfter > 0, true
	l.restEnds = time.Now().Add(max(out.RetryAfter, Every-time.Second))
	l.report(fmt.Errorf("%s: %w (it stays owed: the next run, or judge-route retry, tries again)", l.to.Channel, out.Err))
}

// report passes on a failure, but not the same one twice running.
func (l *lane) report(err error) {
	if err.Error() != l.reported {
		l.reported = err.Error()
		l.OnError(err)
	}
}
