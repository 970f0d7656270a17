package heartbeat

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
)

// A pipe does not say why it ended: to judge-route, a judge-classify that was killed looks
// like one with nothing to say. So that stage keeps a note of its run in the state file.

// relevantFor is how long before judge-route starts a run may have ended and still be
// what it reads. An older one was part of some other pipeline.
const relevantFor = time.Minute

// Begin notes that a run of judge-classify has begun. Call end before its output is
// closed. A run that never does has failed.
func Begin(state *store.Store, endless bool) (end func(good bool) error, err error) {
	run := store.Run{ID: rand.Text(), At: time.Now(), Endless: endless}
	err = state.Update(func(tx *store.Tx) error {
		for _, old := range tx.Runs() {
			if isOver(tx, old) && run.At.Sub(old.At).Abs() > relevantFor {
				tx.DeleteRun(old) // no judge-route came for it
			}
		}
		keep(tx, run)
		return nil
	})
	if err != nil {
		return nil, err
	}
	save := func() error {
		return state.Update(func(tx *store.Tx) error {
			keep(tx, run)
			return nil
		})
	}
	// A restore loses the note, and gives the process another name.
	stop := clock.Repeat(beatEvery, func() { _ = save() }) // the stage itself reports a bad file
	return func(good bool) error {
		stop()
		run.At = time.Now()
		run.Ended = true
		run.Good = good
		return save()
	}, nil
}

// keep saves a run of this process, unless the file has it so already.
func keep(tx *store.Tx, run store.Run) {
	run.Owner = tx.Owner()
	isSame := func(r store.Run) bool { return r.ID == run.ID && r.Owner == run.Owner && r.Ended == run.Ended }
	if !slices.ContainsFunc(tx.Runs(), isSame) {
		tx.PutRun(run)
	}
}

func isOver(tx *store.Tx, run store.Run) bool { return run.Ended || !tx.Alive(run.Owner) }

// A tally counts the runs of judge-classify that a run of judge-route may have read.
type tally struct{ good, failed, running int }

// takeRuns counts the runs, and forgets those that are over.
func takeRuns(tx *store.Tx, routeBegan time.Time) (t tally) {
	for _, run := range tx.Runs() {
		if !isOver(tx, run) {
			t.running++
			continue
		}
		tx.DeleteRun(run)
		switch {
		case routeBegan.Sub(run.At) > relevantFor:
		case run.Good:
			t.good++
		default:
			t.failed++
		}
	}
	return t
}

// staleAfter is how long a followed input may go without a finished look at it. A mailbox
// that idles is looked at twice in that time.
const staleAfter = time.Hour

// isFollowed reports whether a judge-classify is following its inputs, and is stuck on none.
func isFollowed(tx *store.Tx, now time.Time) bool {
	for _, run := range tx.Runs() {
		if run.Endless && !isOver(tx, run) && !isStuck(tx, run, now) {
			return true
		}
	}
	return false
}

func isStuck(tx *store.Tx, run store.Run, now time.Time) bool {
	for _, feed := range tx.Feeds() {
		if feed.Reader == run.Owner && now.Sub(feed.LastSuccess) > staleAfter {
			return true
		}
	}
	return false
}
