package triagetools

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/triage"
)

// defaultLimit is how many items a tool lists unless it is told.
const defaultLimit = 20

// A page is the result of a tool that lists items.
type page struct {
	Items []json.RawMessage `json:"items"`
	Total int               `json:"total"`

	weight int
}

var errFull = errors.New("the result is full")

// add adds a record while it is sure to fit, with room to spare for the rest.
func (p *page) add(r triage.Record) error {
	if p.weight > mcpserver.MaxResult-2*maxRecord {
		return errFull
	}
	shown := show(r)
	p.Items = append(p.Items, shown)
	p.weight += mcpserver.Weight(shown)
	return nil
}

// finish returns the page, unless filling it failed. total counts the unlisted too.
func (p *page) finish(total int, err error) ([]byte, error) {
	if err != nil && !errors.Is(err, errFull) {
		return nil, err
	}
	p.Total = max(total, len(p.Items))
	p.Items = append([]json.RawMessage{}, p.Items...) // an empty list, and never null
	return jsonl.Marshal(p)
}

func readLimit(given *int) (int, error) {
	switch {
	case given == nil:
		return defaultLimit, nil
	case *given < 0:
		return 0, invalidArguments("limit: give 0 or more")
	}
	return *given, nil
}

func (s Stages) pending(_ context.Context, args []byte) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		Limit  *int   `json:"limit"`
		Source string `json:"source"`
	}](args)
	if err != nil {
		return nil, err
	}
	limit, err := readLimit(a.Limit)
	if err != nil {
		return nil, err
	}
	total, err := s.Inbox.Total(a.Source)
	if err != nil {
		return nil, err
	}
	var p page
	return p.finish(total, s.Inbox.Pending(inbox.Filter{Source: a.Source, Limit: limit}, p.add))
}

func (s Stages) list(_ context.Context, args []byte) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		Limit    *int   `json:"limit"`
		Source   string `json:"source"`
		Status   string `json:"status"`
		Category string `json:"category"`
		Sender   string `json:"sender"`
		Since    string `json:"since"`
		Words    string `json:"words"`
	}](args)
	if err != nil {
		return nil, err
	}
	query := inbox.Query{Source: a.Source, Status: a.Status, Category: a.Category, Sender: a.Sender, Since: a.Since, Words: a.Words}
	filter, err := s.Inbox.Filter(query, s.Zone)
	if err != nil {
		return nil, invalidArguments(err.Error())
	}
	if filter.Limit, err = readLimit(a.Limit); err != nil {
		return nil, err
	}
	var p page
	return p.finish(0, s.Inbox.List(filter, p.add))
}

func (s Stages) waiting(_ context.Context, args []byte) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		Limit     *int   `json:"limit"`
		Source    string `json:"source"`
		OlderThan string `json:"older_than"`
	}](args)
	if err != nil {
		return nil, err
	}
	limit, err := readLimit(a.Limit)
	if err != nil {
		return nil, err
	}
	age := matter.UsualWait
	if a.OlderThan != "" {
		if age, err = clock.ParseSpan(a.OlderThan); err != nil {
			return nil, invalidArguments("older_than: " + err.Error())
		}
	}
	questions, err := s.Inbox.Waiting(a.Source, age)
	var p page
	for i := 0; err == nil && i < len(questions) && (limit == 0 || i < limit); i++ {
		err = p.add(questions[i])
	}
	return p.finish(len(questions), err)
}
