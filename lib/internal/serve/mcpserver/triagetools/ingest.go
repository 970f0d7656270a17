package triagetools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// The codes of judge_ingest. Those of the other tools are package inbox's.
const (
	notConfigured    = "not_configured"
	sourceNotAllowed = "source_not_allowed"
	modelFailed      = "model_failed"
)

func (s Stages) ingest(ctx context.Context, call *mcpserver.Call) ([]byte, error) {
	messages, err := s.read(call.Args)
	if err != nil {
		return nil, err
	}
	if len(messages) == 0 {
		return echo(call, noMessage(call.Args)), nil
	}
	judge, router, err := s.Open()
	if err != nil {
		return nil, cannotOpen(err)
	}
	var routed []triage.Record
	for _, m := range messages {
		m.Cursor = "" // only the reader of a feed may move its position
		r, err := judge.Classify(ctx, m)
		if err == nil {
			r, err = router.Route(ctx, r)
		}
		if err != nil {
			return nil, coded(err)
		}
		routed = append(routed, r)
	}
	if i := slices.IndexFunc(routed, func(r triage.Record) bool { return r.Verdict.Fallback != "" }); i >= 0 {
		return nil, fellBack(call, routed[i])
	}
	return showTogether(call, routed), nil
}

func (s Stages) read(args []byte) ([]triage.Message, error) {
	tools, err := s.Layouts()
	if err != nil {
		return nil, cannotOpen(err)
	}
	messages, _, err := record.Layout{Zone: s.Zone, Tools: tools}.AppendMessages(nil, args)
	if layout, ok := errors.AsType[*record.LayoutError](err); ok {
		// Its own remedy names flags, and an agent has none.
		return nil, invalidArguments(layout.Cause + "; give source, item_id and text as strings")
	}
	if err != nil {
		return nil, invalidArguments(err.Error())
	}
	return messages, nil
}

func cannotOpen(err error) error {
	if store.IsFault(err) {
		return err
	}
	err = fmt.Errorf("%w (the message was not stored; send it again once the user has mended that)", err)
	return mcpserver.Fail(notConfigured, err)
}

// noMessage is the result for a receipt or the like, which is not stored.
func noMessage(args []byte) triage.Record {
	return triage.Record{
		Message: triage.Message{Source: cmp.Or(gjson.GetBytes(args, "source").Str, triage.DefaultSource)},
		Verdict: triage.Verdict{Category: triage.Noise, Reason: "It holds no message.", Backend: "layout"},
		Route:   triage.Route{Decision: triage.Dismiss, Why: triage.WhyNoAction, Status: triage.Dismissed},
	}
}

// showTogether shows the record that the user most needs to hear of, with any others inside it.
func showTogether(call *mcpserver.Call, records []triage.Record) []byte {
	rank := func(r triage.Record) int {
		decisions := []triage.Decision{triage.Notify, triage.Register, triage.Review, triage.Dismiss}
		if r.Route.Repeat {
			return len(decisions)
		}
		return slices.Index(decisions, r.Route.Decision)
	}
	slices.SortStableFunc(records, func(a, b triage.Record) int { return rank(a) - rank(b) })
	if len(records) == 1 {
		return echo(call, records[0])
	}
	// The first keeps half of the room, and the server cuts the list of others to the rest.
	first := echo(&mcpserver.Call{Room: call.Room / 2, InBatch: call.InBatch}, records[0])
	withOthers := func(show func(triage.Record) []byte) []byte {
		var others [][]byte
		for _, r := range records[1:] {
			others = append(others, show(r))
		}
		return jsonl.AppendWith(nil, first, "others", fmt.Appendf(nil, "[%s]", bytes.Join(others, []byte(","))))
	}
	doc := withOthers(func(r triage.Record) []byte { return echo(call, r) })
	if mcpserver.Fits(doc, call.Room) {
		return doc
	}
	return jsonl.AppendWith(nil, withOthers(row), "others_total", []byte(strconv.Itoa(len(records)-1)))
}

// fellBack reports a model's failure together with what became of the message.
func fellBack(call *mcpserver.Call, r triage.Record) error {
	cause := fmt.Errorf("%s (the embedded classifier stood in, marked unsure; "+
		"the message is stored and routed, see record)", r.Verdict.Fallback)
	const roomForCause = 60
	rest := &mcpserver.Call{Room: call.Room - roomForCause, InBatch: call.InBatch}
	detail, _ := jsonl.Marshal(struct { // a string and a valid record
		Error  string          `json:"error"`
		Record json.RawMessage `json:"record"`
	}{Error: cause.Error(), Record: echo(rest, r)})
	return &mcpserver.Failure{Code: modelFailed, Err: cause, Detail: detail}
}
