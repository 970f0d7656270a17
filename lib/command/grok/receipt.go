package grok

import (
	"encoding/json"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/grokbot"
	"github.com/judge/judge/lib/question"
)

func pendingCommand() shell.Command {
	return shell.Command{
		Name: "pending", Summary: "show the task that blocks the Grok Bot, if any",
		Help: "Prints the task's receipt, or null. It contacts nothing.\n\nExample:\n  judge-grok pending",
		Run: withBot(func(s *shell.Session, bot *grokbot.Bot) error {
			receipt, err := bot.Pending()
			switch {
			case err != nil:
				return err
			case receipt == nil && s.Text:
				return s.Line([]byte("nothing is pending"))
			default:
				return show(s, receipt)
			}
		}),
	}
}

func reconcileCommand() shell.Command {
	return shell.Command{
		Name: "reconcile", Summary: "unblock the Bot if the pending task has its reply",
		Help: `Sends nothing, and waits for at most timeout_seconds. Given the request again,
it prints the late answers.

Examples:
  judge-grok reconcile
  judge-grok reconcile --input request.json`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "input", Usage: "the `FILE` with the request that is pending", TakesFile: true},
		},
		Run: withBot(reconcile),
	}
}

func abandonCommand() shell.Command {
	return shell.Command{
		Name: "abandon", Summary: "give up the pending task, and unblock the Bot",
		Help: "For a task that the Bot will never answer. A reply that comes after all is ignored.\n\n" +
			"Example:\n  judge-grok abandon",
		Run: withBot(func(s *shell.Session, bot *grokbot.Bot) error {
			receipt, err := bot.Abandon(s.Ctx)
			if err != nil {
				return err
			}
			var result cleared
			if receipt != nil {
				result.Abandoned = receipt.TaskID
			}
			return show(s, result)
		}),
	}
}

// cleared is the result of reconcile and abandon.
type cleared struct {
	Pending     bool             `json:"pending"` // always false
	Abandoned   string           `json:"abandoned_task_id,omitempty"`
	Completed   string           `json:"completed_task_id,omitempty"`
	BatchResult string           `json:"batch_result,omitempty"`
	Answers     question.Answers `json:"answers,omitempty"`
	Semantics   string           `json:"probability_semantics,omitempty"`
	// LateReply is the Bot's own JSON, when there is no request to check it against.
	LateReply json.RawMessage `json:"late_reply,omitempty"`
}

func withBot(run func(*shell.Session, *grokbot.Bot) error) func(*shell.Session) error {
	return func(s *shell.Session) error {
		bot, err := modelclient.OpenBot()
		if err != nil {
			return fail(s, &questions.Error{Code: questions.NotConfigured, Err: err})
		}
		defer bot.Close()
		if err := run(s, bot); err != nil {
			return fail(s, err)
		}
		return nil
	}
}

func reconcile(s *shell.Session, bot *grokbot.Bot) (err error) {
	var set *question.Set
	var prompt *model.Request
	if s.Flags.IsSet("input") {
		set, prompt, err = readRequest(s.Flags.String("input"))
		if err != nil {
			return err
		}
	}
	receipt, reply, err := bot.Reconcile(s.Ctx, prompt)
	switch {
	case err != nil && receipt != nil:
		return questions.Explain(err, receipt.TaskID)
	case err != nil:
		return err
	case receipt == nil:
		return show(s, cleared{})
	}
	result := cleared{Completed: receipt.TaskID}
	if set == nil {
		result.BatchResult = "unprocessed: the reply came late, and was not checked against its questions"
		if json.Valid([]byte(reply)) {
			result.LateReply = json.RawMessage(reply)
		}
		return show(s, result)
	}
	if result.Answers, err = set.Read([]byte(reply)); err != nil {
		result.BatchResult = "unprocessed: " + err.Error()
		s.Fail(err)
	} else {
		result.BatchResult = "answered late"
		result.Semantics = questions.Semantics
	}
	return show(s, result)
}

func readRequest(path string) (*question.Set, *model.Request, error) {
	doc, err := config.ReadJSON(path)
	if err != nil {
		return nil, nil, &questions.Error{Code: questions.InvalidJSON, Err: err}
	}
	request, err := question.ParseRequest(doc)
	if err != nil {
		return nil, nil, err
	}
	prompt, err := request.Questions.Prompt(request.State)
	return request.Questions, &prompt, err
}
