// Package openai reaches any server with OpenAI's Chat Completions API: OpenAI,
// xAI, Ollama, llama.cpp, vLLM.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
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
	if host := base.Hostname(); o.TokenField == "" && (host == "api.openai.com" || strings.HasSuffix(host, ".openai.azure.com")) {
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
	body, err := c.post(ctx, r)
	if err != nil {
		return model.Reply{}, err
	}
	var res response
	if err := json.Unmarshal(body, &res); err != nil || len(res.Choices) == 0 {
		return model.Reply{}, model.Errorf(model.Unavailable, "the server's response is not a chat completion; check --base-url")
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

func (c *client) post(ctx context.Context, r model.Request) ([]byte, error) {
	body, err := json.Marshal(c.request(r))
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, web.Unreachable(ctx, err)
	}
	req.Header.Set("Content-Type", "application/json")
	if c.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+c.APIKey)
	}
	res, err := c.http.Do(req)
	if err != nil {
		return nil, web.Unreachable(ctx, err)
	}
	defer res.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(res.Body, web.MaxResponse)); err != nil {
		return nil, web.Unreachable(ctx, err)
	}
	if res.StatusCode != http.StatusOK {
		return nil, web.Failure(r, res.StatusCode, res.Header, body)
	}
	return body, nil
}
