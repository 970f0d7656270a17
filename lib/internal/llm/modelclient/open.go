// Package modelclient sets up the model that the settings name, and adds what every
// caller wants around it: a limit on parallel calls, retries, one repair round,
// the cause of each failure, a spending cap and a cache.
package modelclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/llm/budget"
	"github.com/judge/judge/lib/internal/plumbing/loopback"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/anthropic"
	"github.com/judge/judge/lib/model/claudecli"
	"github.com/judge/judge/lib/model/grokbot"
	"github.com/judge/judge/lib/model/openai"
)

// The backends.
const (
	ClaudeCLI = "claude-cli"
	Anthropic = "anthropic"
	OpenAI    = "openai"
	XAI       = "xai"
	GrokBot   = "grok-bot"
)

// Names lists the backends.
func Names() []string { return []string{ClaudeCLI, Anthropic, OpenAI, XAI, GrokBot} }

const (
	defaultXAIModel   = "grok-4.7"
	defaultXAIURL     = "https://api.x.ai/v1"
	defaultTimeout    = 2 * time.Minute
	defaultJobs       = 8
	defaultClaudeJobs = 2 // each is a whole process
	maxJobs           = 256
	maxTemperature    = 2
)

// Options are a backend's settings and the circumstances of a run.
type Options struct {
	config.Backend
	// Store keeps the cache and the daily count. Without one, they last as long
	// as the Client.
	Store *store.Store
	// Daily, if set, makes MaxCalls a cap for each day, shared by all processes
	// that give this purpose. Otherwise it is a cap on the Client's life.
	Daily budget.Purpose
	// TokenBudget, unless 0, is a cap on the tokens in and out over the Client's life.
	TokenBudget int64
	// Estimate counts the calls that would be made, and makes none.
	Estimate bool
	// Drain lets a call that has begun finish although its context ends.
	Drain bool
	Now   func() time.Time
	Zone  *time.Location
}

// Open checks the settings and returns a Client for them. It makes no call.
func Open(o Options) (*Client, error) {
	var err error
	if o.Backend, err = WithDefaults(o.Backend); err != nil {
		return nil, err
	}
	ctx := context.Background()
	later := hasKeyCommand(o.Backend)
	header, err := lookUpHeaders(ctx, o.Headers, !o.Estimate && !later)
	if err != nil {
		return nil, err
	}
	var m model.Model
	switch {
	case o.Estimate && o.Name != GrokBot: // an estimate needs no key, but the cache goes by the Bot's id
	case later:
		m, err = connectLater(o.Backend)
	default:
		m, err = connect(ctx, o.Backend, header)
	}
	if err != nil {
		return nil, err
	}
	c := newClient(m, o)
	c.tuning = tuning(o.Backend, header)
	if o.Estimate {
		return c, nil
	}
	return c, c.log.check()
}

// WithDefaults checks the settings and fills in what they leave out, except
// for the key.
func WithDefaults(b config.Backend) (config.Backend, error) {
	jobs := defaultJobs
	limit := config.Limit(budget.DefaultMaxCalls)
	switch b.Name {
	case ClaudeCLI:
		b.Model = cmp.Or(b.Model, claudecli.DefaultModel)
		jobs = defaultClaudeJobs
	case Anthropic:
		b.Model = cmp.Or(b.Model, anthropic.DefaultModel)
		b.BaseURL = cmp.Or(b.URL(), anthropic.DefaultURL)
	case OpenAI:
		b.BaseURL = cmp.Or(b.URL(), openai.DefaultURL)
	case XAI:
		b.Model = cmp.Or(b.Model, defaultXAIModel)
		b.BaseURL = cmp.Or(b.BaseURL, defaultXAIURL)
	case GrokBot:
		b.Model = grokbot.Name
		b.Jobs = 1 // a Bot does one task at a time
		limit = config.Unlimited
	case "ollama", "llama.cpp", "llama", "vllm":
		return b, fmt.Errorf(
			"for %s use --backend openai with its address, such as --base-url http://127.0.0.1:11434/v1", b.Name)
	default:
		return b, fmt.Errorf("no backend %q; %s", b.Name, suggest.Hint(b.Name, Names()))
	}
	b.Jobs = cmp.Or(b.Jobs, jobs)
	b.MaxCalls = cmp.Or(b.MaxCalls, &limit)
	return b, check(b)
}

func check(b config.Backend) error {
	base, err := url.Parse(b.BaseURL)
	isWebAddress := err == nil && base.Host != "" && (base.Scheme == "http" || base.Scheme == "https")
	runsProgram := b.Name == ClaudeCLI || b.Name == GrokBot
	switch {
	case b.Jobs < 1 || b.Jobs > maxJobs:
		return fmt.Errorf("--jobs must be from 1 to %d", maxJobs)
	case !slices.Contains([]string{"", "max_tokens", "max_completion_tokens"}, b.TokenField):
		return errors.New(`token_field must be "max_tokens" or "max_completion_tokens"`)
	case b.MaxTokens < 0:
		return errors.New("max_tokens must be 1 or more")
	case b.Temperature != nil && !(*b.Temperature >= 0 && *b.Temperature <= maxTemperature): // NaN too
		return fmt.Errorf("the temperature must be from 0 to %d", maxTemperature)
	case runsProgram && (b.MaxTokens != 0 || b.Temperature != nil || len(b.Headers) > 0):
		return fmt.Errorf("the %s backend runs a program and has no use for max_tokens, temperature or headers", b.Name)
	case b.BaseURL == "":
		return nil
	case runsProgram:
		return fmt.Errorf("the %s backend runs a program and has no use for --base-url", b.Name)
	case !isWebAddress:
		return errors.New("--base-url must look like http://127.0.0.1:11434/v1")
	case b.Model == "" && !loopback.IsURL(b.BaseURL):
		return errors.New("the openai backend needs --model; for a server of your own, also --base-url")
	}
	return nil
}

func connect(ctx context.Context, b config.Backend, header http.Header) (model.Model, error) {
	switch b.Name {
	case ClaudeCLI:
		return claudecli.New(claudecli.Options{Command: b.ClaudeCommand, Model: b.Model}), nil
	case GrokBot:
		return OpenBot()
	}
	key, err := apiKey(ctx, b)
	if err != nil {
		return nil, err
	}
	if b.Name == Anthropic {
		return anthropic.New(anthropic.Options{
			APIKey: key, Model: b.Model, BaseURL: b.BaseURL,
			MaxTokens: b.MaxTokens, Temperature: b.Temperature, Header: header,
		}), nil
	}
	opts := openai.Options{
		APIKey: key, Model: cmp.Or(b.Model, "default"), BaseURL: b.BaseURL, TokenField: b.TokenField,
		MaxTokens: b.MaxTokens, Temperature: b.Temperature, Header: header,
	}
	if b.Name == XAI && b.Model == defaultXAIModel {
		opts.Effort = "low" // its own default is high; some other models refuse the field
	}
	return openai.New(opts)
}

func apiKey(ctx context.Context, b config.Backend) (string, error) {
	if b.APIKey.IsSet() {
		key, err := secret.Value(ctx, b.APIKey)
		if err != nil {
			return "", fmt.Errorf("api_key: %w", err)
		}
		return key, checkKey("api_key", key)
	}
	variable := strings.ToUpper(b.Name) + "_API_KEY"
	key := strings.TrimSpace(os.Getenv(variable))
	localServer := b.Name == OpenAI && loopback.IsURL(b.BaseURL)
	if key == "" && !localServer && !hasCredential(b.Headers) {
		return "", fmt.Errorf(
			"the %s backend needs a key: set %s, or api_key_file or api_key_command in the config", b.Name, variable)
	}
	return key, checkKey(variable, key)
}

func checkKey(name, key string) error {
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Errorf("%s has a line break or another odd character in it; give the key alone", name)
	}
	return nil
}
