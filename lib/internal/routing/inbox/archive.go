package inbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/triage"
)

// An export is a routed record with one more field, for what only the state
// file knows.
const stateKey = "judge_state"

type exportedState struct {
	DecidedAt  time.Time         `json:"decided_at"`
	Verdict    item.Summary      `json:"gist"`
	Deliveries []item.Delivery   `json:"deliveries,omitempty"`
	Correction lesson.Correction `json:"correction,omitzero"`
	Pruned     bool              `json:"pruned,omitempty"`
	// Times is nil in an export of the first release.
	Times     *item.Times `json:"times"`
	LastHeard time.Time   `json:"last_heard,omitzero"`
	Covered   bool        `json:"covered,omitempty"`
	Promised  bool        `json:"promised,omitempty"`
	Reopened  bool        `json:"reopened,omitempty"`
	Recurs    bool        `json:"recurs,omitempty"`

	Entries []store.Entry `json:"entries,omitempty"`
}

// Export yields every item of a source, or of all, as a line of JSON, oldest first. Of a
// damaged file it yields what can be read, and then fails.
func (in Inbox) Export(source string, yield func([]byte) error) error {
	// Damage that hides an entry shows only in a check of every page.
	err := in.State.Check()
	if store.IsDamage(err) {
		return in.exportSalvaged(err, source, yield)
	}
	if err != nil {
		return err
	}
	return in.exportAll(source, yield)
}

// exportAll reads a page of items a lease, and yields them after it.
func (in Inbox) exportAll(source string, yield func([]byte) error) error {
	var after uint64
	for {
		var page []item.Item
		var lines [][]byte
		err := in.State.View(func(tx *store.Tx) error {
			page = tx.Page(tx.Items(after))
			for i := range page {
				if source != "" && page[i].Source != source {
					continue
				}
				line, err := exportLine(tx, &page[i])
				if err != nil {
					return err
				}
				lines = append(lines, line)
			}
			return nil
		})
		if err != nil || len(page) == 0 {
			return err
		}
		if err := yieldAll(lines, yield); err != nil {
			return err
		}
		after = page[len(page)-1].Seq
	}
}

func exportLine(tx *store.Tx, it *item.Item) ([]byte, error) {
	correction, _ := tx.Correction(it)
	correction.Order = 0 // it means nothing in another file
	state, err := jsonl.Marshal(exportedState{
		DecidedAt:  it.DecidedAt,
		Verdict:    it.Verdict,
		Deliveries: it.Deliveries,
		Correction: correction,
		Pruned:     it.Pruned,
		Times:      &it.Times,
		LastHeard:  it.LastHeard,
		Covered:    it.Covered,
		Promised:   it.Promised,
		Reopened:   it.Reopened,
		Recurs:     it.Recurs,
		Entries:    agenda.Export(tx, it),
	})
	if err != nil {
		return nil, err
	}
	r := record.Of(tx, it)
	return jsonl.AppendWith(nil, record.Append(nil, &r), stateKey, state), nil
}

// An Import is an exported item that is ready to store.
type Import struct {
	record     triage.Record
	item       item.Item
	seq        uint64 // its number in the file that it came from
	correction lesson.Correction
	entries    []store.Entry
}

// Source is the item's source.
func (im *Import) Source() string { return im.item.Source }

// Size is the bytes that it holds.
func (im *Import) Size() int { return len(im.record.Raw) }

var errNoExport = errors.New(`no "route" with a decision and a known status; import what judge-route export wrote`)

// ParseImport reads a line of an export, or any record that has a route.
func (in Inbox) ParseImport(raw []byte) (*Import, error) {
	var added struct {
		Route triage.Route   `json:"route"`
		State *exportedState `json:"judge_state"`
	}
	if err := json.Unmarshal(raw, &added); err != nil || added.Route.Decision == "" {
		return nil, errNoExport
	}
	r, err := record.Layout{}.Judged(jsonl.Without(raw, stateKey), in.Preset)
	if err != nil {
		return nil, err
	}
	r.Identify()
	r.ReceivedAt = cmp.Or(r.ReceivedAt, in.Now())
	r.Raw = record.AppendUnrouted(nil, &r)

	state := cmp.Or(added.State, &exportedState{DecidedAt: in.Now(), Verdict: item.Summarize(r.Verdict)})
	it := item.New(&r.Message)
	it.DecidedAt = state.DecidedAt
	it.Verdict = state.Verdict
	it.Deliveries = state.Deliveries
	it.Pruned = state.Pruned
	it.Times = *cmp.Or(state.Times, &item.Times{Shown: state.DecidedAt})
	it.LastHeard = state.LastHeard
	it.Covered = state.Covered
	it.Promised = state.Promised
	it.Reopened = state.Reopened
	it.Recurs = state.Recurs
	it.Matter = item.ParseHandle(added.Route.Matter)
	if !it.Restore(added.Route) {
		return nil, errNoExport
	}
	seq := item.ParseHandle(added.Route.Handle)
	return &Import{record: r, item: it, seq: seq, correction: state.Correction, entries: state.Entries}, nil
}

// Import stores the items that the file does not have, and counts them.
func (in Inbox) Import(batch []*Import) (added int, err error) {
	err = in.State.Update(func(tx *store.Tx) error {
		for _, im := range batch {
			if im.isNew(tx) {
				im.store(tx)
				added++
			}
		}
		return nil
	})
	return added, err
}

func (im *Import) isNew(tx *store.Tx) bool {
	known, match := tx.Find(im.item.Source, im.item.ItemID, im.item.Revision)
	if match != store.Repeat {
		return true
	}
	latest, _ := tx.Latest(&known)
	return im.item.Recurs && im.item.ReceivedAt.Unix() > latest.ReceivedAt.Unix()
}

func (im *Import) store(tx *store.Tx) {
	it := &im.item
	tx.Insert(it, im.seq)
	// A matter is named by a handle, which holds only in a file that kept the handles.
	first, _ := tx.Item(it.Matter)
	if it.Seq != im.seq || first.Matter != it.Matter {
		it.LeaveMatter()
		tx.Put(it)
	}
	tx.MarkUnfiled(it.Seq)
	agenda.Import(tx, &im.record, im.entries)
	if !im.item.Pruned {
		tx.PutRecord(im.item.Seq, store.Pack(im.record.Raw))
	}
	if im.correction.Category != "" {
		tx.Correct(im.correction)
	}
}
