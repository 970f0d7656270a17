package pipeline

import (
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// imagined is what a dry run would have stored, laid over what is, so that it
// decides as a real run would. It is used under Router.output.
type imagined struct {
	*store.Tx
	items  map[string]outcome // by a hash of identity and revision
	known  map[string]bool    // by a hash of identity
	events map[store.EventKey]item.Item
}

type outcome struct {
	gist     item.Summary
	decision triage.Decision
	why      triage.Why
	status   triage.Status
}

func (im *imagined) over(tx *store.Tx) *imagined {
	if im.Tx = tx; im.items == nil {
		im.items, im.known, im.events = map[string]outcome{}, map[string]bool{}, map[store.EventKey]item.Item{}
	}
	return im
}

func (im *imagined) Find(source, id, revision string) (item.Item, store.Match) {
	if it, ok := im.items[triage.Hash(source, id, revision)]; ok {
		return item.Item{Source: source, ItemID: id, Revision: revision, Verdict: it.gist, Decision: it.decision, Why: it.why, Status: it.status}, store.Repeat
	}
	it, match := im.Tx.Find(source, id, revision)
	if im.known[triage.Hash(source, id)] {
		match = max(match, store.Edit)
	}
	return it, match
}

func (im *imagined) Put(it *item.Item) {
	im.items[triage.Hash(it.Source, it.ItemID, it.Revision)] = outcome{it.Verdict, it.Decision, it.Why, it.Status}
	im.known[triage.Hash(it.Source, it.ItemID)] = true
}

func (im *imagined) PutRecord(uint64, store.Packed) {}

func (im *imagined) Event(key store.EventKey) (item.Item, bool) {
	if it, ok := im.events[key]; ok {
		return it, true
	}
	return im.Tx.Event(key)
}

func (im *imagined) PutEvent(key store.EventKey, it *item.Item) {
	const afterAllStored = 1 << 48
	im.events[key] = item.Item{Seq: afterAllStored + uint64(len(im.items)), Status: it.Status}
}
