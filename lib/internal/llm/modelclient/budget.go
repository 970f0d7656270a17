package modelclient

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/llm/budget"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/model"
)

// ErrEstimated is the result of every call under Options.Estimate.
var ErrEstimated = errors.New("the call was counted and not made")

// Stats count a Client's work, or under Options.Estimate the work it would do.
type Stats struct {
	// Calls includes retries and repairs.
	Calls  int `json:"calls"`
	Cached int `json:"cached"`
	// The token counts are nil if calls were made and none reported any.
	InputTokens  *int64 `json:"input_tokens"`
	OutputTokens *int64 `json:"output_tokens"`
}

func (s Stats) String() string {
	text := fmt.Sprintf("model calls: %d, from the cache: %d", s.Calls, s.Cached)
	if s.Calls > 0 && s.InputTokens != nil {
		text += fmt.Sprintf(", tokens: %d in, %d out", *s.InputTokens, *s.OutputTokens)
	}
	return text
}

// Stats returns the counts so far.
func (c *Client) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	if stats.Calls == 0 {
		stats.InputTokens = new(int64)
		stats.OutputTokens = new(int64)
	}
	return stats
}

func (c *Client) count(u *model.Usage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stats.Calls++
	if u != nil { // new variables, as Stats has handed out the old ones
		c.stats.InputTokens = new(*cmp.Or(c.stats.InputTokens, new(int64)) + u.InputTokens)
		c.stats.OutputTokens = new(*cmp.Or(c.stats.OutputTokens, new(int64)) + u.OutputTokens)
	}
}

// spend takes one call from the budget, before the call is made.
func (c *Client) spend() error {
	limit := *c.opts.MaxCalls
	if limit == config.Unlimited {
		return nil
	}
	var day string
	const remedy = "raise --max-calls"
	reached := "is reached; " + remedy
	if c.opts.Daily != "" {
		day = c.opts.Now().In(cmp.Or(c.opts.Zone, time.Local)).Format(time.DateOnly)
		reached = "a day is reached; " + remedy + ", or wait until midnight"
	}
	var allowed bool
	if day == "" || c.opts.Store == nil {
		allowed = c.spendInMemory(day, int(limit))
	} else {
		err := c.writes.do(func(tx *store.Tx) { allowed = tx.SpendCall(string(c.opts.Daily), day, int(limit)) })
		if err != nil {
			return err
		}
	}
	if !allowed {
		return model.Errorf(model.OverBudget, "the cap of %d model calls %s", limit, reached)
	}
	return nil
}

// Budget returns what is left of a daily cap, or nil if there is none.
func (c *Client) Budget() (left *budget.Budget, err error) {
	if c.opts.Daily == "" || c.opts.Store == nil {
		return nil, nil
	}
	now := c.opts.Now().In(cmp.Or(c.opts.Zone, time.Local))
	err = c.opts.Store.View(func(tx *store.Tx) error {
		left = budget.Read(tx, c.opts.Daily, c.opts.Backend, now)
		return nil
	})
	return left, err
}

func (c *Client) spendInMemory(day string, limit int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if day != c.day {
		c.day = day
		c.spent = 0
	}
	c.spent++
	return c.spent <= limit
}

// An Estimate is what a run would need, if no call had to be repeated.
type Estimate struct {
	Backend string `json:"backend"`
	Model   string `json:"model"`
	Records int    `json:"records"`
	Stats
	MaxCalls config.Limit `json:"max_calls"`
}

// Estimate sums up a run over that many records under Options.Estimate.
func (c *Client) Estimate(records int) Estimate {
	return Estimate{
		Backend:  c.opts.Name,
		Model:    c.opts.Model,
		Records:  records,
		Stats:    c.Stats(),
		MaxCalls: *c.opts.MaxCalls,
	}
}

func (e Estimate) String() string {
	text := fmt.Sprintf(
		"%d records would need %d calls to %s, with about %d tokens in and %d out; %d answers are already known",
		e.Records, e.Calls, e.Backend, *e.InputTokens, *e.OutputTokens, e.Cached)
	if e.MaxCalls != config.Unlimited && e.Calls > int(e.MaxCalls) {
		text += fmt.Sprintf(". The run would stop asking after %d: raise --max-calls", e.MaxCalls)
	}
	return text
}

func (c *Client) estimate(r model.Request) error {
	// Anthropic says that its current models count this much more than the earlier ones.
	const claudePercent = 130
	usage := r.LikelyUsage()
	if c.opts.Name == Anthropic || c.opts.Name == ClaudeCLI {
		usage.InputTokens = usage.InputTokens * claudePercent / 100
		usage.OutputTokens = usage.OutputTokens * claudePercent / 100
	}
	c.count(&usage)
	return ErrEstimated
}
