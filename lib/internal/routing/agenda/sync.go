package agenda

import (
	"cmp"
	"slices"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// This file is the outbox's side. An item's row for the calendar holds no event: it asks
// for the item's entries to be brought in line with all that is known by then. So rows
// may be sent in any order, and any number of times.

// A Task is one change that the calendar is owed.
type Task struct {
	triage.Change
	// MayExist says that an earlier try to create the entry may have arrived.
	MayExist bool
	// Plain says that any Calendar can take it: it creates a single event with a time of day.
	Plain bool
	// InCase says that it is a removal of what judge does not remember writing.
	InCase bool

	// The sender sets these.
	State TaskState
	Got   triage.Filed

	tried []triage.Event // as it was before the claim
}

// A TaskState says how far a task has got.
type TaskState int

// The states.
const (
	Unsent    TaskState = iota // it has surely changed nothing
	Uncertain                  // it may have arrived
	Done
	Refused // the entry is not judge's to change
)

// wanted returns what the calendar should have of an entry, or nil.
func wanted(e *store.Entry) *triage.Event {
	if e.Dropped != "" {
		return nil
	}
	return eventOf(e)
}

func entriesOf(tx *store.Tx, it *item.Item) []*store.Entry {
	return entriesUnder(tx, messageKey(idOf(it)))
}

// IsBusy reports whether another process is changing one of an item's entries. Each would
// take the other's change for the user's.
func IsBusy(tx *store.Tx, it *item.Item) bool {
	return slices.ContainsFunc(entriesOf(tx, it), func(e *store.Entry) bool {
		return e.Owner != "" && e.Owner != tx.Owner() && tx.Alive(e.Owner)
	})
}

// Claim returns what a calendar is owed for an item. What is about to be written is
// committed first, so that judge knows it for its own after a kill. looksFirst says
// that the calendar touches only what judge wrote, and can tell that by itself.
func Claim(tx *store.Tx, it *item.Item, to item.Destination, looksFirst bool) (tasks []*Task) {
	const mostTried = 8
	for _, e := range entriesOf(tx, it) {
		// A restored state file does not know of an entry that was written since its backup.
		isCancelled := e.UID != "" && e.Wanted && eventOf(e) == nil
		if looksFirst && isCancelled && isUnwritten(e) && e.Calendar == to {
			tasks = append(tasks, claimRemovalInCase(tx, e))
			continue
		}
		want := wanted(e)
		isInLine := sameEvent(want, e.Written) && len(e.Tried) == 0 && !e.MayBeGone
		if isInLine || e.Calendar != to {
			continue
		}
		known := slices.Clone(e.Tried)
		if e.Written != nil {
			known = append(known, *e.Written)
		}
		t := &Task{MayExist: e.Written == nil && len(e.Tried) > 0, tried: e.Tried}
		t.Filed = e.Filed
		t.MayBeGone = e.MayBeGone
		t.Remove = want == nil
		if t.Remove {
			t.Event = known[len(known)-1]
			e.MayBeGone = true
		} else {
			t.Event = *want
			t.Plain = e.Written == nil && isPlain(want)
		}
		isOther := func(old triage.Event) bool { return !sameEvent(&old, &t.Event) }
		for _, old := range known {
			if isOther(old) {
				t.Earlier = append(t.Earlier, old)
			}
		}
		if !t.Remove {
			tried := slices.DeleteFunc(slices.Clone(e.Tried), func(old triage.Event) bool { return !isOther(old) })
			e.Tried = tried[max(len(tried)-mostTried, 0):]
			e.Tried = append(e.Tried, t.Event)
		}
		e.Owner = tx.Owner()
		tx.PutEntry(e)
		tasks = append(tasks, t)
	}
	return tasks
}

func claimRemovalInCase(tx *store.Tx, e *store.Entry) *Task {
	e.Owner = tx.Owner()
	tx.PutEntry(e)
	return &Task{Change: triage.Change{Event: triage.Event{Key: e.Key, UID: e.UID}, Remove: true}, InCase: true}
}

// Settle records how the tasks went, and settles the item's row. out is how the send went
// as a whole.
func Settle(tx *store.Tx, seq uint64, to item.Destination, tasks []*Task, out item.Outcome) {
	isOvertaken := false
	for _, t := range tasks {
		e, found := tx.Entry(t.Event.Key)
		if !found {
			continue
		}
		t.record(&e)
		tx.PutEntry(&e)
		want := wanted(&e)
		isOvertaken = isOvertaken || (want == nil) != t.Remove || (want != nil && !sameEvent(want, &t.Event))
		if t.Remove && t.State == Done {
			unregisterItems(tx, &e)
		}
	}
	it, found := tx.Item(seq)
	if !found {
		return
	}
	if out.Result == item.Delivered {
		out = outcome(entriesOf(tx, &it), tasks)
	}
	it.Settle(to, out)
	// Whoever changed an entry meanwhile may have counted on this very row.
	if isOvertaken && out.Result == item.Delivered {
		it.OweCalendar(to)
	}
	tx.Put(&it)
}

func (t *Task) record(e *store.Entry) {
	e.Owner = ""
	switch t.State {
	case Unsent, Refused:
		e.Tried = t.tried
		e.MayBeGone = t.MayBeGone
	case Done:
		e.Written = &t.Event
		e.Filed = t.Got
		e.Tried = nil
		e.MayBeGone = false
		if t.Remove {
			e.Written = nil
			e.Filed = triage.Filed{}
		}
	}
}

// outcome sums up tasks of which none has failed.
func outcome(entries []*store.Entry, tasks []*Task) item.Outcome {
	if slices.ContainsFunc(tasks, func(t *Task) bool { return t.State == Refused }) {
		return item.Outcome{Result: item.Left, Error: triage.ErrEdited.Error()}
	}
	out := item.Outcome{Result: item.Delivered}
	for _, e := range entries {
		out.ID = cmp.Or(out.ID, e.Filed.ID)
	}
	if len(tasks) > 0 && !slices.ContainsFunc(tasks, func(t *Task) bool { return !t.Got.Found }) {
		out.Result = item.Found
	}
	return out
}

// unregisterItems follows the removal of an entry, for each item that has no other.
func unregisterItems(tx *store.Tx, e *store.Entry) {
	for _, id := range e.Messages {
		if slices.ContainsFunc(entriesUnder(tx, messageKey(id)), func(other *store.Entry) bool { return other.Written != nil }) {
			continue
		}
		for _, it := range tx.Revisions(id) {
			it.Unregister(cmp.Or(e.Dropped, triage.ClosedByWithdrawn))
			tx.Put(&it)
		}
	}
}
