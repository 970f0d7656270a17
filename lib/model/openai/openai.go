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
}

// New returns a model on that server.
func New(o Options) (model.Model, error) {
	base, err := url.Parse(cmp.Or(o.BaseURL, DefaultURL))
	if err != nil || base.Host == "" {
		return nil, model.Errorf(model.Denied, "the base URL must look like http://127.0.0.1:11434/v1")
	}
	base.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), "/v1")
	c := &client{Options: o, endpoint: base.JoinPath("chat/completions").String(), http: web.Client()}
	host := base.Hostname()
	hostedByOpenAI := host == "api.openai.com" || strings.HasSuffix(host, ".openai.azure.com")
	if o.TokenField == "" && hostedByOpenAI {
		c.TokenField = "max_completion_tokens"
	}
	return c, nil
}

type client struct {
	Options
	endpoint string
	http     *http.Client
}

func (c *client) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	header := http.Header{}
	if c.APIKey != "" {
		header.Set("Authorization", "Bearer "+c.APIKey)
	}
	body, err := web.Post(ctx, c.http, c.endpoint, header, r, c.request(r))
	if err != nil {
		return model.Reply{}, err
	}
	var res response
	if err := json.Unmarshal(body, &res); err != nil || len(res.Choices) == 0 {
		return model.Reply{}, web.WrongAPI("a chat completion")
	}
	reply := model.Reply{Model: cmp.Or(res.Model, c.Model), Usage: res.usage()}
	switch choice := res.Choices[0]; {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		err = model.Errorf(model.Refused, "the model refused to answer")
	case choice.FinishReason != "stop":
		err = model.Errorf(model.CutOff, "the model's reply was cut off")
	default:
		reply.JSON, err = r.Accept(choice.Message.Content)
	}
	return reply, err
}

func (c *client) request(r model.Request) request {
	req := request{
		Model:    c.Model,
		Messages: []message{{Role: "system", Content: r.Instructions}, {Role: "user", Content: r.Input}},
		Format:   format{Type: "json_schema", JSONSchema: namedSchema{Name: "answer", Strict: true, Schema: r.Schema}},
	}
	if c.TokenField == "max_completion_tokens" {
		req.MaxCompletionTokens = size.MaxTokens(r.Schema)
	} else {
		req.MaxTokens = size.MaxTokens(r.Schema)
	}
	return req
}

// A request has no sampling fields: reasoning models refuse them.
type request struct {
	Model               string    `json:"model"`
	Messages            []message `json:"messages"`
	Format              format    `json:"response_format"`
	MaxTokens           int       `json:"max_tokens,omitempty"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Refusal string `json:"refusal,omitempty"`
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

type response struct {
	Model   string `json:"model"`
	Choices []struct {
		Message      message `json:"message"`
		FinishReason string  `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		Prompt     *int64 `json:"prompt_tokens"`
		Completion *int64 `json:"completion_tokens"`
		Total      int64  `json:"total_tokens"`
	} `json:"usage"`
}

func (r response) usage() *model.Usage {
	u := r.Usage
	if u.Prompt == nil || u.Completion == nil {
		return nil
	}
	// xAI leaves reasoning out of completion_tokens, but not out of the total.
	return &model.Usage{InputTokens: *u.Prompt, OutputTokens: max(*u.Completion, u.Total-*u.Prompt)}
}
