// Package anthropic reaches Claude through the Messages API, version 2023-06-01.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/size"
	"github.com/judge/judge/lib/model/internal/web"
)

const (
	// DefaultModel is fast and cheap, which suits short judgments.
	DefaultModel = "claude-haiku-5-5"
	// DefaultURL is Anthropic's own address.
	DefaultURL = "https://api.anthropic.com"

	apiVersion = "2023-06-01"
)

// Options say which account and model to use. Nothing is read from the
// environment.
type Options struct {
	APIKey string
	// Model defaults to DefaultModel.
	Model string
	// BaseURL defaults to DefaultURL.
	BaseURL string
	// MaxTokens, unless 0, caps each reply in place of the request's Room.
	MaxTokens int
	// Temperature is sent only if it is set, since the newer models refuse it.
	Temperature *float64
	// Header holds more headers for each request.
	Header http.Header
}

// New returns a model on the Messages API.
func New(o Options) model.Model {
	base := strings.TrimSuffix(strings.TrimRight(cmp.Or(o.BaseURL, DefaultURL), "/"), "/v1")
	header := http.Header{}
	header.Set("Accept", "application/json")
	header.Set("Anthropic-Version", apiVersion)
	if o.APIKey != "" {
		header.Set("X-Api-Key", o.APIKey)
	}
	o.Model = cmp.Or(o.Model, DefaultModel)
	return &client{
		Options:    o,
		endpoint:   web.New(base+"/v1/messages", o.APIKey, header, o.Header),
		mayBeSmall: base != DefaultURL,
	}
}

type client struct {
	Options
	endpoint   *web.Endpoint
	mayBeSmall bool // in context: llama.cpp and Ollama have this API too
}

func (c *client) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	body, err := web.Post(ctx, c.endpoint, r, c.request(r))
	if err != nil {
		return model.Reply{}, err
	}
	var res response
	if err := json.Unmarshal(body, &res); err != nil || res.Content == nil {
		return model.Reply{}, c.endpoint.Quote(web.WrongAPI("a whole message"), body)
	}
	reply := model.Reply{Model: cmp.Or(res.Model, c.Model), Usage: res.usage()}
	switch res.StopReason {
	case "refusal":
		err = model.Errorf(model.Refused, "the model refused to answer")
	case "max_tokens", "model_context_window_exceeded":
		reply.JSON, err = r.AcceptCut(res.text())
	default:
		reply.JSON, err = r.Accept(res.text())
	}
	return reply, c.endpoint.Quote(err, body)
}

func (c *client) request(r model.Request) request {
	req := request{
		Model:       c.Model,
		MaxTokens:   cmp.Or(c.MaxTokens, size.MaxTokens(r, c.mayBeSmall)),
		Temperature: c.Temperature,
		System:      []block{{Type: "text", Text: r.SystemPrompt()}},
		Messages:    []message{{Role: "user", Content: []block{{Type: "text", Text: r.Input}}}},
	}
	if r.Plain {
		return req
	}
	req.Output = &outputConfig{Format: format{Type: "json_schema", Schema: r.Schema}}
	// Older models refuse this field. A gateway or a date may add to the model's name.
	if strings.Contains(c.Model, DefaultModel) {
		req.Output.Effort = "low"
	}
	return req
}

type request struct {
	Model       string        `json:"model"`
	MaxTokens   int           `json:"max_tokens"`
	Temperature *float64      `json:"temperature,omitempty"`
	System      []block       `json:"system"`
	Messages    []message     `json:"messages"`
	Output      *outputConfig `json:"output_config,omitempty"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type outputConfig struct {
	Effort string `json:"effort,omitempty"`
	Format format `json:"format"`
}

type format struct {
	Type   string       `json:"type"`
	Schema model.Schema `json:"schema"`
}

type response struct {
	Model      string  `json:"model"`
	Content    []block `json:"content"`
	StopReason string  `json:"stop_reason"`
	Usage      struct {
		Input      *int64 `json:"input_tokens"`
		Output     *int64 `json:"output_tokens"`
		CacheRead  int64  `json:"cache_read_input_tokens"`
		CacheWrite int64  `json:"cache_creation_input_tokens"`
	} `json:"usage"`
}

// text joins the text blocks; a thinking block may come first.
func (r response) text() string {
	var text strings.Builder
	for _, b := range r.Content {
		if b.Type == "text" {
			text.WriteString(b.Text)
		}
	}
	return text.String()
}

func (r response) usage() *model.Usage {
	u := r.Usage
	if u.Input == nil || u.Output == nil {
		return nil
	}
	return &model.Usage{InputTokens: *u.Input + u.CacheRead + u.CacheWrite, OutputTokens: *u.Output}
}
