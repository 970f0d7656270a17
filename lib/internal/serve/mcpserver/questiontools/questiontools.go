// Package questiontools offers judge-grok as MCP tools, under the names of Grok
// Judge Bridge.
package questiontools

import (
	"context"

	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/model/grokbot"
)

const instructions = "judge_evaluate puts typed questions to a language model. Ask everything about one " +
	"state in one call. The state is sent to the model that judge_status names, so leave out " +
	"credentials. The probabilities are uncalibrated estimates, and an answer is no permission to act. " +
	"After a failure, read its code before you ask again: the first call may have been paid for."

const evaluateHelp = `Asks a language model up to 256 typed questions about one state, ` +
	`and returns an answer for each id. ` +
	`A "choice" picks one label, a "score" places the state on ordered levels counted from 0, ` +
	`and a "noul" is the chance of yes. ` +
	`Example: {"state":"Refund me or I cancel.","questions":{` +
	`"topic":{"type":"choice","instructions":"What is it about?",` +
	`"criteria":{"billing":"Charges or refunds","other":null}},` +
	`"urgency":{"type":"score","instructions":"How urgent?","criteria":["Low","Medium","High"]},` +
	`"leaving":{"type":"noul","instructions":"Is the customer about to leave?"}}}. ` +
	`All are answered or none. Each call is a new model call and may take minutes. ` +
	`On not_configured, pending_task or budget_spent, tell the user instead of retrying.`

const statusHelp = "Says whether a model is set up for judge_evaluate, where the state would be sent, " +
	"whether an earlier task blocks a Grok Bot, and how to mend any problem. It contacts nothing."

// New returns the group.
func New(service *questions.Service) mcpserver.Group {
	return mcpserver.Group{Instructions: instructions, Tools: []mcpserver.Tool{
		evaluateTool(service, "judge_evaluate", evaluateHelp, grokbot.Name),
		evaluateTool(service, "jev_evaluate", "The same as judge_evaluate, for agents written for Jev.", "jev-latest"),
		statusTool(service, "judge_status", statusHelp),
		statusTool(service, "jev_status", "The same as judge_status, for agents written for Jev."),
	}}
}

func evaluateTool(service *questions.Service, name, description, defaultModel string) mcpserver.Tool {
	return mcpserver.Tool{
		Name:        name,
		Title:       "Ask typed questions",
		Description: description,
		Input:       requestSchemaFor(defaultModel),
		Output:      responseSchema,
		Hints:       mcpserver.Hints{ReadOnly: true, OpenWorld: true},
		Call: func(ctx context.Context, request []byte) ([]byte, error) {
			response, err := service.EvaluateAs(ctx, request, defaultModel)
			if err != nil {
				failure := questions.FailureOf(err)
				detail, _ := jsonl.Marshal(failure) // plain strings
				return nil, &mcpserver.Failure{Code: string(failure.Code), Err: err, Detail: detail}
			}
			return jsonl.Marshal(response)
		},
	}
}

func statusTool(service *questions.Service, name, description string) mcpserver.Tool {
	return mcpserver.Tool{
		Name:        name,
		Title:       "Show the model for questions",
		Description: description,
		Input:       mcpserver.NoArguments,
		Output:      statusSchema,
		Hints:       mcpserver.Hints{ReadOnly: true, Idempotent: true},
		Call:        func(context.Context, []byte) ([]byte, error) { return jsonl.Marshal(service.Status()) },
	}
}
