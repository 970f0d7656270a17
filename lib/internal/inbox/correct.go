package inbox

import (
	"fmt"

	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Correct records the user's category for an item's newest revision. An item
// that needs no action after all leaves the pending list, and a dismissed one
// that does joins it.
func (in Inbox) Correct(ref Ref, category string) (triage.Record, error) {
	if !in.Preset.Has(category) {
		hint := suggest.Hint(category, in.Preset.Names())
		return triage.Record{}, errorf(UnknownCategory, "%.40q is not a category; %s", category, hint)
	}
	return withItem(in.State.Update, ref, func(tx *store.Tx, items []item.Item) error {
		return in.correct(tx, &items[len(items)-1], category)
	})
}

func (in Inbox) correct(tx *store.Tx, it *item.Item, category string) error {
	if it.Pruned {
		return errorf(NotFound, "the text of that item was pruned, so there is nothing to learn from; correct a newer one")
	}
	earlier, corrected := tx.Correction(it)
	r := tx.Record(it)
	tx.Correct(correction(&r, category))

	r.Verdict = triage.Verdict{
		Category: category,
		Action:   in.Preset.IsAction(category),
		Reason:   r.Verdict.Reason,
		Event:    r.Verdict.Event,
		Backend:  "correction",
	}
	if r.Verdict.Action {
		r.Verdict.PAction = 1
		it.CorrectToAction(corrected && !in.Preset.IsAction(earlier.Category), in.Now())
	} else {
		it.CorrectToQuiet()
	}
	tx.Put(it)
	tx.PutRecord(it.Seq, store.Pack(record.AppendUnrouted(nil, &r)))
	return nil
}

func correction(r *triage.Record, category string) store.Correction {
	const longest = 20_000 // characters; every run reads every correction
	return store.Correction{
		Source:   r.Source,
		ItemID:   r.ItemID,
		Revision: r.Revision,
		From:     r.From,
		Subject:  r.Subject,
		Text:     fmt.Sprintf("%.*s", longest, r.Text),
		Category: category,
	}
}
