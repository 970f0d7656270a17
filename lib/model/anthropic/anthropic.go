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
}

// New returns a model on the Messages API.
func New(o Options) model.Model {
	base := strings.TrimSuffix(strings.TrimRight(cmp.Or(o.BaseURL, DefaultURL), "/"), "/v1")
	header := http.Header{}
	header.Set("Accept", "application/json")
	header.Set("Anthropic-Version", apiVersion)
	header.Set("X-Api-Key", o.APIKey)
	return &client{
		model:    cmp.Or(o.Model, DefaultModel),
		endpoint: base + "/v1/messages",
		header:   header,
		http:     web.Client(),
	}
}

type client struct {
	model    string
	endpoint string
	header   http.Header
	http     *http.Client
}

func (c *client) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	body, err := web.Post(ctx, c.http, c.endpoint, c.header, r, c.request(r))
	if err != nil {
		return model.Reply{}, err
	}
	var res response
	if err := json.Unmarshal(body, &res); err != nil || res.Content == nil {
		return model.Reply{}, web.WrongAPI("a whole message")
	}
	reply := model.Reply{Model: cmp.Or(res.Model, c.model), Usage: res.usage()}
	switch res.StopReason {
	case "end_turn":
		reply.JSON, err = r.Accept(res.text())
	case "refusal":
		err = model.Errorf(model.Refused, "the model refused to answer")
	default:
		err = model.Errorf(model.CutOff, "the model's reply was cut off")
	}
	return reply, err
}

func (c *client) request(r model.Request) request {
	req := request{
		Model:     c.model,
		MaxTokens: size.MaxTokens(r.Schema),
		System:    []block{{Type: "text", Text: r.Instructions}},
		Messages:  []message{{Role: "user", Content: []block{{Type: "text", Text: r.Input}}}},
		Output:    outputConfig{Format: format{Type: "json_schema", Schema: r.Schema}},
	}
	if c.model == DefaultModel {
		req.Output.Effort = "low" // older models refuse this field
	}
	return req
}

type request struct {
	Model     string       `json:"model"`
	MaxTokens int          `json:"max_tokens"`
	System    []block      `json:"system"`
	Messages  []message    `json:"messages"`
	Output    outputConfig `json:"output_config"`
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
