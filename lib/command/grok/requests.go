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
// input is the file of --input, if any.
func runRequests(s *shell.Session, opts modelclient.Options, input string) error {
	if input != "" && input != "-" {
		if _, err := os.Stat(input); err != nil {
			err = fmt.Errorf("%s: %w; check the path", input, errors.Unwrap(err))
			return fail(s, &questions.Error{Code: questions.InvalidRequest, Err: err})
		}
	}
	next, err := s.Records(s.Args, jsonl.Options{TextHint: "to ask about plain lines, add --ask and --lines"})
	if err != nil {
		return err
	}
	next = limited(next, s.Flags.Int("limit"))
	service := questions.New(opts)
	defer service.Close()
	client, setupErr := service.Client() // which is reported for each request, after its own faults
	r := requests{s: s, service: service}
	m := stream.Map[shell.Input, evaluated]{
		Reader: stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size},
		Work:   r.evaluate, Emit: r.emit, Idle: s.Out.Flush,
	}
	if setupErr == nil {
		m.Jobs = client.Workers()
	}
	err = m.Run(s.Ctx)
	switch {
	case err == nil && r.count == 0:
		err = errors.New(`the input is empty; give a request, {"state":…,"questions":{…}}`)
		return fail(s, &questions.Error{Code: questions.InvalidJSON, Err: err})
	case setupErr != nil:
		return err
	}
	return finish(s, client, opts.Estimate, tally{Records: r.count, Written: r.count - s.Failures()}, err)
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
	// Questions are the figures of eval.
	Questions []report `json:"questions,omitempty"`
}

// finish prints the estimate or the summary of a run that ended with err.
func finish(s *shell.Session, client *modelclient.Client, estimate bool, t tally, err error) error {
	if estimate && (err == nil || errors.Is(err, context.Canceled)) {
		return errors.Join(modelflags.PrintEstimate(s, client.Estimate(t.Records)), err)
	}
	t.Failed = s.Failures()
	t.Model = client.Stats()
	shell.Summary(s, fmt.Sprintf("%d read, %d written, %d failed; %v", t.Records, t.Written, t.Failed, t.Model), t)
	return err
}
