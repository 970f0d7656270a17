package outbox

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Printout is a batch of records for stdout. Its rows are claimed together
// and settled together, with no lease held while the pipe may block.
type Printout struct {
	records []triage.Record
	// claimed has the place in records of each item whose row is claimed.
	claimed map[ticket]int
}

// NewPrintout returns a Printout with room for so many records. The zero Printout has none.
func NewPrintout(room int) *Printout {
	return &Printout{records: make([]triage.Record, 0, room), claimed: make(map[ticket]int, room)}
}

// Len is the number of records.
func (p *Printout) Len() int { return len(p.records) }

// AddClaimed appends a record whose printing delivers its item's row for stdout.
func (p *Printout) AddClaimed(r triage.Record, it *item.Item) {
	if p.claimed == nil {
		p.claimed = map[ticket]int{}
	}
	p.claimed[ticketOf(it)] = len(p.records)
	r.Route = it.RouteOnDelivery(item.Stdout)
	p.records = append(p.records, r)
}

// Add appends a record that is printed only for information. The repeat of an
// item in the same printout gets the route that was just printed for it.
func (p *Printout) Add(r triage.Record, it *item.Item) {
	repeat := r.Route.Repeat
	if i, printed := p.claimed[ticketOf(it)]; printed && it.Status == triage.Queued {
		r.Route = p.records[i].Route
	} else {
		r.Route = it.Route()
	}
	r.Route.Repeat = repeat
	p.records = append(p.records, r)
}

// Leftovers claims a page of the rows for stdout that no other living process has.
// Call it only while no Printout is being delivered.
func (o *Outbox) Leftovers() (*Printout, error) {
	p := new(Printout)
	err := o.State.Update(func(tx *store.Tx) error {
		abandoned := filter(tx.Owed(item.Stdout, 0), func(it *item.Item) bool {
			return !isAnothers(tx, it.Row(item.Stdout))
		})
		for _, it := range tx.Page(abandoned) {
			claim(tx, &it, item.Stdout)
			p.AddClaimed(record.Of(tx, &it), &it)
		}
		return nil
	})
	return p, err
}

// recordsPerWrite bounds how many records a failed write may have printed in part.
const recordsPerWrite = 64

// Deliver writes a printout, and commits how far it got.
func (o *Outbox) Deliver(p *Printout, write func([]triage.Record) error) error {
	var writeErr error
	written := 0
	for records := range slices.Chunk(p.records, recordsPerWrite) {
		if writeErr = write(records); writeErr != nil {
			break
		}
		written += len(records)
	}
	if len(p.claimed) == 0 {
		return writeErr
	}
	return errors.Join(writeErr, o.State.Update(func(tx *store.Tx) error {
		bySeq := func(a, b ticket) int { return cmp.Compare(a.seq, b.seq) }
		for _, t := range slices.SortedFunc(maps.Keys(p.claimed), bySeq) {
			i := p.claimed[t]
			outcome := item.Outcome{Result: item.Delivered, ShownAt: o.Now()}
			if i >= written {
				outcome = item.Outcome{Result: item.TryAgain, MayHaveArrived: i < written+recordsPerWrite}
			}
			t.settle(tx, item.Stdout, outcome)
		}
		return nil
	}))
}
