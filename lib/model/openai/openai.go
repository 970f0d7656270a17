// Package openai reaches any server with OpenAI's Chat Completions API: OpenAI,
// xAI, Ollama, llama.cpp, vLLM.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/size"
	"github.com/judge/judge/lib/model/internal/web"
)

// DefaultURL is OpenAI's own address.
const DefaultURL = "https://api.openai.com/v1"

// Options say which server and model to use.
type Options struct {
	// BaseURL is what comes before /chat/completions. The default is DefaultURL,
	// and a bare host gets /v1.
	BaseURL string
	// APIKey may be empty for a server that wants none.
	APIKey string
	Model  string
	// TokenField is "max_completion_tokens" or "max_tokens". The default is the
	// first for OpenAI, whose newer models refuse the second, and the second
	// elsewhere, since Ollama knows no other.
	TokenField string
	// MaxTokens, unless 0, caps each reply in place of the request's Room.
	MaxTokens int
	// Temperature is sent only if it is set, since reasoning models refuse it.
	Temperature *float64
	// Effort is how hard the model thinks, such as "low", if it is to be told.
	Effort string
	// Header holds more headers for each request.
	Header http.Header
}

// New returns a model on that server.
func New(o Options) (model.Model, error) {
	base, err := url.Parse(cmp.Or(o.BaseURL, DefaultURL))
	if err != nil || base.Host == "" {
		return nil, model.Errorf(model.Denied, "the base URL must look like http://127.0.0.1:11434/v1")
	}
	base.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), "/v1")
	header := http.Header{}
	if o.APIKey != "" {
		header.Set("Authorization", "Bearer "+o.APIKey)
	}
	host := base.Hostname()
	hostedByOpenAI := host == "api.openai.com" || strings.HasSuffix(host, ".openai.azure.com")
	if o.TokenField == "" && hostedByOpenAI {
		o.TokenField = "max_completion_tokens"
	}
	return &client{
		Options:    o,
		endpoint:   web.New(base.JoinPath("chat/completions").String(), o.APIKey, header, o.Header),
		mayBeSmall: !hostedByOpenAI && host != "api.x.ai",
	}, nil
}

type client struct {
	Options
	endpoint   *web.Endpoint
	mayBeSmall bool // in context
}

func (c *client) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	body, err := web.Post(ctx, c.endpoint, r, c.request(r))
	if err != nil {
		return model.Reply{}, err
	}
	var res response
	if err := json.Unmarshal(body, &res); err != nil || len(res.Choices) == 0 {
		return model.Reply{}, c.endpoint.Quote(web.WrongAPI("a chat completion"), body)
	}
	reply := model.Reply{Model: cmp.Or(res.Model, c.Model), Usage: res.usage()}
	err = res.checkWasRead(r)
	if err == nil {
		reply.JSON, err = res.Choices[0].answer(r)
	}
	return reply, c.endpoint.Quote(err, body)
}

func (c *client) request(r model.Request) request {
	req := request{
		Model:       c.Model,
		Messages:    []message{{Role: "system", Content: r.SystemPrompt()}, {Role: "user", Content: r.Input}},
		Temperature: c.Temperature,
	}
	if !r.Plain {
		req.Format = &format{Type: "json_schema", JSONSchema: namedSchema{Name: "answer", Strict: true, Schema: r.Schema}}
		req.Effort = c.Effort
	}
	limit := cmp.Or(c.MaxTokens, size.MaxTokens(r, c.mayBeSmall))
	if c.TokenField == "max_completion_tokens" {
		req.MaxCompletionTokens = limit
	} else {
		req.MaxTokens = limit
	}
	return req
}

type request struct {
	Model               string    `json:"model"`
	Messages            []message `json:"messages"`
	Format              *format   `json:"response_format,omitempty"`
	Effort              string    `json:"reasoning_effort,omitempty"`
	Temperature         *float64  `json:"temperature,omitempty"`
	MaxTokens           int       `json:"max_tokens,omitempty"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type format struct {
	Type       string      `json:"type"`
	JSONSchema namedSchema `json:"json_schema"`
}

type namedSchema struct {
	Name   string       `json:"name"`
	Strict bool         `json:"strict"`
	Schema model.Schema `json:"schema"`
}
