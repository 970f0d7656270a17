package outbox

import (
	"errors"
	"slices"

	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Printout is a batch of records for stdout. Its rows are claimed together
// and settled together, with no lease held while the pipe may block.
type Printout struct {
	records []triage.Record
	seqs    []uint64 // of the claimed row of each record; 0 for none
}

// Add appends a record with the route of its item. Claimed says that printing
// it delivers the item's row for Stdout.
func (p *Printout) Add(r triage.Record, it *item.Item, claimed bool) {
	var seq uint64
	switch repeat := r.Route.Repeat; {
	case claimed:
		seq, r.Route = it.Seq, asDelivered(it, item.Stdout)
	case repeat && it.Status == triage.Queued && slices.Contains(p.seqs, it.Seq) && it.Seq != 0:
		r.Route = p.records[slices.Index(p.seqs, it.Seq)].Route // as just printed
		r.Route.Repeat = true
	default:
		r.Route = it.Route()
		r.Route.Repeat = repeat
	}
	p.records, p.seqs = append(p.records, r), append(p.seqs, seq)
}

// Leftovers claims a page of the rows for Stdout that no living process has.
func (o *Outbox) Leftovers() (p Printout, err error) {
	const page, pageBytes = 1000, 8 << 20
	if !o.Print {
		return p, nil
	}
	err = o.State.Update(func(tx *store.Tx) error {
		var items []item.Item
		size := 0
		for it := range tx.Owed(item.Stdout, 0) {
			if free(tx, it.Row(item.Stdout)) {
				if items, size = append(items, it), size+tx.RecordSize(it.Seq); len(items) == page || size >= pageBytes {
					break
				}
			}
		}
		for _, it := range items {
			take(tx, it.Row(item.Stdout))
			tx.Put(&it)
			p.Add(tx.Record(&it), &it, true)
		}
		return nil
	})
	return p, err
}

// Len is the number of records.
func (p Printout) Len() int { return len(p.records) }

// Deliver writes a printout a piece at a time, and commits how far it got. If a
// write fails, only that piece may be printed twice.
func (o *Outbox) Deliver(p Printout, write func([]triage.Record) error) (err error) {
	const piece = 64
	written := 0
	for records := range slices.Chunk(p.records, piece) {
		if err = write(records); err != nil {
			break
		}
		written += len(records)
	}
	if !slices.ContainsFunc(p.seqs, func(seq uint64) bool { return seq != 0 }) {
		return err
	}
	return errors.Join(err, o.State.Update(func(tx *store.Tx) error {
		for i, seq := range p.seqs {
			it, _ := tx.Item(seq)
			row := it.Row(item.Stdout)
			if row == nil {
				continue
			}
			if row.Owner = ""; i < written {
				row.Status = triage.Sent
			} else if row.Open() {
				row.Status, row.MaybeRepeat = triage.Owed, row.MaybeRepeat || i < written+piece
			}
			Settle(&it)
			tx.Put(&it)
		}
		return nil
	}))
}
