package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// maxBatch leaves each row enough of the room to say what became of its call.
const maxBatch = 50

// A Batch is an argument that lists calls. The other arguments are shared by them all.
// Each call succeeds or fails by itself, and has one row of the result.
type Batch struct {
	Key string
	// Each is the argument that an element stands for. If it is empty, an element is an
	// object of arguments.
	Each string
	// Single lists the arguments that belong to one call, and so cannot be shared.
	Single []string
	// Jobs is how many calls run at once. The default is one, in order.
	Jobs int
	// Start, if set, returns the Func for the calls of one batch.
	Start func() Func
}

// BatchOf returns the schema of a Batch's argument.
func BatchOf(key string, element *Schema, description string) Property {
	description = fmt.Sprintf("Up to %d, %s", maxBatch, description)
	return Property{Name: key, Schema: &Schema{Type: "array", Items: element, Description: description}}
}

// take removes the batch from a call's arguments, and returns its elements. It returns
// nil if the arguments are those of one call, beside which a model may write an empty list.
func (b *Batch) take(call *Call) ([]gjson.Result, error) {
	if b == nil {
		return nil, nil
	}
	list := gjson.GetBytes(call.Args, b.Key)
	count := list.Get("#").Int()
	// A message may have a field of its own with this name.
	isOwnField := b.Each == "" && count > 0 && !list.Get("0").IsObject()
	if !list.IsArray() || isOwnField {
		return nil, nil
	}
	call.Args = jsonl.Without(call.Args, b.Key)
	single := slices.IndexFunc(b.Single, func(key string) bool { return gjson.GetBytes(call.Args, key).String() != "" })
	switch {
	case single >= 0 && count == 0:
		return nil, nil
	case single >= 0:
		return nil, fmt.Errorf("give %s or %s, not both", b.Single[single], b.Key)
	case count > maxBatch:
		return nil, fmt.Errorf("%s: has %d, so nothing was done; send at most %d in a call", b.Key, count, maxBatch)
	}
	return append([]gjson.Result{}, list.Array()...), nil
}

// arguments lays an element over the shared arguments.
func (b *Batch) arguments(shared []byte, element gjson.Result, schema *Schema) ([]byte, error) {
	if b.Each != "" {
		return jsonl.AppendWith(nil, shared, b.Each, []byte(element.Raw)), nil
	}
	own, err := readArguments([]byte(element.Raw), schema)
	if err != nil {
		return nil, err
	}
	given := gjson.ParseBytes(own).Map()
	args := jsonl.AppendOpen(nil, shared, func(key string) bool { return given[key].Exists() })
	for key, value := range jsonl.Fields(string(own)) {
		args = append(jsonl.AppendKey(args, key), value...)
	}
	return append(args, '}'), nil
}

type batchResult struct {
	Results []json.RawMessage `json:"results"`
	Failed  int64             `json:"failed"`
}

const batchSchema = `{"type":"object","title":"Batch","required":["results","failed"],"properties":{` +
	`"results":{"type":"array","items":{"type":"object"}},"failed":{"type":"integer"}}}`

func (h *handler) answerBatch(ctx context.Context, call *Call, elements []gjson.Result) (doc []byte, failed bool) {
	const roomAroundRows = 30 + maxBatch // the two keys, and a comma for each row
	share := (call.Room - roomAroundRows) / max(len(elements), 1)
	do := h.Call
	if h.Batch.Start != nil {
		do = h.Batch.Start()
	}
	answer := func(element gjson.Result) (doc []byte, failed bool) {
		args, err := h.Batch.arguments(call.Args, element, h.input)
		row := &Call{Args: args, Room: share, InBatch: true}
		if err != nil {
			return row.fit(nil, Fail(InvalidArguments, err))
		}
		if ctx.Err() != nil {
			return row.fit(nil, Fail(Cancelled, errors.New("the batch was cancelled before this call")))
		}
		return h.run(ctx, do, row)
	}

	rows := make([]json.RawMessage, len(elements))
	var failures atomic.Int64
	var jobs errgroup.Group
	jobs.SetLimit(max(h.Batch.Jobs, 1))
	for i, element := range elements {
		jobs.Go(func() error {
			row, failed := answer(element)
			rows[i] = row
			if failed {
				failures.Add(1)
			}
			return nil
		})
	}
	_ = jobs.Wait() // a failure is a row
	return call.fit(jsonl.Marshal(batchResult{Results: rows, Failed: failures.Load()}))
}
