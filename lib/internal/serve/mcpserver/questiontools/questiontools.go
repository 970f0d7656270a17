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

const evaluateHelp = `Asks a language model up to 256 typed questions about one state. ` +
	`A "choice" picks a label, a "score" is a level counted from 0, and a "noul" is the chance of yes. ` +
	`Example: {"state":"Refund me or I cancel.","questions":{` +
	`"topic":{"type":"choice","instructions":"What is it about?",` +
	`"criteria":{"billing":"Charges or refunds","other":null}},` +
	`"urgency":{"type":"score","instructions":"How urgent?","criteria":["Low","Medium","High"]},` +
	`"leaving":{"type":"noul","instructions":"Is the customer about to leave?"}}}. ` +
	`Each call is paid for and may take minutes. ` +
	`On not_configured, pending_task or budget_spent, tell the user instead of retrying.`

const statusHelp = "Says whether a model is set up for judge_evaluate, where the state would go, and what to mend."

const promptText = "Give the tickets to `judge_evaluate` as its states, with three questions: a choice of topic " +
	"(billing, bug, other), a score for urgency (whenever, this week, today), and a noul for " +
	`"Is the customer about to leave?". List the tickets whose noul is over 0.8. ` +
	"If a call fails, show me the error instead of retrying."

// New returns the group.
func New(service *questions.Service) mcpserver.Group {
	return mcpserver.Group{
		Instructions: instructions,
		Tools: []mcpserver.Tool{
			evaluateTool(service, "judge_evaluate", evaluateHelp, grokbot.Name),
			evaluateTool(service, "jev_evaluate", "The same as judge_evaluate.", "jev-latest"),
			statusTool(service, "judge_status", statusHelp),
			statusTool(service, "jev_status", "The same as judge_status."),
		},
		Prompts: []mcpserver.Prompt{{
			Name: "questions", Title: "Ask typed questions about tickets", Text: promptText,
			Argument: "tickets", Help: "The tickets, or where they are",
		}},
	}
}

// statesAtOnce is how many states of a batch wait for the model, whose client has its own limit.
const statesAtOnce = 8

func evaluateTool(service *questions.Service, name, description, defaultModel string) mcpserver.Tool {
	return mcpserver.Tool{
		Name:        name,
		Title:       "Ask typed questions",
		Description: description,
		Input:       requestSchema(),
		Output:      responseSchema,
		Hints:       mcpserver.Hints{ReadOnly: true, OpenWorld: true},
		Batch:       &mcpserver.Batch{Key: statesKey, Each: "state", Single: []string{"state"}, Jobs: statesAtOnce},
		Call: func(ctx context.Context, call *mcpserver.Call) ([]byte, error) {
			if err := checkRoom(call); err != nil {
				return nil, err
			}
			response, err := service.EvaluateAs(ctx, call.Args, defaultModel)
			if err != nil {
				failure := questions.FailureOf(err)
				detail, _ := jsonl.Marshal(failure) // plain strings
				return nil, &mcpserver.Failure{Code: string(failure.Code), Err: err, Detail: detail}
			}
			return show(call, response)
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
		Call:        func(context.Context, *mcpserver.Call) ([]byte, error) { return jsonl.Marshal(service.Status()) },
	}
}
