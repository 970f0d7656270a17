package modelclient

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/model"
)

const (
	maxRetries   = 3
	firstBackoff = 500 * time.Millisecond
)

// A form is how a request is put to the server. What a server takes shows only in its
// refusals, so the form that last had to be found is kept for the calls that follow.
type form struct {
	plain bool
	room  model.Room
}

// A call is one request on its way through retries, a repair and changes of form.
type call struct {
	client *Client
	task   Task
	form   form
	out    Outcome

	// isTrial marks a harmless request, which is not retried: its failure is news enough.
	isTrial bool
	// passedTrial says that the service answered a harmless request after this one failed.
	passedTrial bool
	// mayBeTooLarge takes a rejection in unknown words for one about the length.
	mayBeTooLarge bool
	wasTooLarge   bool
	wasShortened  bool
}

func (c *Client) newCall(t Task) *call {
	return &call{client: c, task: t, form: c.usualForm(), out: Outcome{Total: &model.Usage{}}}
}

// run makes attempts until one succeeds or nothing more is worth trying.
func (c *call) run(ctx context.Context) error {
	first := c.form
	for {
		err := c.attempt(ctx)
		failure := failureOf(err)
		tookForm := err == nil || (isBadReply(failure) && failure.Code != model.CutOff)
		if tookForm {
			if c.wasShortened { // then less room did not help, and others should keep theirs
				first.room = c.form.room
			}
			c.client.learn(first, c.form)
		}
		switch {
		case failure == nil:
			return err
		case isBadReply(failure) && c.out.Repairs == 0:
			c.repair(failure)
		case isBadReply(failure):
			return afterRepair(err)
		case failure.Code == model.Unsupported && !c.form.plain && c.client.hasForms():
			c.form.plain = true
		case failure.Code == model.TooLarge || (failure.Code == model.Rejected && c.mayBeTooLarge):
			if !c.shrink() {
				return err
			}
		case isWorthRetrying(failure, c.out.Retries) && !c.isTrial:
			if err := c.backOff(ctx, failure); err != nil {
				return err
			}
		default:
			return err
		}
	}
}

func (c *call) attempt(ctx context.Context) error {
	r := c.task.Request
	r.Plain = c.form.plain
	r.Room = c.form.room
	reply, err := c.client.attempt(ctx, r)
	c.out.Reply = reply
	if err == nil || reply.Usage != nil || isBadReply(failureOf(err)) {
		c.out.Total = add(c.out.Total, reply.Usage)
	}
	c.client.log.write(err, c.isTrial)
	return err
}

func (c *call) repair(failure *model.Error) {
	// The fault names only our own schema. The reply is not shown, as it could carry
	// the input's words into the instructions.
	c.task.Instructions += "\nAn earlier attempt failed: " + failure.Err.Error() +
		". Reply with the JSON object alone, and keep it short.\n"
	c.out.Repairs++
	if failure.Code == model.CutOff && !c.wasTooLarge && c.client.choosesRoom() {
		c.form.room = min(c.form.room+1, model.Ample)
	}
}

// shrink gives up room for the reply, and then some of the input. It reports whether
// there was anything left to give up.
func (c *call) shrink() bool {
	c.wasTooLarge = true
	hasRun := c.out.Usage != nil // so the server did not object to the room
	if c.form.room > model.Snug && c.client.choosesRoom() && !hasRun {
		c.form.room--
		return true
	}
	if c.task.Shorten == nil {
		return false
	}
	input, isShorter := c.task.Shorten()
	if isShorter {
		c.task.Input = input
		c.wasShortened = true
	}
	return isShorter
}

func (c *call) backOff(ctx context.Context, failure *model.Error) error {
	c.client.gate.hold(failure.RetryAfter)
	backoff := firstBackoff << c.out.Retries
	if err := clock.Sleep(ctx, backoff/2+rand.N(backoff/2)); err != nil {
		return err
	}
	c.out.Retries++
	return nil
}

// failureOf returns how an attempt that was made has failed, or nil.
func failureOf(err error) *model.Error {
	if Halted(err) {
		return nil
	}
	failure, _ := errors.AsType[*model.Error](err)
	return failure
}

func isBadReply(e *model.Error) bool {
	return e != nil && (e.Code == model.CutOff || e.Code == model.Refused || e.Code == model.Malformed)
}

// mayPass reports whether a failure is of a kind that ends by itself.
func mayPass(e *model.Error) bool { return e.Code == model.Unavailable || e.Code == model.Timeout }

// isWorthRetrying gives a timeout only one more chance, since each costs minutes.
func isWorthRetrying(e *model.Error, retries int) bool {
	if e.Code == model.Timeout {
		return retries == 0
	}
	return e.Code == model.Unavailable && retries < maxRetries && e.RetryAfter <= longestHold
}

// hasForms is false of a program, which makes its own requests.
func (c *Client) hasForms() bool { return c.opts.Name != ClaudeCLI }

func (c *Client) choosesRoom() bool { return c.hasForms() && c.opts.MaxTokens == 0 }

func (c *Client) usualForm() form {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.form
}

// learn notes that a request was answered, after its form went from one to the other.
func (c *Client) learn(from, to form) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hasAnswered = true
	if to.room != from.room {
		c.form.room = to.room
	}
	if !to.plain {
		c.tookSchema = true
	}
	// A server that has taken other schemas only objects to this one.
	if to.plain != from.plain && !c.tookSchema {
		c.form.plain = to.plain
	}
}

func add(a, b *model.Usage) *model.Usage {
	if a == nil || b == nil {
		return nil
	}
	return &model.Usage{InputTokens: a.InputTokens + b.InputTokens, OutputTokens: a.OutputTokens + b.OutputTokens}
}
