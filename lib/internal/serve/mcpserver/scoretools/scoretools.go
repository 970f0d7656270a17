// Package scoretools offers judge-score as MCP tools, under the names of the
// Worth Sending server.
package scoretools

import (
	"context"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/rubric"
)

const instructions = "Scoring decides whether a product-adoption message is worth sending. Read " +
	"get_message_rubric, gather evidence, make your own judgments, and give them to evaluate_message. " +
	`It checks no fact and sends nothing: "send" is a recommendation, not permission. After "revise" ` +
	`or "hold", improve the message or the evidence, never just the ratings.`

const promptText = "Before you send this draft, read `get_message_rubric`. Collect dated evidence about this " +
	"recipient, rate the draft against the anchors, and call `evaluate_message`. Where you have no evidence, say " +
	"unknown. On revise, change the draft as `path_to_send` suggests and score it again. On hold, tell me what is " +
	"missing. On send, ask me first."

type scorer struct {
	contact.Evaluator
	zone    *time.Location
	anchors []byte
}

// New returns the group. zone is that of a send's time if it has no offset.
func New(e contact.Evaluator, zone *time.Location) (mcpserver.Group, error) {
	anchors, err := jsonl.Marshal(e.Policy.Rubric())
	s := scorer{Evaluator: e, zone: zone, anchors: anchors}
	g := mcpserver.Group{
		Instructions: instructions,
		Resources: []mcpserver.Resource{{
			URI: "worth-sending://rubric/v" + rubric.Version, Name: "message-value-rubric",
			JSON:        anchors,
			Description: "The checks, rating anchors and thresholds that evaluate_message applies.",
		}},
		Prompts: []mcpserver.Prompt{{
			Name: "score", Title: "Is this draft worth sending?", Text: promptText,
			Argument: "draft", Help: "The draft, and whom it is for",
		}},
		Tools:    []mcpserver.Tool{s.rubricTool(), s.evaluateTool()},
		Withheld: map[string]string{},
	}
	if !e.Policy.CanReserve() {
		for _, tool := range s.ledgerTools() {
			g.Withheld[tool.Name] = "it is offered only if the user starts the server with a --policy that has caps or a holdout"
		}
		return g, err
	}
	g.Instructions += " The policy limits contact: fill in the packet's id and delivery, and set reserve when " +
		"you mean to send. Then call record_send, or release_send if you do not send after all."
	g.Tools = append(g.Tools, s.ledgerTools()...)
	return g, err
}

const templateKey = "template"

func (s scorer) rubricTool() mcpserver.Tool {
	template := &mcpserver.Schema{Type: "boolean", Description: "Add a packet to fill in, dated now."}
	return mcpserver.Tool{
		Name:        "get_message_rubric",
		Title:       "Read the message rubric",
		Description: "Returns the checks, rating anchors and thresholds of evaluate_message.",
		Input:       mcpserver.SchemaText(mcpserver.Object(mcpserver.Property{Name: templateKey, Schema: template})),
		Output:      mcpserver.SchemaOf[contact.Rubric](),
		Hints:       mcpserver.Hints{ReadOnly: true, Idempotent: true},
		Call:        s.rubric,
	}
}

func (s scorer) rubric(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	withTemplate, err := call.TakeSwitch(templateKey)
	if err != nil {
		return nil, mcpserver.Fail(mcpserver.InvalidArguments, err)
	}
	if !withTemplate {
		return s.anchors, nil
	}
	return jsonl.AppendWith(nil, s.anchors, templateKey, rubric.Template(s.Now().In(s.zone))), nil
}
