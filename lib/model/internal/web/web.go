// Package web holds what the HTTP backends share: a client, and the reading of
// failures.
package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/complaint"
)

// MaxResponse is the most that is read of any response.
const MaxResponse = 16 << 20

// Client returns a client that keeps a connection for each parallel call, and
// follows no redirect, which would carry the key and the text somewhere else.
func Client() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 256,
			IdleConnTimeout:     90 * time.Second,
			TLSHandshakeTimeout: 15 * time.Second,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Unreachable explains a request that got no whole response.
func Unreachable(ctx context.Context, err error) error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return model.Errorf(model.Timeout, "the model did not answer in time")
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err // the URL may hold a password
	}
	return model.Errorf(model.Unavailable, "cannot reach the model's server: %w", err)
}

// Failure explains an unsuccessful response to r. Servers quote keys and prompts
// in their messages, so the body is searched for known causes but never repeated.
func Failure(r model.Request, status int, header http.Header, body []byte) error {
	code, advice := diagnose(status, complaint.About(r, string(body)))
	return &model.Error{
		Code:       code,
		Err:        fmt.Errorf("the model's server answered %d%s: %s", status, label(body), advice),
		RetryAfter: transport.RetryAfter(header.Get("Retry-After")),
	}
}

func diagnose(status int, body complaint.Text) (model.Code, string) {
	switch {
	case status >= 500 || status == http.StatusRequestTimeout:
		return model.Unavailable, "it is failing or overloaded; try again later"
	case status == http.StatusPaymentRequired || body.Says("insufficient_quota", "spend_limit_reached", "credit balance", "spending limit"):
		return model.Denied, "the quota is spent; add credit or raise the limit"
	case status == http.StatusTooManyRequests:
		return model.Unavailable, "too many requests; lower --jobs"
	case status == http.StatusUnauthorized || status == http.StatusForbidden || body.Says("incorrect api key", "api key not valid"):
		return model.Denied, "the key is wrong or may not use this model; check it"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || body.Says("model_not_found", "model not found"):
		return model.Denied, "no such model or address; check --model and --base-url"
	case status < 400:
		return model.Denied, "it redirects; give the final address as --base-url"
	case status == http.StatusRequestEntityTooLarge || body.Says("context_length", "context_size", "context length", "prompt is too long"):
		return model.TooLarge, "the input is too long for this model; shorten it or give the model more context"
	case body.Says("max_completion_tokens"):
		return model.Rejected, `it wants another name for the token limit; set "token_field" in the config`
	}
	return model.Rejected, "it rejects the request; check that the model supports JSON-schema output"
}

// label returns the error's machine-readable name, if it looks like one.
func label(body []byte) string {
	for _, path := range [...]string{"error.details.error_code", "error.code", "error.type"} {
		name := gjson.GetBytes(body, path).Str
		if name != "" && len(name) <= 48 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == "" {
			return " (" + name + ")"
		}
	}
	return ""
}
