// Package questions answers whole System One requests. The command line, the
// HTTP API and the MCP tools all call it, and add nothing but their transport.
package questions

import (
	"cmp"
	"context"
	"errors"
	"math"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/plumbing/randomid"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/grokbot"
	"github.com/judge/judge/lib/question"
)

// Semantics says what the probabilities in a Response are.
const Semantics = "llm_estimate_uncalibrated"

// A Service answers requests with the backend for questions. It is safe for
// concurrent use. A server gives it Options.Daily and a Store.
//
// The Bot's settings are read for each request, so a server that was started
// before `judge-grok configure` works after it.
type Service struct {
	opts modelclient.Options

	mu      sync.Mutex
	client  *modelclient.Client
	bridge  modelclient.Bridge // that client was opened with
	retired []*modelclient.Client
	closed  bool

	requests, failures atomic.Int64
}

// New returns a Service. With no backend named, it uses the Bot if one is set
// up. It opens nothing until it is asked.
func New(opts modelclient.Options) *Service { return &Service{opts: opts} }

// A Response is System One's, with the fields that Grok Judge Bridge adds.
type Response struct {
	Model          string           `json:"model"`
	Answers        question.Answers `json:"answers"`
	Usage          Usage            `json:"usage"`
	Backend        string           `json:"backend"`
	RequestedModel string           `json:"requested_model"`
	Semantics      string           `json:"probability_semantics"`
	TaskID         string           `json:"task_id"`
	ElapsedSeconds float64          `json:"elapsed_seconds"`
}

// Usage counts the last attempt and all attempts. What the backend did not
// report is null.
type Usage struct {
	InputTokens       *int64  `json:"input_tokens"`
	OutputTokens      *int64  `json:"output_tokens"`
	InputTokensTotal  *int64  `json:"input_tokens_total"`
	OutputTokensTotal *int64  `json:"output_tokens_total"`
	Retries           int     `json:"n_retries"`
	Repairs           int     `json:"n_retries_malformed_structure"`
	Latency           float64 `json:"latency"` // seconds
}

// Evaluate answers every question of a request, given as the bytes that the
// caller sent, or none. Its error is always an *Error.
func (s *Service) Evaluate(ctx context.Context, request []byte) (Response, error) {
	return s.EvaluateAs(ctx, request, grokbot.Name)
}

// EvaluateAs is Evaluate with another default for the request's "model".
func (s *Service) EvaluateAs(ctx context.Context, request []byte, defaultModel string) (Response, error) {
	s.requests.Add(1)
	response, err := s.evaluate(ctx, request, defaultModel)
	if err != nil {
		s.failures.Add(1)
	}
	return response, err
}

func (s *Service) evaluate(ctx context.Context, request []byte, defaultModel string) (Response, error) {
	start := time.Now()
	req, err := question.ParseRequest(request)
	if err != nil {
		return Response{}, Explain(err, "")
	}
	req.Model = cmp.Or(req.Model, defaultModel)
	client, err := s.Client()
	if !s.accepts(req.Model, client) {
		return Response{}, &Error{Code: UnsupportedModel, Err: errors.New(
			`model: must be "grok-bot", "jev-…" or the model that is set up, all of which mean that one; ` +
				`choose another with --backend and --model`)}
	}
	if err != nil {
		return Response{}, err
	}
	var out modelclient.Outcome
	call := func(ctx context.Context, r model.Request) (model.Reply, error) {
		var err error
		out, err = client.Call(ctx, r)
		return out.Reply, err
	}
	answers, err := req.Questions.Ask(ctx, model.Func(call), req.State)
	if err != nil {
		return Response{}, Explain(err, out.TaskID)
	}
	elapsed := time.Since(start).Seconds()
	return Response{
		Model:          out.Model,
		Answers:        answers,
		Usage:          usageOf(out, elapsed),
		Backend:        wireName(client.Settings().Name),
		RequestedModel: req.Model,
		Semantics:      Semantics,
		TaskID:         cmp.Or(out.TaskID, randomid.Task()),
		ElapsedSeconds: math.Round(elapsed*1000) / 1000,
	}, nil
}

// accepts reports whether a request's model stands for the backend in use. A
// request never chooses the model, so a client cannot pick a dearer one.
func (s *Service) accepts(name string, client *modelclient.Client) bool {
	settings := s.opts.Backend
	if client != nil {
		settings = client.Settings()
	}
	return name == grokbot.Name || strings.HasPrefix(name, "jev-") || name == settings.Name || name == settings.Model
}

func usageOf(out modelclient.Outcome, latency float64) Usage {
	u := Usage{Retries: out.Retries, Repairs: out.Repairs, Latency: latency}
	if last := out.Usage; last != nil {
		u.InputTokens = &last.InputTokens
		u.OutputTokens = &last.OutputTokens
	}
	if all := out.Total; all != nil {
		u.InputTokensTotal = &all.InputTokens
		u.OutputTokensTotal = &all.OutputTokens
	}
	return u
}

// wireName spells the Bot's backend as the bridge does.
func wireName(name string) string {
	if name == modelclient.GrokBot {
		return "grok_bot"
	}
	return name
}

var errNoBackend = errors.New(`no model is set up for questions. Choose one:
  a logged-in Claude Code:  --backend claude-cli
  an API key:               --backend anthropic, xai or openai
  a local server:           --backend openai --base-url http://127.0.0.1:11434/v1 --model NAME
  a Grok Bot:               judge-grok configure --bot-id ID --mcp-command-json '["node","/path/to/grok-bot-mcp.mjs"]'
To keep a choice, put {"grok":{"backend":"NAME"}} in the config file`)

// Client returns the backend in use. Its error is an *Error.
func (s *Service) Client() (*modelclient.Client, error) {
	opts := s.opts
	opts.Name = cmp.Or(opts.Name, modelclient.GrokBot)
	var bridge modelclient.Bridge
	if opts.Name == modelclient.GrokBot {
		var err error
		bridge, err = modelclient.ReadBridge()
		if s.opts.Name == "" && errors.Is(err, modelclient.ErrNoBot) {
			return nil, &Error{Code: NotConfigured, Err: errNoBackend}
		}
		if err != nil {
			return nil, &Error{Code: NotConfigured, Err: err}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, &Error{Code: Cancelled, Err: context.Canceled}
	}
	if s.client == nil || !reflect.DeepEqual(bridge, s.bridge) {
		client, err := modelclient.Open(opts)
		if err != nil {
			return nil, &Error{Code: NotConfigured, Err: err}
		}
		if s.client != nil {
			s.retired = append(s.retired, s.client) // it may still be waiting for a reply
		}
		s.client = client
		s.bridge = bridge
	}
	return s.client, nil
}

// Close ends any process that the backend keeps.
func (s *Service) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range append(s.retired, s.client) {
		if client != nil {
			err = errors.Join(err, client.Close())
		}
	}
	s.client = nil
	s.retired = nil
	s.closed = true
	return err
}
