package grok

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/question"
)

const (
	askID = "ask"
	// maxHaltedShown is how many records are named after calls have stopped. The
	// rest are counted, as they would all say the same.
	maxHaltedShown = 20
)

// A filter asks the same questions about each record.
type filter struct {
	s         *shell.Session
	client    *modelclient.Client
	questions *question.Set
	statePath string
	lines     bool
	min       float64

	tally  tally
	halted int
}

// An answered is a record with its answers, or with the reason for having none.
type answered struct {
	shell.Input
	state   json.RawMessage
	answers question.Answers
}

func runFilter(s *shell.Session) error {
	f := &filter{s: s, statePath: s.Flags.String("state-path"), lines: s.Flags.Bool("lines"), min: s.Flags.Float64("min")}
	if err := f.setUp(); err != nil {
		return shell.Usage(err)
	}
	next, err := f.input()
	if err != nil {
		return err
	}
	opts, err := withState(s)
	if err != nil {
		return err
	}
	opts.Drain = true
	service := questions.New(opts)
	defer service.Close()
	if f.client, err = service.Client(); err != nil {
		return shell.Usage(err)
	}
	err = stream.Map[shell.Input, answered]{
		Reader: stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size},
		Jobs:   f.client.Workers(), Work: f.answer, Emit: f.emit, Idle: s.Out.Flush,
	}.Run(s.Ctx)
	if f.halted > maxHaltedShown {
		s.Warn(fmt.Sprintf("%d more records got no answer for the same reason; --rejects FILE keeps them", f.halted-maxHaltedShown))
	}
	return finish(s, f.client, f.tally, err)
}

func (f *filter) setUp() error {
	flags := f.s.Flags
	switch {
	case flags.IsSet("min") && !flags.IsSet("ask"):
		return errors.New("--min filters on the answer to --ask; add --ask, or filter the output with jq")
	case !(f.min >= 0 && f.min <= 1): // NaN too
		return errors.New("--min is a probability from 0 to 1, such as 0.8")
	case flags.IsSet("ask") && strings.TrimSpace(flags.String("ask")) == "":
		return errors.New("--ask needs a question")
	case f.lines && f.statePath != "":
		return errors.New("--state-path picks part of a JSON record, so it cannot go with --lines")
	}
	doc, file := []byte("{}"), flags.String("questions")
	var err error
	if flags.IsSet("questions") {
		if doc, err = readQuestions(file); err != nil {
			return fmt.Errorf("--questions: %w", err)
		}
	}
	if flags.IsSet("ask") {
		ask := append(jsonl.AppendString([]byte(`{"type":"noul","instructions":`), flags.String("ask")), '}')
		if gjson.GetBytes(doc, askID).Exists() {
			return fmt.Errorf("%s already has a question called %q; rename it, or leave out --ask", file, askID)
		}
		doc = jsonl.AppendWith(nil, doc, askID, ask)
	}
	if f.questions, err = question.ParseSet(doc); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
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
		return nil, fmt.Errorf(`%s: must be an object like {"urgent":{"type":"noul","instructions":"Is it urgent?"}}`, path)
	}
	return []byte(found.Raw), nil
}

func (f *filter) input() (func(context.Context) (shell.Input, error), error) {
	if f.lines {
		return readLines(f.s)
	}
	return f.s.Records(f.s.Args, jsonl.Options{TextHint: "add --lines to ask about each line"})
}

func (f *filter) answer(in shell.Input) answered {
	out := answered{Input: in}
	if in.Err != nil {
		return out
	}
	var err error
	if out.state, err = f.stateOf(in.Raw); err == nil {
		out.answers, err = f.questions.Ask(f.s.Ctx, model.Func(f.complete), out.state)
	}
	if err != nil {
		out.Err = in.Bad(err)
	}
	return out
}

func (f *filter) stateOf(raw []byte) (json.RawMessage, error) {
	switch {
	case f.lines:
		return jsonl.AppendString(nil, string(raw)), nil
	case f.statePath == "":
		return withoutAnswers(raw), nil
	}
	found := gjson.GetBytes(raw, f.statePath)
	if found.Type == gjson.Null {
		return nil, fmt.Errorf("nothing at --state-path %s; the record's keys are: %s", f.statePath, strings.Join(jsonl.Keys(raw), ", "))
	}
	return json.RawMessage(found.Raw), nil
}

// complete is the model behind the cache.
func (f *filter) complete(ctx context.Context, r model.Request) (model.Reply, error) {
	reply, err := f.client.Remember(ctx, f.client.Key("answers", r.Instructions, r.Input), func() ([]byte, error) {
		out, err := f.client.Call(ctx, r)
		return out.JSON, err
	})
	return model.Reply{JSON: reply}, err
}

func (f *filter) emit(out answered) error {
	f.tally.Records++
	f.s.Progress(f.tally.Records)
	switch {
	case errors.Is(out.Err, modelclient.ErrEstimated):
		return nil
	case out.Err != nil:
		f.report(out)
		return nil
	case f.s.Flags.Bool("estimate"), out.answers[len(out.answers)-1].Noul < f.min: // --ask comes last
		return nil
	}
	f.tally.Written++
	if f.s.Text {
		return f.s.Line([]byte(recordText(f.s.Style, out.state, out.answers)))
	}
	record := out.Raw
	if f.lines {
		record = jsonl.AppendWith(nil, []byte("{}"), "text", out.state)
	}
	answers, err := out.answers.MarshalJSON()
	if err != nil {
		return err
	}
	return f.s.Line(withAnswers(record, answers))
}

func (f *filter) report(out answered) {
	if modelclient.Halted(out.Err) {
		if f.halted++; f.halted > maxHaltedShown {
			out.Err = out.Bad(jsonl.ErrSameAgain)
		}
	}
	if errors.Is(out.Err, context.Canceled) {
		out.Err = out.Bad(errors.New("interrupted before it was asked about"))
	}
	f.s.Fail(out.Err)
}
