package pipeline

import (
	"github.com/judge/judge/lib/internal/outbox"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// imagined is what a dry run would have stored, so that it too knows a repeat
// within its own input. It is used under Router.output.
type imagined struct {
	items  map[string]imaginedItem // by a hash of identity and revision
	events map[store.EventKey]bool
}

type imaginedItem struct {
	gist     store.Gist
	decision triage.Decision
	why      triage.Why
	status   triage.Status
}

func (im *imagined) find(a *arrival, stored store.Item, match store.Match) (store.Item, store.Match) {
	if it, ok := im.items[triage.Hash(a.Source, a.ItemID, a.Revision)]; ok {
		return store.Item{Gist: it.gist, Decision: it.decision, Why: it.why, Status: it.status}, store.Repeat
	}
	return stored, match
}

func (im *imagined) store(a *arrival, it *store.Item) {
	if im.items == nil {
		im.items, im.events = map[string]imaginedItem{}, map[store.EventKey]bool{}
	}
	im.items[triage.Hash(a.Source, a.ItemID, a.Revision)] = imaginedItem{it.Gist, it.Decision, it.Why, it.Status}
	if it.Decision == triage.Register {
		im.events[outbox.EventKey(&a.Record)] = true
	}
}
