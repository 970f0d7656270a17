package grok

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/question"
)

const askID = "ask"

// askingFlags say what is asked about each record, and what the model sees of it.
func askingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "questions", Usage: "ask the questions in `FILE` about each record", TakesFile: true},
		&cli.StringSliceFlag{
			Name:  "ask",
			Usage: "ask this yes/no `QUESTION` about each record; the answers are called ask, ask_2 and so on",
		},
		&cli.StringFlag{Name: "state-path", Usage: "send only this gjson `PATH` of each record"},
		&cli.StringSliceFlag{Name: "exclude", Usage: "never send this `FIELD`, such as email or user.phone"},
		shell.Switch("explain", "have the model give a reason for each answer"),
	}
}

// An asking is the questions that the filter or eval puts about each record.
type asking struct {
	questions *question.Set
	// asked has the text of each --ask, by its id.
	asked map[string]string
	view  *view
}

// An answered is what a model said of one record.
type answered struct {
	state   json.RawMessage
	answers question.Answers
	model   string
}

func readAsking(flags shell.Flags) (a asking, err error) {
	a = asking{asked: map[string]string{}, view: newView(flags.String("state-path"), flags.Strings("exclude"))}
	doc := []byte("{}")
	file := flags.String("questions")
	if flags.IsSet("questions") {
		doc, err = readQuestions(file)
		if err != nil {
			return a, fmt.Errorf("--questions: %w", err)
		}
	}
	for _, text := range flags.Strings("ask") {
		if strings.TrimSpace(text) == "" {
			return a, errors.New("--ask needs a question")
		}
		id := freeID(doc, askID)
		a.asked[id] = text
		ask := append(jsonl.AppendString([]byte(`{"type":"noul","instructions":`), text), '}')
		doc = jsonl.AppendWith(nil, doc, id, ask)
	}
	a.questions, err = question.ParseSet(doc)
	if err != nil {
		return a, fmt.Errorf("%s: %w", cmp.Or(file, "--ask"), err)
	}
	if flags.Bool("explain") {
		a.questions = a.questions.Explained()
	}
	return a, nil
}

// readQuestions takes the questions alone, or a whole request that holds them.
func readQuestions(path string) ([]byte, error) {
	doc, err := config.ReadJSON(config.ExpandHome(path))
	if err != nil {
		return nil, err
	}
	found := gjson.ParseBytes(doc)
	// A question that is itself called "questions" has a type.
	if inner := found.Get("questions"); inner.Exists() && inner.Get("type").Type != gjson.String {
		found = inner
	}
	if !found.IsObject() {
		return nil, fmt.Errorf(`%s: must be an object like {"urgent":{"type":"noul","instructions":"Is it urgent?"}}`,
			path)
	}
	return []byte(found.Raw), nil
}

func recordsOrRows(s *shell.Session, textHint string) (shell.NextInput, error) {
	return s.RecordsOrRows(s.Args, jsonl.Options{TextHint: textHint + table.Hint}, table.Options{})
}

// answer asks about out.state, unless the cache has the answers.
func (a asking) answer(ctx context.Context, client *modelclient.Client, out *answered) error {
	const modelKey = "model" // added to a reply in the cache
	prompt, err := a.questions.Prompt(out.state)
	if err != nil {
		return err
	}
	key := client.Key("answers", prompt.Instructions, prompt.Input)
	reply, err := client.Remember(ctx, key, func() ([]byte, error) {
		called, err := client.Call(ctx, prompt)
		if err != nil {
			return nil, err
		}
		return jsonl.AppendWith(nil, called.JSON, modelKey, jsonl.AppendString(nil, client.NameOf(called.Reply))), nil
	})
	if err != nil {
		return err
	}
	out.model = client.NameOf(model.Reply{Model: gjson.GetBytes(reply, modelKey).Str})
	out.answers, err = a.questions.Read(jsonl.Without(reply, modelKey))
	return err
}

// annotate returns a record with its answers, each of which says who gave it.
func (a asking) annotate(record []byte, out answered) []byte {
	record, all := splitAnswers(record)
	for _, answer := range out.answers {
		written, _ := answer.MarshalJSON() // it never fails
		id := answer.ID
		if text, isAsk := a.asked[id]; isAsk {
			written = jsonl.AppendWith(nil, written, "question", jsonl.AppendString(nil, text))
			id = askID
		}
		written = jsonl.AppendWith(nil, written, "model", jsonl.AppendString(nil, out.model))
		all = jsonl.AppendWith(nil, all, freeID(all, id), written)
	}
	return jsonl.AppendWith(nil, record, answersKey, all)
}
