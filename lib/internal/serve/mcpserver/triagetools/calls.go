package triagetools

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

func invalidArguments(cause string) error {
	return mcpserver.Fail(mcpserver.InvalidArguments, errors.New(cause))
}

// ItemArgs name an item. The type is exported so that it can be filled in where it is embedded.
type ItemArgs struct {
	ItemID string `json:"item_id"`
	Source string `json:"source"`
}

type itemFunc func(inbox.Ref) (triage.Record, error)

func (a ItemArgs) call(do itemFunc) (triage.Record, error) {
	if a.ItemID == "" {
		return triage.Record{}, invalidArguments("item_id: is required; give an id or a handle, as judge_pending lists them")
	}
	r, err := do(inbox.Ref{Item: a.ItemID, Source: a.Source})
	return r, coded(err)
}

func (a ItemArgs) apply(call *mcpserver.Call, do itemFunc) ([]byte, error) {
	r, err := a.call(do)
	if err != nil {
		return nil, err
	}
	return echo(call, r), nil
}

func onItem(do itemFunc) mcpserver.Func {
	return func(_ context.Context, call *mcpserver.Call) ([]byte, error) {
		a, err := mcpserver.Decode[ItemArgs](call.Args)
		if err != nil {
			return nil, err
		}
		return a.apply(call, do)
	}
}

func (s Stages) get(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		ItemArgs
		Offset int `json:"offset"`
	}](call.Args)
	if err != nil {
		return nil, err
	}
	r, err := a.call(s.Inbox.Get)
	if err != nil {
		return nil, err
	}
	length := utf8.RuneCountInString(r.Text)
	if a.Offset < 0 || a.Offset > length {
		return nil, invalidArguments(fmt.Sprintf("offset: give 0 to %d, the length of the text", length))
	}
	return showFrom(r, a.Offset, call.Room), nil
}

func (s Stages) explain(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	a, err := mcpserver.Decode[ItemArgs](call.Args)
	if err != nil {
		return nil, err
	}
	r, err := a.call(s.Inbox.Get)
	if err != nil {
		return nil, err
	}
	return jsonl.Marshal(wording.For(s.Inbox.Preset, s.Zone).Explanation(&r))
}

func (s Stages) snooze(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		ItemArgs
		Until string `json:"until"`
	}](call.Args)
	if err != nil {
		return nil, err
	}
	until, err := clock.ParseFuture(a.Until, s.Inbox.Now().In(s.Zone))
	if err != nil {
		return nil, invalidArguments("until: " + err.Error())
	}
	return a.apply(call, func(ref inbox.Ref) (triage.Record, error) { return s.Inbox.Snooze(ref, until) })
}

func (s Stages) unregister(ctx context.Context, call *mcpserver.Call) ([]byte, error) {
	return onItem(func(ref inbox.Ref) (triage.Record, error) { return s.Unregister(ctx, ref) })(ctx, call)
}

func (s Stages) health(context.Context, *mcpserver.Call) ([]byte, error) {
	h, err := s.checkHealth()
	if err != nil {
		return nil, err
	}
	return jsonl.Marshal(h)
}

func (s Stages) isHealthy() bool {
	h, err := s.checkHealth()
	return err == nil && h.OK
}

func (s Stages) checkHealth() (inbox.Health, error) {
	h, err := s.Health()
	if err != nil {
		return h, err
	}
	if _, _, err := s.Open(); err != nil {
		h.OK = false
		h.Problems = append(h.Problems, "judge_ingest cannot work: "+err.Error())
	}
	return h, nil
}

// coded gives an error its code, if it has one.
func coded(err error) error {
	if known, ok := errors.AsType[*inbox.Error](err); ok {
		return mcpserver.Fail(known.Code, errors.New(known.Cause))
	}
	if errors.Is(err, pipeline.ErrSourceNotAllowed) {
		return mcpserver.Fail(sourceNotAllowed, err)
	}
	return err
}
