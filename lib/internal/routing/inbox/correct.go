package inbox

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/internal/verdict/lesson/reach"
	"github.com/judge/judge/lib/triage"
)

// Correct records the user's category for an item's newest revision, and for all mail
// in a scope if one is given. What needs no action after all leaves the pending list,
// and a dismissed item that does joins it.
func (in Inbox) Correct(ref Ref, category string, scope lesson.Scope) (triage.Record, error) {
	if !in.Preset.Has(category) {
		hint := suggest.Hint(category, in.Preset.Names())
		return triage.Record{}, errorf(UnknownCategory, "%.40q is not a category; %s", category, hint)
	}
	var c lesson.Correction
	r, err := withItem(in.State.Update, ref, func(tx *store.Tx, items []item.Item) (err error) {
		c, err = in.correct(tx, &items[len(items)-1], category, scope)
		return err
	})
	if err != nil || scope == lesson.Alike || in.Preset.IsAction(category) {
		return r, err
	}
	quiet := func(tx *store.Tx, it *item.Item) {
		if other := record.Of(tx, it); reach.Covers(&c, &other.Message) && !reach.Spares(&c, other.Verdict.Evidence) {
			in.desk(tx).Resolve(it, triage.ClosedByCorrection)
		}
	}
	return r, in.pendingWalk(Filter{}).run(in.State.Update, quiet, func(triage.Record) error { return nil })
}

func (in Inbox) correct(tx *store.Tx, it *item.Item, category string, scope lesson.Scope) (lesson.Correction, error) {
	if it.Pruned {
		return lesson.Correction{}, errorf(NotFound,
			"the text of that item was pruned, so there is nothing to learn from; correct a newer one")
	}
	r := record.Of(tx, it)
	c, err := reach.Correction(&r.Message, category, scope)
	if err != nil {
		return c, errorf(NoScope, "%v", err)
	}
	earlier, corrected := tx.Correction(it)
	c.Before = &lesson.Before{Verdict: r.Verdict, Listed: it.Open()}
	if corrected {
		c.Before = earlier.Before
	}
	tx.Correct(c)

	r.Verdict = triage.Verdict{
		Category: category,
		Action:   in.Preset.IsAction(category),
		Reason:   r.Verdict.Reason,
		Due:      r.Verdict.Due,
		Event:    r.Verdict.Event,
		Evidence: r.Verdict.Evidence,
		Backend:  "correction",
	}
	if r.Verdict.Action {
		agenda.Restore(tx, it)
		r.Verdict.PAction = 1
		r.Verdict.Priority = triage.Today
		it.CorrectToAction(corrected && !in.Preset.IsAction(earlier.Category), in.Now())
	} else {
		// A quiet category for a reminder or an update says nothing against the event.
		if it.Decision == triage.Register || it.Why == triage.WhyAgreed {
			agenda.Adopt(tx, it)
			agenda.Drop(tx, it, triage.ClosedByCorrection)
		}
		it.CorrectToQuiet()
	}
	tx.PutRecord(it.Seq, store.Pack(record.AppendUnrouted(nil, &r)))
	in.desk(tx).Refile(it)
	return c, nil
}

// A Lesson is a correction as it is listed.
type Lesson struct {
	// Number names it for Undo.
	Number   int64  `json:"number"`
	Category string `json:"category"`
	// Scope is "alike", "sender", "domain" or "list", and Covers the sender, domain or list.
	Scope   string `json:"scope"`
	Covers  string `json:"covers,omitempty"`
	Handle  string `json:"handle,omitempty"`
	Source  string `json:"source"`
	ItemID  string `json:"item_id"`
	From    string `json:"from,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Text is the start of the corrected message.
	Text string `json:"text"`
}

func lessonOf(tx *store.Tx, c lesson.Correction) Lesson {
	const excerpt = 200 // characters
	it, _ := tx.Find(c.Source, c.ItemID, c.Revision)
	return Lesson{
		Number: c.Order, Category: c.Category, Scope: c.Scope.String(), Covers: c.Value, Handle: item.Handle(it.Seq),
		Source: c.Source, ItemID: c.ItemID, From: c.From, Subject: c.Subject, Text: fmt.Sprintf("%.*s", excerpt, c.Text),
	}
}

// Corrections lists those of a source, or of all, oldest first.
func (in Inbox) Corrections(source string) ([]Lesson, error) {
	lessons := []Lesson{}
	err := in.State.View(func(tx *store.Tx) error {
		for _, c := range tx.Corrections() {
			if source == "" || c.Source == source {
				lessons = append(lessons, lessonOf(tx, c))
			}
		}
		return nil
	})
	return lessons, err
}

// Undo forgets the correction that has this number, or else that of the item so named,
// and gives that item its old verdict back.
func (in Inbox) Undo(ref Ref) (undone Lesson, err error) {
	err = in.State.Update(func(tx *store.Tx) error {
		c, err := findCorrection(tx, ref)
		if err != nil {
			return err
		}
		undone = lessonOf(tx, c)
		tx.Uncorrect(c)
		it, match := tx.Find(c.Source, c.ItemID, c.Revision)
		if match != store.Repeat || it.Pruned || c.Before == nil {
			return nil
		}
		r := record.Of(tx, &it)
		r.Verdict = c.Before.Verdict
		tx.PutRecord(it.Seq, store.Pack(record.AppendUnrouted(nil, &r)))
		agenda.Restore(tx, &it)
		wasQuieted := it.ResolvedBy == triage.ClosedByCorrection || it.Status == triage.Dismissed
		switch {
		case c.Before.Listed && wasQuieted:
			it.Reopen(in.Now())
		case !c.Before.Listed && it.Status == triage.InReview:
			it.CorrectToQuiet()
		}
		in.desk(tx).Refile(&it)
		return nil
	})
	return undone, err
}

func findCorrection(tx *store.Tx, ref Ref) (lesson.Correction, error) {
	all := tx.Corrections()
	if i := slices.IndexFunc(all, func(c lesson.Correction) bool { return strconv.FormatInt(c.Order, 10) == ref.Item }); i >= 0 {
		return all[i], nil
	}
	items, err := revisions(tx, ref)
	for _, it := range slices.Backward(items) {
		if c, found := tx.Correction(&it); found {
			return c, nil
		}
	}
	if isCode(err, Ambiguous) {
		return lesson.Correction{}, err
	}
	return lesson.Correction{}, errorf(NotFound, "no correction %.80q; give its number or its item, as corrections lists them", ref.Item)
}
