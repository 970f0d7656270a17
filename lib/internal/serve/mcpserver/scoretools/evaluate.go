package scoretools

import (
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/rubric"
)

// The arguments of evaluate_message that are not the packet's.
const (
	reserveKey = "reserve"
	batchKey   = "batch"
)

const versionKey = "rubric_version"

func (s scorer) evaluateTool() mcpserver.Tool {
	canReserve := s.Policy.CanReserve()
	return mcpserver.Tool{
		Name:  "evaluate_message",
		Title: "Score a draft message",
		Description: "Decides send, revise or hold for a draft, from your evidence and your own ratings. Read " +
			"get_message_rubric first. Every pass, fail and rating must cite evidence ids; leave out what you do " +
			"not know. Without the context fields, the decision is hold. path_to_send is the least that must " +
			"improve. Nothing is sent.",
		Input:  packetSchema(canReserve),
		Output: string(rubric.ResultSchema()),
		Hints:  mcpserver.Hints{ReadOnly: !canReserve, Idempotent: !canReserve},
		Call: func(ctx context.Context, call *mcpserver.Call) ([]byte, error) {
			return s.newRun().evaluate(ctx, call)
		},
		Batch: &mcpserver.Batch{
			Key: batchKey, Single: []string{"id"},
			Start: func() mcpserver.Func { return s.newRun().evaluate },
		},
	}
}

// packetSchema is the packet's, less what an agent has no use for or reads in the rubric.
func packetSchema(canReserve bool) string {
	packet := mcpserver.ParseSchema(string(rubric.PacketSchema()))
	packet.Required = nil // the version is filled in, and a batch has the messages
	mcpserver.Remove(packet, "result")
	packet.Properties["meta"].Types = []string{"string", "object"}
	for _, field := range packet.Properties {
		field.Description = strings.TrimSuffix(field.Description, " Without it the decision is hold.")
	}
	assessment := packet.Properties["assessment"]
	mcpserver.Remove(assessment, "source", "model")
	for _, group := range []string{"checks", "dimensions"} {
		for _, judgment := range assessment.Properties[group].Properties {
			judgment.Description = ""
		}
	}
	draft := mcpserver.Object(
		mcpserver.Property{Name: "id", Schema: &mcpserver.Schema{Types: []string{"string", "number"}}},
		mcpserver.Property{Name: "message", Schema: &mcpserver.Schema{Type: "string"}},
		mcpserver.Property{Name: "assessment", Schema: &mcpserver.Schema{Type: "object"}},
	)
	const batchHelp = "the best first, each with any of these arguments; the rest are shared."
	mcpserver.Add(packet, mcpserver.BatchOf(batchKey, draft, batchHelp), mcpserver.Full())
	if canReserve {
		mcpserver.Add(packet, mcpserver.Property{Name: reserveKey, Schema: &mcpserver.Schema{
			Type:        "boolean",
			Description: "If the decision is send, take its slot under the caps, so that no other call can.",
		}})
	}
	return mcpserver.SchemaText(packet)
}

// A run is one packet or a batch of them, in which each send counts against those after it.
type run struct {
	scorer
	reserving, advising *contact.Batch
}

func (s scorer) newRun() run {
	return run{scorer: s, reserving: s.Batch(true), advising: s.Batch(false)}
}

func (r run) evaluate(ctx context.Context, call *mcpserver.Call) ([]byte, error) {
	batch, err := r.batchFor(call)
	if err != nil {
		return nil, mcpserver.Fail(mcpserver.InvalidArguments, err)
	}
	packet, err := rubric.Parse(withVersion(call.Args), r.Now())
	if invalid, ok := errors.AsType[*rubric.InvalidError](err); ok {
		issues, _ := invalid.MarshalJSON() // strings, and JSON that was just parsed
		return nil, &mcpserver.Failure{Code: "invalid_packet", Err: err, Detail: issues}
	}
	scored, err := batch.Score([]*rubric.Packet{packet})
	if err != nil {
		return nil, err
	}
	result, fits := show(call, scored[0].Result)
	err = ctx.Err()
	if !fits {
		err = mcpserver.ErrTooLarge
	}
	if err != nil {
		return nil, errors.Join(err, batch.Undo(scored)) // the agent will not see this result
	}
	return result, nil
}

func (r run) batchFor(call *mcpserver.Call) (*contact.Batch, error) {
	reserve, err := call.TakeSwitch(reserveKey)
	if err != nil || !reserve {
		return r.advising, err
	}
	if !r.Policy.CanReserve() {
		return nil, errors.New("reserve: the policy has no caps, so there is no slot to take; leave it out")
	}
	return r.reserving, nil
}

// withVersion fills in the version. An agent has just read this server's rubric, and
// cannot mean another.
func withVersion(packet []byte) []byte {
	if gjson.GetBytes(packet, versionKey).Exists() {
		return packet
	}
	return jsonl.AppendWith(nil, packet, versionKey, jsonl.AppendString(nil, rubric.Version))
}

// show returns a result as judge-score prints it, if that fits. Or else the caller's meta
// goes first, which it has already.
func show(call *mcpserver.Call, result *rubric.Result) (doc []byte, fits bool) {
	doc = result.AppendJSON(nil)
	if call.InBatch {
		const row = `{id,decision,score,summary,reason_codes,next_allowed_at}`
		doc = []byte(gjson.GetBytes(doc, row).Raw)
	}
	if !mcpserver.Fits(doc, call.Room) {
		doc = mcpserver.MarkTruncated(jsonl.Without(doc, "meta"))
	}
	return mcpserver.Shorten(doc, call.Room)
}
