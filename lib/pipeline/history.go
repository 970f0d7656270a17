package pipeline

import (
	"slices"
	"sync"

	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/evidence"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// A history tells the classify stage what came before each message. The route stage
// stores that, but may be far behind, so this stage also remembers what it has read.
type history struct {
	me    me.Names
	state *store.Store // nil without a state file

	mu   sync.Mutex
	read people.Memory
	kept int // its size after it last made room
}

// mostRemembered is how far the memory grows before it makes room. That is many times
// what the route stage can be behind.
const mostRemembered = 200_000

type nothingStored struct{}

func (nothingStored) Contact(people.Key) people.Contact { return people.Contact{} }
func (nothingStored) Thread(people.Key) people.Thread   { return people.Thread{} }

// standings returns that of each record, or nil if none can have one. It must be given
// the records in the order of the input.
func (h *history) standings(records []*triage.Record) ([]people.Standing, error) {
	hasSender := func(r *triage.Record) bool { return r.From != "" }
	if !h.me.Known() || !slices.ContainsFunc(records, hasSender) {
		return nil, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	standings := make([]people.Standing, len(records))
	recall := func(stored people.Stored) {
		for i, r := range records {
			standings[i] = h.read.Recall(&r.Message, stored)
			h.read.Learn(&r.Message, evidence.Marks(&r.Message, h.me))
		}
		if h.read.Len() > h.kept+mostRemembered {
			h.read.ForgetOthers()
			h.kept = h.read.Len()
		}
	}
	if h.state == nil {
		recall(nothingStored{})
		return standings, nil
	}
	return standings, h.state.View(func(tx *store.Tx) error {
		recall(tx)
		return nil
	})
}
