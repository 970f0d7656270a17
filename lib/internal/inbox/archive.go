package inbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// An export is a routed record with one more field, for what only the state
// file knows.
const keptKey = "judge_state"

type kept struct {
	DecidedAt  time.Time        `json:"decided_at"`
	Gist       item.Summary     `json:"gist"`
	Deliveries []item.Delivery  `json:"deliveries,omitempty"`
	Correction store.Correction `json:"correction,omitzero"`
	Pruned     bool             `json:"pruned,omitempty"`
}

// eachPage runs use on all the items, a page a lease, and then between on its own.
func eachPage(lease func(func(*store.Tx) error) error, use func(*store.Tx, *item.Item) error, between func() error) error {
	for after, more := uint64(0), true; more; {
		err := lease(func(tx *store.Tx) error {
			items := tx.Items(after, page)
			more = len(items) > 0
			for i, size := 0, 0; i < len(items) && size < pageBytes; i++ {
				it := items[i]
				after, size = it.Seq, size+tx.RecordSize(it.Seq)
				if err := use(tx, &it); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := between(); err != nil {
			return err
		}
	}
	return nil
}

// Export yields every item of a source, or of all, as a line of JSON, oldest first.
func (in Inbox) Export(source string, yield func([]byte) error) error {
	var lines [][]byte
	return eachPage(in.State.View, func(tx *store.Tx, it *item.Item) error {
		if source != "" && it.Source != source {
			return nil
		}
		correction, _ := tx.Correction(it)
		correction.Order = 0 // it means nothing in another file
		state, err := jsonl.Marshal(kept{it.DecidedAt, it.Verdict, it.Deliveries, correction, it.Pruned})
		r := tx.Record(it)
		lines = append(lines, jsonl.AppendWith(nil, record.JSON(&r), keptKey, state))
		return err
	}, func() (err error) {
		for i := 0; err == nil && i < len(lines); i++ {
			err = yield(lines[i])
		}
		lines = lines[:0]
		return err
	})
}

// An Import is an exported item that is ready to store.
type Import struct {
	record     triage.Record
	item       item.Item
	correction store.Correction
}

// Source is the item's source.
func (im *Import) Source() string { return im.item.Source }

// Size is the bytes that it holds.
func (im *Import) Size() int { return len(im.record.Raw) }

// ParseImport reads a line of an export, or any record that has a route.
func (in Inbox) ParseImport(raw []byte) (*Import, error) {
	var route triage.Route
	var state *kept
	var err error
	for key, value := range jsonl.Fields(string(raw)) {
		switch key {
		case "route":
			err = errors.Join(err, json.Unmarshal([]byte(value), &route))
		case keptKey:
			err = errors.Join(err, json.Unmarshal([]byte(value), &state))
		}
	}
	statuses := []triage.Status{triage.Queued, triage.Notified, triage.Registered, triage.InReview, triage.Dismissed, triage.Seen, triage.Resolved}
	if err != nil || !slices.Contains(statuses, route.Status) || route.Decision == "" {
		return nil, errors.New(`no "route" with a decision and a known status; import what judge-route export wrote`)
	}
	r, err := record.Layout{}.Judged(append(jsonl.AppendOpen(nil, raw, func(key string) bool { return key == keptKey }), '}'), in.Preset)
	if err != nil {
		return nil, err
	}
	r.Identify()
	r.ReceivedAt = cmp.Or(r.ReceivedAt, in.Now())
	r.Raw = record.AppendFilled(nil, &r)
	state = cmp.Or(state, &kept{DecidedAt: in.Now(), Gist: item.Summarize(r.Verdict)})
	it := item.Item{
		Seq: item.ParseHandle(route.Handle), Source: r.Source, ItemID: r.ItemID, Revision: r.Revision,
		ReceivedAt: r.ReceivedAt, DecidedAt: state.DecidedAt, Verdict: state.Gist, Pruned: state.Pruned,
		Decision: route.Decision, Why: route.Why, Status: route.Status, EventID: route.EventID, Deliveries: state.Deliveries,
	}
	outbox.Settle(&it)
	return &Import{r, it, state.Correction}, nil
}

// Import stores the items that the file does not have, and counts them.
func (in Inbox) Import(batch []*Import) (added int, err error) {
	err = in.State.Update(func(tx *store.Tx) error {
		for _, im := range batch {
			r, it := &im.record, &im.item
			if _, match := tx.Find(r.Source, r.ItemID, r.Revision); match == store.Repeat {
				continue
			}
			added++
			tx.Put(it)
			outbox.Remember(tx, r, it)
			if !it.Pruned {
				tx.PutRecord(it.Seq, store.Pack(r.Raw))
			}
			if im.correction.Category != "" {
				tx.Correct(im.correction)
			}
		}
		return nil
	})
	return added, err
}

// Pruned is what Prune did.
type Pruned struct {
	Items       int   `json:"pruned"`
	Cached      int   `json:"cache_expired"`
	BytesBefore int64 `json:"bytes_before"`
	BytesAfter  int64 `json:"bytes_after"`
}

// Prune drops the text of the items that were decided before a time and are no
// longer pending, and cached answers as old, then shrinks the file. What makes
// an item a repeat is kept for ever.
func (in Inbox) Prune(source string, before time.Time) (p Pruned, err error) {
	if p.BytesBefore = in.State.Size(); p.BytesBefore == 0 {
		return p, nil
	}
	lapse := in.lapse()
	finished := func(tx *store.Tx, it *item.Item) bool {
		if it.EventID == "" {
			return !it.Pending() || lapse.Covers(it)
		}
		event := tx.Record(it).Verdict.Event
		return it.Status != triage.Queued && (event == nil || event.Start.Before(in.Now()))
	}
	err = eachPage(in.State.Update, func(tx *store.Tx, it *item.Item) error {
		if !it.Pruned && (source == "" || it.Source == source) && !it.DecidedAt.After(before) && finished(tx, it) {
			tx.Prune(it)
			p.Items++
		}
		return nil
	}, func() error { return nil })
	if err != nil {
		return p, err
	}
	err = in.State.Update(func(tx *store.Tx) (err error) {
		if source == "" {
			tx.ForgetFailures(before)
		}
		p.Cached, err = tx.ExpireCache(before)
		return err
	})
	if err != nil {
		return p, err
	}
	if err := in.State.Compact(); err != nil {
		return p, fmt.Errorf("pruned, but not shrunk: %w", err)
	}
	p.BytesAfter = in.State.Size()
	return p, nil
}
