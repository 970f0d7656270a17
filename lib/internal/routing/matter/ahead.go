package matter

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/judge/judge/lib/triage"
)

// fewestAhead is the size of a batch below which reading ahead saves too little to pay
// for the words that turn out not to be needed.
const fewestAhead = 32

// ReadAhead reads the words of records that are about to be received, which is most of
// the work on mail, on another core. It starts with the last, and so meets Receive
// halfway. Their texts must not change until stop has been called.
func (d *Desk) ReadAhead(records []*triage.Record) (stop func()) {
	records = slices.DeleteFunc(slices.Clone(records), func(r *triage.Record) bool {
		return r.From == "" || r.Reading.Decides() // the words of these are seldom needed
	})
	if len(records) < fewestAhead {
		return func() {}
	}
	d.ahead = make(map[*triage.Record]func() *words, len(records))
	for _, r := range records {
		d.ahead[r] = sync.OnceValue(func() *words { return readWords(&r.Message) })
	}
	var stopped atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for _, r := range slices.Backward(records) {
			if stopped.Load() {
				return
			}
			d.ahead[r]()
		}
	})
	return func() {
		stopped.Store(true)
		reader.Wait()
	}
}
