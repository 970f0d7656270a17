package modelclient

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/model"
)

// A conversation is a model that is a chat rather than an API. It queues and
// times its own calls, and a failed call is never repeated, because its message
// may have arrived.
type conversation interface {
	model.Model
	io.Closer
	// Conversation names the chat, which decides who answers.
	Conversation() string
}

// A Client is a model with its policies. It is safe for concurrent use.
type Client struct {
	opts          Options
	model         model.Model
	conversation  conversation // the same model, if it is one
	slots         chan struct{}
	reads, writes leases
	gate          gate
	trials        trials
	tokens        tokenCap
	log           wordsLog
	tuning        []string     // part of every cache key
	tasks         sync.RWMutex // read-locked by each call in a conversation

	mu     sync.Mutex // guards what follows
	stats  Stats
	day    string // the day on which spent was counted, under a daily cap with no store
	spent  int
	busy   map[store.CacheKey]chan struct{}
	memory map[store.CacheKey][]byte

	form        form
	hasAnswered bool
	tookSchema  bool
}

// newClient takes options that have their defaults.
func newClient(m model.Model, o Options) *Client {
	if o.Now == nil {
		o.Now = time.Now
	}
	c := &Client{
		opts:   o,
		model:  m,
		log:    wordsLog{path: string(o.Log), model: cmp.Or(o.Model, o.Name), now: o.Now},
		slots:  make(chan struct{}, o.Jobs),
		trials: trials{turn: make(chan struct{}, 1)},
		tokens: tokenCap{first: make(chan struct{}, 1)},
		busy:   map[store.CacheKey]chan struct{}{},
		memory: map[store.CacheKey][]byte{},
	}
	c.conversation, _ = m.(conversation)
	c.gate.reopens = o.Daily != ""
	c.reads.run = o.Store.View
	c.writes.run = o.Store.Update
	return c
}

// Settings returns the settings in force, defaults included.
func (c *Client) Settings() config.Backend { return c.opts.Backend }

// NameOf returns the name of the model that gave a reply: the service's own word
// for it, else the configured one, else the backend's.
func (c *Client) NameOf(reply model.Reply) string {
	return cmp.Or(reply.Model, c.opts.Model, c.opts.Name)
}

// Workers is how many goroutines keep the model busy: more than Jobs, since
// each also spends time at the cache.
func (c *Client) Workers() int { return 2*c.opts.Jobs - 1 }

// Close ends a conversation. It waits for calls in progress, since a run that
// ends early, as under `| head`, must not leave a message unanswered.
func (c *Client) Close() error {
	if c.conversation == nil {
		return nil
	}
	c.tasks.Lock()
	defer c.tasks.Unlock()
	return c.conversation.Close()
}

// An Outcome is the last reply, and what it took to get it.
type Outcome struct {
	model.Reply
	// Total covers every attempt that was answered. It is nil once one of them
	// has no counts.
	Total            *model.Usage
	Retries, Repairs int
}

// A Task is a request, and what its caller can offer if that fails.
type Task struct {
	model.Request
	// Shorten, if set, returns a shorter input each time, until it has none.
	Shorten func() (input string, isShorter bool)
	// HarmlessInput is set by a caller that holds failures against its messages. A failure
	// is then put down to the message only if the same request with this input is answered.
	HarmlessInput string
}

// Call is Do for a bare request.
func (c *Client) Call(ctx context.Context, r model.Request) (Outcome, error) {
	return c.Do(ctx, Task{Request: r})
}

// Do asks the model, trying again where that may help. A failure of the model has a Cause.
func (c *Client) Do(ctx context.Context, t Task) (Outcome, error) {
	if c.opts.Estimate {
		return Outcome{}, c.estimate(t.Request)
	}
	if c.conversation != nil {
		return c.converse(ctx, t.Request)
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return Outcome{}, ctx.Err()
	}
	call := c.newCall(t)
	err := call.run(ctx)
	call.task.Instructions = t.Instructions // without the note of a repair
	err = c.advise(call.findCause(ctx, err))
	c.gate.record(err, call.passedTrial)
	return call.out, err
}

// converse sends one message, and no trial: the user reads that chat.
func (c *Client) converse(ctx context.Context, r model.Request) (Outcome, error) {
	c.tasks.RLock()
	defer c.tasks.RUnlock()
	reply, err := c.attempt(ctx, r)
	c.log.write(err, false)
	err = c.advise(err)
	if failure := failureOf(err); failure != nil && failure.Code == model.Denied {
		c.gate.halt(err)
	}
	c.gate.record(err, false)
	return Outcome{Reply: reply, Total: reply.Usage}, err
}

// attempt makes one call, if the gate and the budget allow it.
func (c *Client) attempt(ctx context.Context, r model.Request) (reply model.Reply, err error) {
	if err := c.gate.pass(ctx); err != nil {
		return model.Reply{}, err
	}
	settle, err := c.tokens.reserve(c.opts.TokenBudget, r)
	if err != nil {
		return model.Reply{}, err
	}
	defer func() { settle(reply.Usage, err) }()
	if err := c.spend(); err != nil {
		return model.Reply{}, err
	}
	if c.opts.Drain {
		ctx = context.WithoutCancel(ctx)
	}
	if c.conversation == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cmp.Or(time.Duration(c.opts.Timeout), defaultTimeout))
		defer cancel()
	}
	reply, err = c.model.Complete(ctx, r)
	c.count(reply.Usage)
	return reply, err
}
