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
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/question"
)

const askID = "ask"

type filterSettings struct {
	backend   modelclient.Options
	questions *question.Set
	statePath string
	lines     bool
	min       float64
}

// A filter asks the same questions about each record.
type filter struct {
	filterSettings
	s      *shell.Session
	client *modelclient.Client

	tally  tally
	halted int
}

// An answered is a record with its answers, or with the reason for having none.
type answered struct {
	shell.Input
	state   json.RawMessage
	answers question.Answers
}

func runFilter(s *shell.Session, settings filterSettings) error {
	f := &filter{filterSettings: settings, s: s}
	next, err := f.input()
	if err != nil {
		return err
	}
	service := questions.New(f.backend)
	defer service.Close()
	f.client, err = service.Client()
	if err != nil {
		return shell.Usage(err)
	}
	err = stream.Map[shell.Input, answered]{
		Reader: stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size},
		Jobs:   f.client.Workers(), Work: f.answer, Emit: f.emit, Idle: s.Out.Flush,
	}.Run(s.Ctx)
	if f.halted > maxHaltedShown {
		s.Warn(fmt.Sprintf("%d more records got no answer for the same reason; --rejects FILE keeps them",
			f.halted-maxHaltedShown))
	}
	return finish(s, f.client, f.backend.Estimate, f.tally, err)
}

func readFilter(s *shell.Session) (set filterSettings, err error) {
	flags := s.Flags
	set = filterSettings{statePath: flags.String("state-path"), lines: flags.Bool("lines"), min: flags.Float64("min")}
	switch {
	case flags.IsSet("min") && !flags.IsSet("ask"):
		return set, errors.New("--min filters on the answer to --ask; add --ask, or filter the output with jq")
	case !(set.min >= 0 && set.min <= 1): // NaN too
		return set, errors.New("--min is a probability from 0 to 1, such as 0.8")
	case flags.IsSet("ask") && strings.TrimSpace(flags.String("ask")) == "":
		return set, errors.New("--ask needs a question")
	case set.lines && set.statePath != "":
		return set, errors.New("--state-path picks part of a JSON record, so it cannot go with --lines")
	}
	set.questions, err = readQuestionFlags(flags)
	if err != nil {
		return set, err
	}
	set.backend, err = withState(s)
	set.backend.Estimate = flags.Bool("estimate")
	set.backend.Drain = true
	return set, err
}

// readQuestionFlags returns the questions of --questions, and then that of --ask.
func readQuestionFlags(flags shell.Flags) (set *question.Set, err error) {
	doc := []byte("{}")
	file := flags.String("questions")
	if flags.IsSet("questions") {
		doc, err = readQuestions(file)
		if err != nil {
			return nil, fmt.Errorf("--questions: %w", err)
		}
	}
	if flags.IsSet("ask") {
		if gjson.GetBytes(doc, askID).Exists() {
			return nil, fmt.Errorf("%s already has a question called %q; rename it, or leave out --ask", file, askID)
		}
		ask := append(jsonl.AppendString([]byte(`{"type":"noul","instructions":`), flags.String("ask")), '}')
		doc = jsonl.AppendWith(nil, doc, askID, ask)
	}
	set, err = question.ParseSet(doc)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return set, nil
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

func (f *filter) input() (shell.NextInput, error) {
	if f.lines {
		return f.s.Lines(f.s.Args, question.MaxBytes)
	}
	opts := jsonl.Options{TextHint: "add --lines to ask about each line" + table.Hint}
	return f.s.RecordsOrRows(f.s.Args, opts, table.Options{})
}

func (f *filter) answer(in shell.Input) answered {
	out := answered{Input: in}
	if in.Err != nil {
		return out
	}
	var err error
	out.state, err = f.stateOf(in.Raw)
	if err == nil {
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
		return nil, fmt.Errorf("nothing at --state-path %s; the record's keys are: %s",
			f.statePath, strings.Join(jsonl.Keys(raw), ", "))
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
	case f.backend.Estimate:
		return nil
	}
	if asked := out.answers[len(out.answers)-1]; asked.Noul < f.min { // --ask comes last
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
		f.halted++
		if f.halted > maxHaltedShown {
			out.Err = out.Bad(jsonl.ErrSameAgain)
		}
	}
	if errors.Is(out.Err, context.Canceled) {
		out.Err = out.Bad(errors.New("interrupted before it was asked about"))
	}
	f.s.Fail(out.Err)
}

const (
	answersKey = "answers"
	// ownAnswersKey is where a record's own field of that name goes, such as a
	// survey's.
	ownAnswersKey = "own_answers"
)

// areOurs reports whether a record's "answers" came from an earlier run.
func areOurs(answers gjson.Result) bool {
	if !answers.IsObject() {
		return false
	}
	for _, answer := range answers.ForEach {
		switch kind := answer.Get("type").Str; question.Type(kind) {
		case question.Choice, question.Score, question.Noul:
			if answer.Get(kind).Exists() {
				continue
			}
		}
		return false
	}
	return true
}

// withoutAnswers drops an earlier run's answers, which would sway this one.
func withoutAnswers(record []byte) []byte {
	if !areOurs(gjson.GetBytes(record, answersKey)) {
		return record
	}
	return append(jsonl.AppendOpen(nil, record, func(key string) bool { return key == answersKey }), '}')
}

// withAnswers adds answers to those of earlier runs, so that filters can be chained.
func withAnswers(record, answers []byte) []byte {
	switch earlier := gjson.GetBytes(record, answersKey); {
	case areOurs(earlier):
		merged := []byte(earlier.Raw)
		for id, answer := range jsonl.Fields(string(answers)) {
			merged = jsonl.AppendWith(nil, merged, id, []byte(answer))
		}
		answers = merged
	case earlier.Type != gjson.Null:
		record = jsonl.AppendWith(nil, record, ownAnswersKey, []byte(earlier.Raw))
	}
	return jsonl.AppendWith(nil, record, answersKey, answers)
}
