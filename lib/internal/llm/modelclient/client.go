package modelclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/model"
)

const (
	maxRetries   = 3
	firstBackoff = 500 * time.Millisecond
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
	tokens        tokenCap
	tasks         sync.RWMutex // read-locked by each call in a conversation

	mu     sync.Mutex // guards what follows
	stats  Stats
	day    string // the day on which spent was counted, under a daily cap with no store
	spent  int
	busy   map[store.CacheKey]chan struct{}
	memory map[store.CacheKey][]byte
}

// newClient takes options that have their defaults.
func newClient(m model.Model, o Options) *Client {
	if o.Now == nil {
		o.Now = time.Now
	}
	c := &Client{
		opts:   o,
		model:  m,
		slots:  make(chan struct{}, o.Jobs),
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

// Model returns the backend itself, for what only that kind of backend can do.
func (c *Client) Model() model.Model { return c.model }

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

// Call asks the model, trying again where that may help.
func (c *Client) Call(ctx context.Context, r model.Request) (Outcome, error) {
	if c.opts.Estimate {
		return Outcome{}, c.estimate(r)
	}
	if c.conversation != nil {
		c.tasks.RLock()
		defer c.tasks.RUnlock()
		reply, err := c.attempt(ctx, r)
		c.gate.record(err)
		return Outcome{Reply: reply, Total: reply.Usage}, err
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return Outcome{}, ctx.Err()
	}
	out, err := c.callWithRetries(ctx, r)
	c.gate.record(err)
	return out, err
}

func (c *Client) callWithRetries(ctx context.Context, r model.Request) (Outcome, error) {
	out := Outcome{Total: &model.Usage{}}
	for {
		var err error
		out.Reply, err = c.attempt(ctx, r)
		failure, _ := errors.AsType[*model.Error](err)
		if err == nil || out.Usage != nil || isBadReply(failure) {
			out.Total = add(out.Total, out.Usage)
		}
		switch {
		case failure == nil || errors.As(err, new(haltError)):
			return out, err
		case isBadReply(failure) && out.Repairs == 0:
			// The fault names only our own schema. The reply is not shown, as it
			// could carry the input's words into the instructions.
			r.Instructions += "\nAn earlier attempt failed: " + failure.Error() +
				". Reply with the JSON object alone, and keep it short.\n"
			out.Repairs++
		case isWorthRetrying(failure, out.Retries):
			c.gate.hold(failure.RetryAfter)
			backoff := firstBackoff << out.Retries
			if err := sleep(ctx, backoff/2+rand.N(backoff/2)); err != nil {
				return out, err
			}
			out.Retries++
		default:
			return out, err
		}
	}
}

func isBadReply(e *model.Error) bool {
	return e != nil && (e.Code == model.CutOff || e.Code == model.Refused || e.Code == model.Malformed)
}

// isWorthRetrying gives a timeout only one more chance, since each costs minutes.
func isWorthRetrying(e *model.Error, retries int) bool {
	if e.Code == model.Timeout {
		return retries == 0
	}
	return e.Code == model.Unavailable && retries < maxRetries && e.RetryAfter <= longestHold
}

// attempt makes one call, if the gate and the budget allow it.
func (c *Client) attempt(ctx context.Context, r model.Request) (reply model.Reply, err error) {
	if err := c.gate.pass(ctx); err != nil {
		return model.Reply{}, err
	}
	settle, err := c.tokens.reserve(c.opts.MaxTokens, r)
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
	err = nameFlags(err)
	c.count(reply.Usage)
	if model.CodeOf(err) == model.Denied {
		c.gate.halt(err)
	}
	return reply, err
}

// flagRemedies say the backends' remedies with the flags that every command has.
var flagRemedies = map[model.Remedy]model.Remedy{
	model.CheckURL:         "check --base-url",
	model.CheckModel:       "check --model",
	model.CheckModelAndURL: "check --model and --base-url",
	model.UseFinalURL:      "give the final address as --base-url",
	model.CallLessOften:    "lower --jobs",
	model.ReadServersWords: "`judge-grok doctor` shows the server's own words",
	model.InstallClaude:    "install Claude Code and log in, or choose another --backend",
}

func nameFlags(err error) error {
	failure, ok := errors.AsType[*model.Error](err)
	if !ok || flagRemedies[failure.Remedy] == "" {
		return err
	}
	reworded := *failure
	reworded.Remedy = flagRemedies[failure.Remedy]
	return &reworded
}

func add(a, b *model.Usage) *model.Usage {
	if a == nil || b == nil {
		return nil
	}
	return &model.Usage{InputTokens: a.InputTokens + b.InputTokens, OutputTokens: a.OutputTokens + b.OutputTokens}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
