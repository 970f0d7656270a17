// Package scoretools offers judge-score as MCP tools, under the names of the
// Worth Sending server.
package scoretools

import (
	"context"
	"errors"
	"time"

	"github.com/judge/judge/lib/internal/contact"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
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
		}, {
			Name:  "evaluate_message",
			Title: "Score a draft message",
			Description: "Decides send, revise or hold for a draft, from your evidence and your own " +
				"ratings. The arguments are the packet itself. Read get_message_rubric first. Every pass, fail and " +
				`rating must cite evidence ids; where you do not know, say "unknown" or null, and the result lists ` +
				"what is missing. path_to_send is the least that would have to improve. A faulty packet fails as " +
				"invalid_packet, with every fault in issues. Nothing is sent or stored.",
			Input:  string(rubric.PacketSchema()),
			Output: string(rubric.ResultSchema()),
			Hints:  mcpserver.Hints{ReadOnly: true, Idempotent: true},
			Call:   s.evaluate,
		}},
	}
	if e.Policy.HasCaps() {
		g.Instructions += " The policy caps contact: fill in the packet's delivery, and call record_send " +
			"after each real send."
		g.Tools = append(g.Tools, mcpserver.Tool{
			Name:  "record_send",
			Title: "Record a real send",
			Description: "Tells the contact ledger that a message was really sent, so that the policy's " +
				"caps count it. Call it after sending, with the recipient, channel and topic of the packet's " +
				"delivery. Give an id, and a retry counts only once. It sends nothing and keeps no text.",
			Input:  contact.ReportSchema,
			Output: contact.EntrySchema,
			Call:   s.recordSend,
		})
	}
	return g, err
}

func (s scorer) evaluate(_ context.Context, packet []byte) ([]byte, error) {
	result, err := s.Evaluate(packet)
	if invalid, ok := errors.AsType[*rubric.InvalidError](err); ok {
		issues, _ := invalid.MarshalJSON() // strings, and JSON that was just parsed
		return nil, &mcpserver.Failure{Code: "invalid_packet", Err: err, Detail: issues}
	}
	if err != nil {
		return nil, err
	}
	return result.AppendJSON(nil), nil
}

func (s scorer) recordSend(_ context.Context, args []byte) ([]byte, error) {
	send, err := contact.ParseSend(args, s.Now(), s.zone)
	if err != nil {
		return nil, mcpserver.Fail(mcpserver.InvalidArguments, err)
	}
	entries, err := contact.Record(s.Store, send)
	if err != nil {
		return nil, err
	}
	return jsonl.Marshal(entries[0])
}
