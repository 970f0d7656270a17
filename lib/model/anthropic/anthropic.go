// Package anthropic reaches Claude through the Messages API, version 2023-06-01.
//
// The SDK is held at v1.26, which has all that is used here. Its later releases
// link every beta API's types into a program: 5 MB more by v1.84.
package anthropic

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/anthropics/anthropic-sdk-go/packages/param"

	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/size"
	"github.com/judge/judge/lib/model/internal/web"
)

const (
	// DefaultModel is fast and cheap, which suits short judgments.
	DefaultModel = "claude-haiku-5-5"
	// DefaultURL is Anthropic's own address.
	DefaultURL = "https://api.anthropic.com"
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
	// The service alone, not sdk.NewClient, which would link every other API.
	return &client{model: cmp.Or(o.Model, DefaultModel), messages: sdk.NewMessageService(
		option.WithBaseURL(base),
		option.WithAPIKey(o.APIKey),
		option.WithHTTPClient(web.Client()),
		option.WithMaxRetries(0),
		// Without a timeout the SDK refuses a high token limit. The caller's
		// context sets the real one.
		option.WithRequestTimeout(time.Hour),
	)}
}

type client struct {
	model    string
	messages sdk.MessageService
}

func (c *client) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	res, err := c.messages.New(ctx, c.params(r), option.WithMiddleware(screen(r)))
	if err != nil || res == nil {
		return model.Reply{}, explain(ctx, err)
	}
	reply := model.Reply{Model: cmp.Or(string(res.Model), c.model), Usage: usage(res.Usage)}
	switch res.StopReason {
	case sdk.StopReasonEndTurn:
		reply.JSON, err = r.Accept(text(res))
	case sdk.StopReasonRefusal:
		err = model.Errorf(model.Refused, "the model refused to answer")
	default:
		err = model.Errorf(model.CutOff, "the model's reply was cut off")
	}
	return reply, err
}

func (c *client) params(r model.Request) sdk.MessageNewParams {
	// The SDK's own type holds the schema in a map, which would lose the order
	// of its fields.
	type format struct {
		Type   string       `json:"type"`
		Schema model.Schema `json:"schema"`
	}
	p := sdk.MessageNewParams{
		Model:        sdk.Model(c.model),
		MaxTokens:    int64(size.MaxTokens(r.Schema)),
		System:       []sdk.TextBlockParam{{Text: r.Instructions}},
		Messages:     []sdk.MessageParam{sdk.NewUserMessage(sdk.NewTextBlock(r.Input))},
		OutputConfig: sdk.OutputConfigParam{Format: param.Override[sdk.JSONOutputFormatParam](format{"json_schema", r.Schema})},
	}
	if c.model == DefaultModel {
		p.OutputConfig.Effort = sdk.OutputConfigEffortLow // older models refuse this field
	}
	return p
}

// text joins the text blocks; a thinking block may come first.
func text(res *sdk.Message) string {
	var b strings.Builder
	for _, block := range res.Content {
		if block.Type == "text" {
			b.WriteString(block.Text)
		}
	}
	return b.String()
}

func usage(u sdk.Usage) *model.Usage {
	if !u.JSON.InputTokens.Valid() || !u.JSON.OutputTokens.Valid() {
		return nil
	}
	return &model.Usage{
		InputTokens:  u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens,
		OutputTokens: u.OutputTokens,
	}
}

// screen reads the response to r before the SDK does, which would read any
// length, and whose errors quote the body and lose the status of one that is not
// JSON.
func screen(r model.Request) option.Middleware {
	return func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		res, err := next(req)
		if err != nil {
			return nil, web.Unreachable(req.Context(), err)
		}
		res.Body = http.MaxBytesReader(nil, res.Body, web.MaxResponse)
		if res.StatusCode == http.StatusOK {
			return res, nil
		}
		defer res.Body.Close()
		body, _ := io.ReadAll(res.Body) // the status says enough without it
		return nil, web.Failure(r, res.StatusCode, res.Header, body)
	}
}

func explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return web.Unreachable(ctx, err)
	case model.CodeOf(err) != "":
		return err
	}
	return model.Errorf(model.Unavailable, "the server's response is not a whole message; check --base-url")
}
