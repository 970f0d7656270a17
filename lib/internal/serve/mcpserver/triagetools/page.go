package triagetools

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/triage"
)

// defaultLimit is how many items a tool lists unless it is told. They share a call's
// room, and each further item that is asked for brings a share of its own.
const defaultLimit = 20

// A page gathers the items of one call, and then gives them what room there is.
type page struct {
	call  *mcpserver.Call
	limit int // 0 for as many as clients accept
	// shortest is the length, in characters, under which it lists fewer items instead.
	shortest int

	items []*excerpt
	// used and wholeTokens count the items at their shortest, and uncut.
	used, wholeTokens int
	// hasMore says that an item did not get in.
	hasMore bool
}

func newPage(call *mcpserver.Call, limit *int) (*page, error) {
	p := &page{call: call, limit: defaultLimit, shortest: leastExcerpt}
	if limit != nil {
		p.limit = *limit
	}
	if p.limit < 0 {
		return nil, invalidArguments("limit: give 0 or more")
	}
	if call.Room == mcpserver.MaxRoom {
		p.shortest = math.MaxInt32
	}
	return p, nil
}

// toRead is how many items show whether another page follows, or 0 for all.
func (p *page) toRead() int {
	if p.limit == 0 {
		return 0
	}
	return p.limit + 1
}

// roomFor returns the room of a result that has been asked for so many items.
func (p *page) roomFor(items int) int {
	shares := min(max(items, defaultLimit), mcpserver.MaxRoom)
	return min(p.call.Room*shares/defaultLimit, mcpserver.MaxRoom)
}

func (p *page) mostRoom() int { return p.roomFor(cmp.Or(p.limit, math.MaxInt32)) }

// roomAroundItems is that of a listing's keys, total and cursor.
const roomAroundItems = 40

var errFull = errors.New("the page is full")

// add refuses a record that would not be shown, since one that it takes may then lapse.
func (p *page) add(r triage.Record) error {
	if p.limit > 0 && len(p.items) == p.limit {
		p.hasMore = true
		return errFull
	}
	e := newExcerpt(r)
	used := p.used + mcpserver.Tokens(e.render(p.shortest)) + len(",")
	if len(p.items) > 0 && used+roomAroundItems > p.mostRoom() {
		p.hasMore = true
		return errFull
	}
	p.used = used
	p.wholeTokens += mcpserver.Tokens(e.whole) + len(",")
	p.items = append(p.items, e)
	return nil
}

// A listing is the result of a tool that lists items.
type listing struct {
	Items []json.RawMessage `json:"items"`
	// Total counts those of all pages. It is nil where that would take a search of everything.
	Total      *int   `json:"total,omitempty"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// finish returns the page, unless filling it failed.
func (p *page) finish(total *int, err error) ([]byte, error) {
	if err != nil && !errors.Is(err, errFull) {
		return nil, coded(err)
	}
	list := listing{Items: make([]json.RawMessage, len(p.items)), Total: total}
	if total != nil {
		list.Total = new(max(*total, len(p.items))) // some may have come since the count
	}
	if p.hasMore {
		list.NextCursor = p.items[len(p.items)-1].record.Route.Handle
	}
	render := func(n int) []byte {
		for i, e := range p.items {
			list.Items[i] = e.render(n)
		}
		doc, _ := jsonl.Marshal(list) // valid records
		return doc
	}
	// Items in a costly script may need more than their shares, and add has let them in.
	p.call.Room = max(p.roomFor(len(p.items)), min(p.used+roomAroundItems, p.mostRoom()))
	if p.wholeTokens+roomAroundItems <= p.call.Room {
		return render(math.MaxInt32), nil
	}
	doc, _ := mcpserver.Longest(p.call.Room, leastExcerpt, render)
	return doc, nil
}
