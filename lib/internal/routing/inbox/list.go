package inbox

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A Filter narrows items. A field that is zero takes all.
type Filter struct {
	Source   string
	Statuses []triage.Status
	Category string
	// Sender is any part of the sender's name or address.
	Sender string
	// Words must all be in the sender, the subject or the text, in any letter case.
	Words          []string
	ReceivedSince  time.Time
	ReceivedBefore time.Time
	DecidedSince   time.Time
	Limit          int
	// After is the handle of the last item of an earlier page. It need not be listed any more.
	After string

	// standings take an item whatever its status.
	standings []func(*item.Item) bool
}

// A Query is a Filter as a person or an agent writes it.
type Query struct {
	Source, Category, Sender, Since, Words string
	// Status may name several, between commas.
	Status string
}

// Filter reads a query. An error starts with the name of the field at fault.
func (in Inbox) Filter(q Query, zone *time.Location) (f Filter, err error) {
	f = Filter{Source: q.Source, Category: q.Category, Sender: q.Sender, Words: strings.Fields(q.Words)}
	var known []string
	for _, status := range item.Statuses() {
		known = append(known, string(status))
	}
	// The words that a list shows in a status's place can be asked for too.
	standings := map[string]func(*item.Item) bool{
		"pending":  (*item.Item).Open,
		"doubtful": (*item.Item).Doubtful,
		"snoozed":  func(it *item.Item) bool { return it.Open() && it.Times.SnoozedUntil.After(in.Now()) },
	}
	for _, status := range strings.Fields(strings.ReplaceAll(q.Status, ",", " ")) {
		switch {
		case standings[status] != nil:
			f.standings = append(f.standings, standings[status])
		case slices.Contains(known, status):
			f.Statuses = append(f.Statuses, triage.Status(status))
		default:
			known = append(known, slices.Sorted(maps.Keys(standings))...)
			return f, fmt.Errorf("status: %.40q is not a status; %s", status, suggest.Hint(status, known))
		}
	}
	if q.Category != "" && q.Category != item.Recovered && !in.Preset.Has(q.Category) {
		return f, fmt.Errorf("category: %.40q is not a category; %s", q.Category, suggest.Hint(q.Category, in.Preset.Names()))
	}
	if q.Since == "" {
		return f, nil
	}
	f.ReceivedSince, err = clock.ParsePast(q.Since, in.Now().In(zone))
	if err != nil {
		return f, fmt.Errorf("since: %w", err)
	}
	return f, nil
}

func (f Filter) takes(tx *store.Tx, it *item.Item) bool {
	switch {
	case f.Source != "" && it.Source != f.Source:
		return false
	case !f.takesStatus(it):
		return false
	case !f.ReceivedBefore.IsZero() && !it.ReceivedAt.Before(f.ReceivedBefore):
		return false
	case it.ReceivedAt.Unix() < f.ReceivedSince.Unix() || it.DecidedAt.Unix() < f.DecidedSince.Unix():
		return false
	case f.Category == "" && f.Sender == "" && len(f.Words) == 0:
		return true
	}
	r := record.Of(tx, it) // only the record has a corrected category
	if (f.Category != "" && r.Verdict.Category != f.Category) || !containsAll(r.From, f.Sender) {
		return false
	}
	return len(f.Words) == 0 || containsAll(r.From+"\n"+r.Subject+"\n"+r.Text, f.Words...)
}

func (f Filter) takesStatus(it *item.Item) bool {
	stands := func(standing func(*item.Item) bool) bool { return standing(it) }
	return len(f.Statuses)+len(f.standings) == 0 || slices.Contains(f.Statuses, it.Status) || slices.ContainsFunc(f.standings, stands)
}

// containsAll ignores letter case, the spelling of a letter in Unicode, and where lines are wrapped.
func containsAll(text string, parts ...string) bool {
	plain := func(s string) string { return strings.Join(strings.Fields(strings.ToLower(prose.Visible(s))), " ") }
	text = plain(text)
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, plain(part)) })
}

// A walk goes through some items over several leases.
type walk struct {
	filter Filter
	// items yields those after the last that it yielded.
	items func(*store.Tx) iter.Seq[item.Item]
	taken int
	done  bool
}

// next yields the following items that the filter takes. It stops after looking
// at a page of them, so that a narrow filter does not make a long lease.
func (w *walk) next(tx *store.Tx) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		looked := 0
		for it := range w.items(tx) {
			looked++
			if w.filter.takes(tx, &it) {
				w.taken++
				w.done = w.taken == w.filter.Limit
				if !yield(it) {
					return
				}
			}
			if w.done || looked == store.PageItems {
				return
			}
		}
		w.done = true
	}
}

// run takes one lease a page. It visits the page's items, if visit is set, and then
// yields their records with no lease held.
func (w *walk) run(lease store.Lease, visit func(*store.Tx, *item.Item), yield func(triage.Record) error) error {
	for !w.done {
		var records []triage.Record
		err := lease(func(tx *store.Tx) error {
			for _, it := range tx.Page(w.next(tx)) {
				if visit != nil {
					visit(tx, &it)
				}
				records = append(records, record.Of(tx, &it))
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := yieldAll(records, yield); err != nil {
			return err
		}
	}
	return nil
}

func yieldAll[T any](values []T, yield func(T) error) error {
	for _, value := range values {
		if err := yield(value); err != nil {
			return err
		}
	}
	return nil
}

// List yields the items of any status that f takes, the latest routed first.
func (in Inbox) List(f Filter, yield func(triage.Record) error) error {
	last, err := in.pageEnd(f.After)
	if err != nil {
		return err
	}
	before := last.Seq
	w := walk{filter: f, items: func(tx *store.Tx) iter.Seq[item.Item] {
		return func(yield func(item.Item) bool) {
			for it := range tx.ItemsBefore(before) {
				before = it.Seq
				if !yield(it) {
					return
				}
			}
		}
	}}
	return w.run(in.State.View, nil, yield)
}

// pageEnd returns the item that a filter's After names, or the zero item for "".
func (in Inbox) pageEnd(after string) (last item.Item, err error) {
	if after == "" {
		return last, nil
	}
	err = in.State.View(func(tx *store.Tx) error {
		var found bool
		last, found = tx.Item(item.ParseHandle(after))
		if !found {
			return errorf(NotFound, "no page ends at %.40q; list from the start again", after)
		}
		return nil
	})
	return last, err
}

// Waiting returns the user's own questions that have had no answer for so long, oldest first.
func (in Inbox) Waiting(source string, after time.Duration) (questions []triage.Record, err error) {
	err = in.State.View(func(tx *store.Tx) error {
		questions = matter.Waiting(tx, in.Now(), after)
		return nil
	})
	return slices.DeleteFunc(questions, func(r triage.Record) bool { return source != "" && r.Source != source }), err
}

// Following returns those of Waiting's questions that come after the one with this
// handle, which may have had its answer since. For "" it returns all.
func (in Inbox) Following(questions []triage.Record, after string) ([]triage.Record, error) {
	last, err := in.pageEnd(after)
	if err != nil || after == "" {
		return questions, err
	}
	return slices.DeleteFunc(questions, func(r triage.Record) bool {
		byTime := cmp.Compare(r.ReceivedAt.Unix(), last.ReceivedAt.Unix())
		return cmp.Or(byTime, cmp.Compare(item.ParseHandle(r.Route.Handle), last.Seq)) <= 0
	}), nil
}
