// Package inbox looks after what has been routed: it lists, finds, closes,
// corrects, exports and prunes items. The commands and the MCP tools both call it.
package inbox

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// An Inbox is the items of one state file.
type Inbox struct {
	State  *store.Store
	Preset triage.Preset
	Now    func() time.Time
	// ReviewLapse and NotifiedLapse are how long such items stay pending.
	ReviewLapse, NotifiedLapse time.Duration
}

// One lease handles so many items, or so many bytes of records.
const (
	page      = 1000
	pageBytes = 8 << 20
)

// An Error has a code that programs can rely on.
type Error struct{ Code, Cause string }

// The codes.
const (
	NotFound        = "not_found"
	Ambiguous       = "ambiguous_item_id"
	UnknownCategory = "unknown_category"
)

func (e *Error) Error() string { return e.Code + ": " + e.Cause }

// A Ref names an item by its id or its handle. Source may be empty.
type Ref struct{ Item, Source string }

// revisions returns every revision of the one message that ref names, oldest first.
func revisions(tx *store.Tx, ref Ref) ([]item.Item, error) {
	items := tx.WithID(ref.Item)
	if it, ok := tx.Item(item.ParseHandle(ref.Item)); ok && it.ItemID != ref.Item {
		if ref.Source == "" || len(items) == 0 { // so that a source can pick the id over the handle
			items = append(items, inSource(tx.WithID(it.ItemID), it.Source)...)
		}
	}
	if items = inSource(items, ref.Source); len(items) == 0 {
		where := ""
		if ref.Source != "" {
			where = fmt.Sprintf(" in source %q", ref.Source)
		}
		return nil, &Error{NotFound, fmt.Sprintf("no item %.80q%s; give an item id or a handle, as pending lists them", ref.Item, where)}
	}
	var sources []string
	for _, it := range items {
		if it.Source != items[0].Source || it.ItemID != items[0].ItemID {
			sources = append(sources, items[0].Source, it.Source)
		}
	}
	if slices.Sort(sources); len(sources) > 0 {
		return nil, &Error{Ambiguous, fmt.Sprintf("%.80q is in the sources %s; name the source, or use the item's handle",
			ref.Item, strings.Join(slices.Compact(sources), ", "))}
	}
	return items, nil
}

func inSource(items []item.Item, source string) []item.Item {
	return slices.DeleteFunc(items, func(it item.Item) bool { return source != "" && it.Source != source })
}

// newest runs use on an item's revisions in one lease, and returns the newest.
func newest(lease func(func(*store.Tx) error) error, ref Ref, use func(*store.Tx, []item.Item) error) (r triage.Record, err error) {
	err = lease(func(tx *store.Tx) error {
		items, err := revisions(tx, ref)
		if err != nil {
			return err
		}
		if err := use(tx, items); err != nil {
			return err
		}
		r = tx.Record(&items[len(items)-1])
		return nil
	})
	return r, err
}

// Get returns an item's newest revision.
func (in Inbox) Get(ref Ref) (triage.Record, error) {
	return newest(in.State.View, ref, func(*store.Tx, []item.Item) error { return nil })
}

// Resolve closes every revision of an item, cancels what has not been sent, and
// returns the newest.
func (in Inbox) Resolve(ref Ref) (triage.Record, error) {
	return newest(in.State.Update, ref, func(tx *store.Tx, items []item.Item) error {
		for i := range items {
			outbox.Resolve(&items[i])
			tx.Put(&items[i])
		}
		return nil
	})
}

// Correct records the user's category for an item's newest revision. An item
// that needs no action after all leaves the pending list, and a dismissed one
// that does joins it.
func (in Inbox) Correct(ref Ref, category string) (triage.Record, error) {
	if !in.Preset.Has(category) {
		return triage.Record{}, &Error{UnknownCategory, fmt.Sprintf("%.40q is not a category; %s", category, suggest.Hint(category, in.Preset.Names()))}
	}
	return newest(in.State.Update, ref, func(tx *store.Tx, items []item.Item) error {
		it := &items[len(items)-1]
		if it.Pruned {
			return &Error{NotFound, "the text of that item was pruned, so there is nothing to learn from; correct a newer one"}
		}
		r := tx.Record(it)
		earlier, corrected := tx.Correction(it)
		closedByMistake := corrected && !in.Preset.IsAction(earlier.Category) && it.Status == triage.Resolved
		tx.Correct(correction(&r, category))
		r.Verdict = triage.Verdict{Category: category, Action: in.Preset.IsAction(category), Reason: r.Verdict.Reason, Event: r.Verdict.Event, Backend: "correction"}
		if r.Verdict.Action {
			r.Verdict.PAction = 1
		}
		in.followCorrection(it, r.Verdict.Action, closedByMistake)
		tx.Put(it)
		tx.PutRecord(it.Seq, store.Pack(record.AppendFilled(nil, &r)))
		return nil
	})
}

func correction(r *triage.Record, category string) store.Correction {
	const longest = 20_000 // characters; every run reads every correction
	return store.Correction{
		Source: r.Source, ItemID: r.ItemID, Revision: r.Revision,
		From: r.From, Subject: r.Subject, Text: fmt.Sprintf("%.*s", longest, r.Text), Category: category,
	}
}

// followCorrection moves an item onto or off the pending list. The rest of its
// gist stays, so that routing it again sees a changed verdict and may notify.
func (in Inbox) followCorrection(it *item.Item, action, closedByMistake bool) {
	it.Verdict.Fallback = false
	switch {
	case action && it.Status == triage.Dismissed && it.Why != triage.WhyKnownEvent:
		it.Decision, it.Why, it.Status, it.DecidedAt = triage.Review, triage.WhyNeedsAction, triage.InReview, in.Now()
	case action && closedByMistake:
		it.Status, it.DecidedAt = triage.Notified, in.Now()
	case !action && it.Status == triage.InReview:
		it.Decision, it.Why, it.Status = triage.Dismiss, triage.WhyNoAction, triage.Dismissed
	case !action && it.Pending():
		outbox.Resolve(it)
	}
}
