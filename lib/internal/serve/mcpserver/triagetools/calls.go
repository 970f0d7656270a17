package triagetools

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

func invalidArguments(cause string) error {
	return mcpserver.Fail(mcpserver.InvalidArguments, errors.New(cause))
}

// itemArgs name an item.
type itemArgs struct {
	ItemID string `json:"item_id"`
	Source string `json:"source"`
}

func (a itemArgs) call(do func(inbox.Ref) (triage.Record, error)) (triage.Record, error) {
	if a.ItemID == "" {
		return triage.Record{}, invalidArguments("item_id: is required; give an id or a handle, as judge_pending lists them")
	}
	r, err := do(inbox.Ref{Item: a.ItemID, Source: a.Source})
	return r, coded(err)
}

func (a itemArgs) apply(do func(inbox.Ref) (triage.Record, error)) ([]byte, error) {
	return result(a.call(do))
}

func onItem(do func(inbox.Ref) (triage.Record, error)) mcpserver.Func {
	return func(_ context.Context, args []byte) ([]byte, error) {
		a, err := mcpserver.Decode[itemArgs](args)
		if err != nil {
			return nil, err
		}
		return a.apply(do)
	}
}

func (s Stages) correct(ctx context.Context, args []byte) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		ItemID   string `json:"item_id"`
		Source   string `json:"source"`
		Category string `json:"category"`
		Scope    string `json:"scope"`
	}](args)
	if err != nil {
		return nil, err
	}
	scope := lesson.Scope(a.Scope)
	if !slices.Contains([]lesson.Scope{lesson.Alike, lesson.Sender, lesson.Domain, lesson.List}, scope) {
		return nil, invalidArguments("scope: give sender, domain or list, or leave it out")
	}
	named := itemArgs{ItemID: a.ItemID, Source: a.Source}
	return named.apply(func(ref inbox.Ref) (triage.Record, error) { return s.Correct(ctx, ref, a.Category, scope) })
}

func (s Stages) health(context.Context, []byte) ([]byte, error) {
	h, err := s.Health()
	if err != nil {
		return nil, err
	}
	if _, _, err := s.Open(); err != nil {
		h.OK = false
		h.Problems = append(h.Problems, "judge_ingest cannot work: "+err.Error())
	}
	return jsonl.Marshal(h)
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

// result shows a record, unless there is an error in its place.
func result(r triage.Record, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return show(r), nil
}

// maxRecord is the greatest mcpserver.Weight of a record that is shown whole.
const maxRecord = 2 << 20

// show returns a record as the commands print it. Of a huge one it gives only the
// start of each known field, or one long mail could make the list unreadable.
func show(r triage.Record) []byte {
	if mcpserver.Weight(r.Raw) > maxRecord {
		r.Message = record.Shorten(r.Message)
		r.Verdict.Reason = fmt.Sprintf("%.*s", triage.MaxReason, r.Verdict.Reason)
	}
	return record.Append(nil, &r)
}
