package triagetools

import (
	"context"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
)

// readQuery reads the arguments of judge_pending and judge_list.
func (s Stages) readQuery(call *mcpserver.Call) (*page, inbox.Filter, error) {
	a, err := mcpserver.Decode[struct {
		Limit    *int   `json:"limit"`
		Cursor   string `json:"cursor"`
		Source   string `json:"source"`
		Status   string `json:"status"`
		Category string `json:"category"`
		Sender   string `json:"sender"`
		Since    string `json:"since"`
		Words    string `json:"words"`
	}](call.Args)
	if err != nil {
		return nil, inbox.Filter{}, err
	}
	filter, err := s.Inbox.Filter(inbox.Query{
		Source: a.Source, Status: a.Status, Category: a.Category, Sender: a.Sender, Since: a.Since, Words: a.Words,
	}, s.Zone)
	if err != nil {
		return nil, filter, invalidArguments(err.Error())
	}
	p, err := newPage(call, a.Limit)
	if err != nil {
		return nil, filter, err
	}
	filter.Limit = p.toRead()
	filter.After = a.Cursor
	return p, filter, nil
}

func (s Stages) pending(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	p, filter, err := s.readQuery(call)
	if err != nil {
		return nil, err
	}
	total, err := s.Inbox.Count(filter)
	if err != nil {
		return nil, err
	}
	return p.finish(&total, s.Inbox.Pending(filter, p.add))
}

func (s Stages) list(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	p, filter, err := s.readQuery(call)
	if err != nil {
		return nil, err
	}
	return p.finish(nil, s.Inbox.List(filter, p.add))
}

func (s Stages) waiting(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		Limit     *int   `json:"limit"`
		Cursor    string `json:"cursor"`
		Source    string `json:"source"`
		OlderThan string `json:"older_than"`
	}](call.Args)
	if err != nil {
		return nil, err
	}
	p, err := newPage(call, a.Limit)
	if err != nil {
		return nil, err
	}
	age := matter.UsualWait
	if a.OlderThan != "" {
		age, err = clock.ParseSpan(a.OlderThan)
	}
	if err != nil {
		return nil, invalidArguments("older_than: " + err.Error())
	}
	questions, err := s.Inbox.Waiting(a.Source, age)
	if err != nil {
		return nil, err
	}
	total := len(questions)
	questions, err = s.Inbox.Following(questions, a.Cursor)
	for i := 0; err == nil && i < len(questions); i++ {
		err = p.add(questions[i])
	}
	return p.finish(&total, err)
}
