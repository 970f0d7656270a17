package grok

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
)

// An evaluated is what became of one whole request.
type evaluated struct {
	shell.Input
	response questions.Response
}

// runRequests writes a response, or a failure, for each request.
func runRequests(s *shell.Session) error {
	for _, flag := range []string{"min", "state-path", "lines"} {
		if s.Flags.IsSet(flag) {
			return shell.Usagef("--%s needs a question to ask about each record: add --ask", flag)
		}
	}
	opts, err := backendOptions(s)
	if err != nil {
		return err
	}
	if path := s.Flags.String("input"); path != "" && path != "-" {
		if _, err := os.Stat(path); err != nil {
			return fail(s, &questions.Error{Code: questions.InvalidRequest, Err: fmt.Errorf("%s: %w; check the path", path, errors.Unwrap(err))})
		}
	}
	next, err := s.Records(s.Args, jsonl.Options{TextHint: "to ask about plain lines, add --ask and --lines"})
	if err != nil {
		return err
	}
	opts.Drain = true
	service := questions.New(opts)
	defer service.Close()
	client, setupErr := service.Client() // which is reported for each request, after its own faults
	r := requests{s: s, service: service}
	m := stream.Map[shell.Input, evaluated]{
		Reader: stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size}, Work: r.evaluate, Emit: r.emit, Idle: s.Out.Flush,
	}
	if setupErr == nil {
		m.Jobs = client.Workers()
	}
	switch err = m.Run(s.Ctx); {
	case err == nil && r.count == 0:
		return fail(s, &questions.Error{Code: questions.InvalidJSON, Err: errors.New(`the input is empty; give a request, {"state":…,"questions":{…}}`)})
	case setupErr != nil:
		return err
	}
	return finish(s, client, tally{Records: r.count, Written: r.count - s.Failures()}, err)
}

type requests struct {
	s       *shell.Session
	service *questions.Service
	count   int
}

func (r *requests) evaluate(in shell.Input) evaluated {
	out := evaluated{Input: in}
	switch {
	case errors.Is(in.Err, jsonl.ErrTooLarge):
		out.Err = &questions.Error{Code: questions.TooLarge, Err: in.Err}
	case in.Err != nil:
		out.Err = &questions.Error{Code: questions.InvalidJSON, Err: in.Err}
	case !gjson.GetBytes(in.Raw, "questions").Exists() && !gjson.GetBytes(in.Raw, "state").Exists():
		out.Err = in.Bad(&questions.Error{Code: questions.InvalidRequest, Err: errors.New(
			`a request needs "state" and "questions"; to ask about records like this one, add --ask or --questions`)})
	default:
		if out.response, out.Err = r.service.Evaluate(r.s.Ctx, in.Raw); out.Err != nil {
			out.Err = in.Bad(out.Err)
		}
	}
	return out
}

func (r *requests) emit(out evaluated) error {
	r.count++
	switch {
	case errors.Is(out.Err, modelclient.ErrEstimated):
		return nil
	case out.Err != nil:
		r.s.Fail(out.Err)
		if r.s.Text || errors.Is(out.Err, jsonl.ErrSameAgain) {
			return nil
		}
		return shell.Print(r.s, questions.FailureOf(out.Err))
	case r.s.Text:
		_, err := io.WriteString(r.s.Out, responseText(r.s.Style, out.response.Answers))
		return err
	}
	return shell.Print(r.s, out.response)
}

// A tally is the summary of a run.
type tally struct {
	Records int               `json:"records"`
	Written int               `json:"written"`
	Failed  int               `json:"failed"`
	Model   modelclient.Stats `json:"model"`
}

// finish prints the estimate or the summary of a run that ended with err.
func finish(s *shell.Session, client *modelclient.Client, t tally, err error) error {
	if s.Flags.Bool("estimate") && (err == nil || errors.Is(err, context.Canceled)) {
		return errors.Join(modelflags.PrintEstimate(s, client.Estimate(t.Records)), err)
	}
	t.Failed, t.Model = s.Failures(), client.Stats()
	shell.Summary(s, fmt.Sprintf("%d read, %d written, %d failed; %v", t.Records, t.Written, t.Failed, t.Model), t)
	return err
}
