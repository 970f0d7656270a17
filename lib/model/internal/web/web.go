// Package web holds what the HTTP backends share: a client, and the reading of
// failures.
package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/complaint"
)

// maxResponse is the most that is read of any response.
const maxResponse = 16 << 20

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

// Post sends body, which is the wire form of r, as JSON. It returns the body of
// a successful response.
func Post[Body any](
	ctx context.Context, client *http.Client, endpoint string, header http.Header, r model.Request, body Body,
) ([]byte, error) {
	sent, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(sent))
	if err != nil {
		return nil, unreachable(ctx, err)
	}
	maps.Copy(req.Header, header)
	req.Header.Set("Content-Type", "application/json")
	res, err := client.Do(req)
	if err != nil {
		return nil, unreachable(ctx, err)
	}
	defer res.Body.Close()
	received, err := io.ReadAll(io.LimitReader(res.Body, maxResponse))
	if res.StatusCode != http.StatusOK { // the status says enough, even if the body is cut short
		return nil, Failure(r, res.StatusCode, res.Header, withoutKey(received, header))
	}
	if err != nil {
		return nil, unreachable(ctx, err)
	}
	return received, nil
}

// withoutKey removes the request's key from a response that quotes it.
func withoutKey(body []byte, sent http.Header) []byte {
	for _, name := range []string{"Authorization", "X-Api-Key"} {
		if key := strings.TrimPrefix(sent.Get(name), "Bearer "); key != "" {
			body = bytes.ReplaceAll(body, []byte(key), []byte("[key]"))
		}
	}
	return body
}

// WrongAPI is the error for a successful response that is not the kind expected.
func WrongAPI(expected string) error {
	return &model.Error{
		Code:   model.Unavailable,
		Err:    fmt.Errorf("the server's response is not %s", expected),
		Remedy: model.CheckURL,
	}
}

// unreachable explains a request that got no whole response.
func unreachable(ctx context.Context, err error) error {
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
	failure := diagnose(status, complaint.About(r, string(body)))
	failure.Err = fmt.Errorf("the model's server answered %d%s: %w", status, label(body), failure.Err)
	failure.RetryAfter = transport.RetryAfter(header.Get("Retry-After"))
	const longestSaid = 500
	failure.Said = fmt.Sprintf("%.*s", longestSaid, cmp.Or(gjson.GetBytes(body, "error.message").Str, string(body)))
	return failure
}

func diagnose(status int, body complaint.Text) *model.Error {
	failure := func(code model.Code, cause string, remedy model.Remedy) *model.Error {
		return &model.Error{Code: code, Err: errors.New(cause), Remedy: remedy}
	}
	quotaSpent := status == http.StatusPaymentRequired ||
		body.Says("insufficient_quota", "spend_limit_reached", "credit balance", "spending limit")
	badKey := status == http.StatusUnauthorized || status == http.StatusForbidden ||
		body.Says("incorrect api key", "api key not valid")
	notFound := status == http.StatusNotFound || status == http.StatusMethodNotAllowed ||
		body.Says("model_not_found", "model not found")
	tooLong := status == http.StatusRequestEntityTooLarge ||
		body.Says("context_length", "context_size", "context length", "prompt is too long")
	switch {
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return failure(model.Unavailable, "it is failing or overloaded; try again later", "")
	case quotaSpent:
		return failure(model.Denied, "the quota is spent; add credit or raise the limit", "")
	case status == http.StatusTooManyRequests:
		return failure(model.Unavailable, "too many requests", model.CallLessOften)
	case badKey:
		return failure(model.Denied, "the key is wrong or may not use this model; check it", "")
	case notFound:
		return failure(model.Denied, "no such model or address", model.CheckModelAndURL)
	case status < http.StatusBadRequest:
		return failure(model.Denied, "it redirects", model.UseFinalURL)
	case tooLong:
		return failure(model.TooLarge,
			"the input is too long for this model; shorten it or give the model more context", "")
	case body.Says("max_completion_tokens"):
		return failure(model.Rejected, `it wants another name for the token limit; set "token_field" in the config`, "")
	case body.Says("content_filter", "content_policy", "content management policy", "usage policy"):
		return failure(model.Rejected, "its content filter refuses this input; leave it out, or use another model", "")
	case body.Says("json_schema", "response_format", "output_config", "structured output", "grammar"):
		return failure(model.Rejected, "it rejects the request; check that the model supports JSON-schema output", "")
	case body.Says("header"):
		return failure(model.Rejected, "it wants a header that is not sent; reach it through a proxy that adds that",
			model.ReadServersWords)
	}
	return failure(model.Rejected, "it rejects the request", model.ReadServersWords)
}

// label returns the error's machine-readable name, if it looks like one.
func label(body []byte) string {
	const longestName = 48
	for _, path := range [...]string{"error.details.error_code", "error.code", "error.type"} {
		name := gjson.GetBytes(body, path).Str
		if name != "" && len(name) <= longestName && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == "" {
			return " (" + name + ")"
		}
	}
	return ""
}
