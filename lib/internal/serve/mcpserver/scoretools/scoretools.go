// Package scoretools offers judge-score as MCP tools, under the names of the
// Worth Sending server.
package scoretools

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/rubric"
)

const instructions = "Scoring decides whether a product-adoption message is worth sending. Read " +
	"get_message_rubric, gather evidence, make your own judgments, and give them to evaluate_message. " +
	`It checks no fact and sends nothing: "send" is a recommendation, not permission. After "revise" ` +
	`or "hold", improve the message or the evidence, never just the ratings.`

type scorer struct {
	contact.Evaluator
	zone *time.Location
}

// New returns the group. zone is that of a send's time if it has no offset.
func New(e contact.Evaluator, zone *time.Location) (mcpserver.Group, error) {
	s := scorer{Evaluator: e, zone: zone}
	anchors, err := jsonl.Marshal(e.Policy.Rubric())
	g := mcpserver.Group{
		Instructions: instructions,
		Resources: []mcpserver.Resource{{
			URI: "worth-sending://rubric/v" + rubric.Version, Name: "message-value-rubric",
			JSON:        anchors,
			Description: "The checks, rating anchors and thresholds that evaluate_message applies.",
		}},
		Tools: []mcpserver.Tool{{
			Name:  "get_message_rubric",
			Title: "Read the message rubric",
			Description: "Returns what to know before calling evaluate_message: the context that is needed, " +
				"the five checks and what settles each, what every rating from 0 to 4 means, and the weights and " +
				"thresholds in force.",
			Input:  mcpserver.NoArguments,
			Output: mcpserver.SchemaOf[contact.Rubric](),
			Hints:  mcpserver.Hints{ReadOnly: true, Idempotent: true},
			Call:   func(context.Context, []byte) ([]byte, error) { return anchors, nil },
		}},
	}
	if !e.Policy.CanReserve() {
		g.Tools = append(g.Tools, s.evaluateTool())
		return g, err
	}
	g.Instructions += " The policy limits contact: fill in the packet's id and delivery, and set reserve when " +
		"you mean to send. Then call record_send, or release_send if you do not send after all."
	g.Tools = append(g.Tools, s.reservingEvaluateTool())
	g.Tools = append(g.Tools, s.ledgerTools()...)
	return g, err
}

func (s scorer) evaluateTool() mcpserver.Tool {
	return mcpserver.Tool{
		Name:  "evaluate_message",
		Title: "Score a draft message",
		Description: "Decides send, revise or hold for a draft, from your evidence and your own " +
			"ratings. The arguments are the packet itself. Read get_message_rubric first. Every pass, fail and " +
			`rating must cite evidence ids; where you do not know, say "unknown" or null, and the result lists ` +
			"what is missing. path_to_send is the least that would have to improve. A faulty packet fails as " +
			"invalid_packet, with every fault in issues. Nothing is sent.",
		Input:  string(rubric.PacketSchema()),
		Output: string(rubric.ResultSchema()),
		Hints:  mcpserver.Hints{ReadOnly: true, Idempotent: true},
		Call:   s.evaluate,
	}
}

// reservingEvaluateTool is not a tool of its own, which would list the packet's long schema twice.
func (s scorer) reservingEvaluateTool() mcpserver.Tool {
	tool := s.evaluateTool()
	input := mcpserver.ParseSchema(tool.Input)
	input.Properties[reserveKey] = &mcpserver.Schema{
		Type:        "boolean",
		Description: "If the decision is send, take its slot under the caps, so that no other call can.",
	}
	input.PropertyOrder = append(input.PropertyOrder, reserveKey)
	tool.Input = mcpserver.SchemaText(input)
	tool.Hints = mcpserver.Hints{}
	return tool
}

// reserveKey is the one argument of evaluate_message that is not the packet's.
const reserveKey = "reserve"

// cutReserve returns the packet in the arguments, and whether to reserve.
func (s scorer) cutReserve(args []byte) (packet []byte, reserve bool, err error) {
	given := gjson.GetBytes(args, reserveKey)
	if !given.Exists() {
		return args, false, nil
	}
	if given.Type != gjson.Null {
		reserve, err = strconv.ParseBool(given.String())
	}
	if err != nil {
		return nil, false, errors.New("reserve: must be true or false")
	}
	if reserve && !s.Policy.CanReserve() {
		return nil, false, errors.New("reserve: the policy has no caps, so there is no slot to take; leave it out")
	}
	packet = jsonl.AppendOpen(nil, args, func(key string) bool { return key == reserveKey })
	return append(packet, '}'), reserve, nil
}

func (s scorer) evaluate(ctx context.Context, args []byte) ([]byte, error) {
	raw, reserve, err := s.cutReserve(args)
	if err != nil {
		return nil, mcpserver.Fail(mcpserver.InvalidArguments, err)
	}
	packet, err := rubric.Parse(raw, s.Now())
	if invalid, ok := errors.AsType[*rubric.InvalidError](err); ok {
		issues, _ := invalid.MarshalJSON() // strings, and JSON that was just parsed
		return nil, &mcpserver.Failure{Code: "invalid_packet", Err: err, Detail: issues}
	}
	batch := s.Batch(reserve)
	scored, err := batch.Score([]*rubric.Packet{packet})
	if err != nil {
		return nil, err
	}
	result := scored[0].AppendJSON(nil)
	if ctx.Err() != nil || mcpserver.Weight(result) > mcpserver.MaxResult {
		return result, errors.Join(ctx.Err(), batch.Undo(scored)) // the agent will not see this result
	}
	return result, nil
}
