package modelclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/judge/judge/lib/model"
)

// A service's words on a failure are a guess at its cause: vendors use one status for a
// bad key and for a bad message, and a stranger writes the message. So a failure is
// followed by a trial, which is a harmless request. If that is answered, the cause is
// the message. If not, it is the key, the quota or the server. Only a trial halts a run.

// harmless is the trial for a task that brings none. It shares nothing with the task,
// since a server's callers write its instructions too.
func harmless() model.Request {
	return model.Request{
		Instructions: `Is the light in the document green? Reply with one JSON object: {"green": true or false}.`,
		Input:        "<document>\n\"The light is green.\"\n</document>",
		Schema: model.Schema{Type: model.Object, Fields: []model.Field{
			{Name: "green", Schema: model.Schema{Type: model.Boolean}},
		}},
	}
}

// trials lets the calls that fail together share one trial.
type trials struct {
	begun atomic.Int64

	turn chan struct{} // held during a trial; guards what follows
	last trial
}

// A trial is how a harmless request fared, and the form in which it was answered.
type trial struct {
	number int64
	form   form
	err    error
}

// findCause returns the failure of a call with its cause, or nil if the call succeeds after all.
func (c *call) findCause(ctx context.Context, err error) error {
	mayRunAgain := true
	for {
		failure := failureOf(err)
		if failure == nil || !c.needsTrial(failure) {
			return err
		}
		trial := c.client.runTrial(ctx, c.task)
		c.passedTrial = trial.err == nil
		if trial.err != nil {
			return afterFailedTrial(failure, trial.err)
		}
		if !mayRunAgain || !c.prepareRunAgain(failure, trial.form) {
			return afterAnsweredTrial(failure)
		}
		mayRunAgain = false
		err = c.run(ctx)
		if again := failureOf(err); again != nil && again.Code == failure.Code {
			return afterAnsweredTrial(again)
		}
	}
}

func (c *call) needsTrial(failure *model.Error) bool {
	switch {
	case failure.Code == model.Refused: // the model has read this very message
		return false
	case failure.RetryAfter > longestHold: // the service wants no request
		return false
	case c.task.HarmlessInput != "":
		return true
	case isBadReply(failure):
		return false
	}
	// Nothing is held against this message, so the words will do unless the service is in doubt.
	return failure.Cause != model.ThisMessage || !c.client.isKnownToAnswer()
}

func (c *Client) isKnownToAnswer() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hasAnswered
}

// prepareRunAgain reports whether an answered trial gives hope for the call itself.
func (c *call) prepareRunAgain(failure *model.Error, answered form) bool {
	const longPrompt = 1500 // tokens, which with a reply may be over a small context
	isUnexplained := failure.Code == model.Rejected && failure.Cause != model.ThisMessage
	isLong := c.task.LikelyUsage().InputTokens > longPrompt
	c.mayBeTooLarge = isUnexplained && isLong

	foundForm := (answered.plain && !c.form.plain) || answered.room < c.form.room
	c.form.plain = c.form.plain || answered.plain
	c.form.room = min(c.form.room, answered.room)

	// An outage may have ended just before the trial.
	seemedOutage := failure.Code == model.Denied || mayPass(failure)
	return foundForm || seemedOutage || c.mayBeTooLarge
}

// runTrial returns a trial that began after the caller's failure.
func (c *Client) runTrial(ctx context.Context, failed Task) trial {
	earlier := c.trials.begun.Load()
	select {
	case c.trials.turn <- struct{}{}:
		defer func() { <-c.trials.turn }()
	case <-ctx.Done():
		return trial{err: ctx.Err()}
	}
	last := c.trials.last
	if last.number > earlier && !errors.Is(last.err, context.Canceled) {
		return last
	}

	r := harmless()
	if failed.HarmlessInput != "" {
		r = failed.Request
		r.Input = failed.HarmlessInput
	}
	t := trial{number: c.trials.begun.Add(1)}
	t.form, t.err = c.tryForms(ctx, r)
	if failure := failureOf(t.err); failure != nil && !mayPass(failure) && !isBadReply(failure) {
		t.err = c.advise(lasting(failure))
		c.gate.halt(t.err)
	}
	c.trials.last = t
	return t
}

// tryForms sends a harmless request. If that is refused in unknown words, it looks for
// a form that the server takes.
func (c *Client) tryForms(ctx context.Context, r model.Request) (form, error) {
	try := func(f form) (form, error) {
		harmless := c.newCall(Task{Request: r})
		harmless.isTrial = true
		harmless.form = f
		err := harmless.run(ctx)
		return harmless.form, err
	}
	usual := c.usualForm()
	found, err := try(usual)
	simplest := form{plain: true, room: model.Snug}
	if !c.mayBeAboutForm(err) || usual == simplest {
		return found, err
	}
	if _, simplestErr := try(simplest); simplestErr != nil {
		return usual, err
	}
	// Give up only the one of the two that the server objects to.
	found, err = try(form{plain: usual.plain, room: model.Snug})
	if err != nil {
		found, err = try(form{plain: true, room: usual.room})
	}
	if err != nil {
		found = simplest
	}
	c.learn(usual, found)
	return found, nil
}

func (c *Client) mayBeAboutForm(err error) bool {
	failure := failureOf(err)
	if failure == nil || !c.hasForms() {
		return false
	}
	// Some servers crash on a field that they do not know.
	crashed := failure.Status == http.StatusInternalServerError || failure.Status == http.StatusNotImplemented
	isUnknown := failure.Code == model.Rejected && failure.Cause == ""
	return isUnknown || (crashed && !c.isKnownToAnswer())
}

// lasting returns the failure of a trial as one that holds for every request.
func lasting(failure *model.Error) *model.Error {
	if failure.Code == model.Denied {
		return failure
	}
	e := *failure
	e.Code = model.Denied
	e.Cause = model.ThisServer
	if failure.Cause == model.ThisServer {
		return &e
	}
	e.Err = fmt.Errorf("%w, and a harmless request fares the same, so the cause is the account or the server", e.Err)
	e.Remedy = model.ReadServersWords
	if failure.Code == model.TooLarge {
		e.Remedy = "give the model more context, or lower --max-reply-tokens"
	}
	return &e
}

func afterFailedTrial(failure *model.Error, trialErr error) error {
	inTrial, _ := errors.AsType[*model.Error](trialErr)
	switch {
	case inTrial == nil || inTrial.Code == model.OverBudget: // no trial was made, so the words stand
		return failure
	case inTrial.Code == model.Denied || Halted(trialErr):
		return trialErr
	}
	e := *failure
	e.RetryAfter = max(e.RetryAfter, inTrial.RetryAfter)
	if e.Cause == "" || e.Cause == model.ThisMessage {
		e.Cause = model.ThisServer
	}
	return &e
}

func afterAnsweredTrial(failure *model.Error) error {
	// A limit on the rate, or the last of a quota, lets a small request through.
	if failure.Cause == model.ThisMessage || failure.Cause == model.ThisQuota {
		return failure
	}
	e := *failure
	e.Cause = model.ThisMessage
	e.Remedy = model.LeaveOut
	switch {
	case e.Code == model.Timeout:
		e.Remedy = model.WaitLonger
	case e.Status != 0:
		e.Err = fmt.Errorf("the model's server answered %d to this input alone, and takes a harmless one", e.Status)
	default:
		e.Err = errors.New("the model's server fails on this input alone, and takes a harmless one")
	}
	if e.Code == model.Denied {
		e.Code = model.Rejected
	}
	return &e
}
