package triagetools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/judge/judge/lib/internal/inbox"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// The codes of judge_ingest. Those of the other tools are package inbox's.
const (
	notConfigured    = "not_configured"
	sourceNotAllowed = "source_not_allowed"
	modelFailed      = "model_failed"
)

func (s Stages) ingest(ctx context.Context, args []byte) ([]byte, error) {
	m, err := record.Layout{Zone: s.Zone}.Message(args)
	if err != nil {
		cause := err.Error()
		if layout, ok := errors.AsType[*record.LayoutError](err); ok {
			cause = layout.Cause // its remedy names flags, and an agent has none
		}
		return nil, invalidArguments(cause + "; give source, item_id and text as strings")
	}
	m.Cursor = "" // only the reader of a feed may move its position
	judge, router, err := s.Open()
	if err != nil && !store.IsFault(err) {
		err = fmt.Errorf("%w (the message was not stored; send it again once the user has mended that)", err)
		return nil, mcpserver.Fail(notConfigured, err)
	}
	if err != nil {
		return nil, err
	}
	r, err := judge.Classify(ctx, m)
	if err == nil {
		r, err = router.Route(ctx, r)
	}
	if err == nil && r.Verdict.Fallback != "" {
		return nil, fellBack(&r)
	}
	return result(r, err)
}

// fellBack reports a model's failure together with what became of the message.
func fellBack(r *triage.Record) error {
	cause := fmt.Errorf("%s (the embedded classifier stood in, marked unsure; "+
		"the message is stored and routed, see record)", r.Verdict.Fallback)
	detail, _ := jsonl.Marshal(struct { // a string and a valid record
		Error  string          `json:"error"`
		Record json.RawMessage `json:"record"`
	}{Error: cause.Error(), Record: show(*r)})
	return &mcpserver.Failure{Code: modelFailed, Err: cause, Detail: detail}
}

func invalidArguments(cause string) error {
	return mcpserver.Fail(mcpserver.InvalidArguments, errors.New(cause))
}

// defaultLimit is how many items judge_pending lists unless it is told.
const defaultLimit = 20

var errFull = errors.New("the result is full")

func (s Stages) pending(_ context.Context, args []byte) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		Limit  *int   `json:"limit"`
		Source string `json:"source"`
	}](args)
	if err != nil {
		return nil, err
	}
	filter := inbox.Filter{Source: a.Source, Limit: defaultLimit}
	if a.Limit != nil {
		filter.Limit = *a.Limit
	}
	if filter.Limit < 0 {
		return nil, invalidArguments("limit: give 0 or more")
	}
	items := []json.RawMessage{}
	weight := 0
	err = s.Inbox.Pending(filter, func(r triage.Record) error {
		items = append(items, show(r))
		weight += mcpserver.Weight(items[len(items)-1])
		// Stop while the next record is sure to fit, with room to spare for the rest.
		if weight > mcpserver.MaxResult-2*maxRecord {
			return errFull
		}
		return nil
	})
	if err != nil && !errors.Is(err, errFull) {
		return nil, err
	}
	total, err := s.Inbox.Total(a.Source)
	if err != nil {
		return nil, err
	}
	return jsonl.Marshal(struct {
		Items []json.RawMessage `json:"items"`
		Total int               `json:"total"`
	}{Items: items, Total: max(total, len(items))}) // another process may have resolved some meanwhile
}

// itemArgs name an item.
type itemArgs struct {
	ItemID string `json:"item_id"`
	Source string `json:"source"`
}

func (a itemArgs) apply(do func(inbox.Ref) (triage.Record, error)) ([]byte, error) {
	if a.ItemID == "" {
		return nil, invalidArguments("item_id: is required; give an id or a handle, as judge_pending lists them")
	}
	return result(do(inbox.Ref{Item: a.ItemID, Source: a.Source}))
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

func (s Stages) correct(_ context.Context, args []byte) ([]byte, error) {
	a, err := mcpserver.Decode[struct {
		ItemID   string `json:"item_id"`
		Source   string `json:"source"`
		Category string `json:"category"`
	}](args)
	if err != nil {
		return nil, err
	}
	named := itemArgs{ItemID: a.ItemID, Source: a.Source}
	return named.apply(func(ref inbox.Ref) (triage.Record, error) { return s.Inbox.Correct(ref, a.Category) })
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

// result shows a record, or gives the error in its place a code.
func result(r triage.Record, err error) ([]byte, error) {
	known, ok := errors.AsType[*inbox.Error](err)
	switch {
	case ok:
		return nil, mcpserver.Fail(known.Code, errors.New(known.Cause))
	case errors.Is(err, pipeline.ErrSourceNotAllowed):
		return nil, mcpserver.Fail(sourceNotAllowed, err)
	case err != nil:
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
