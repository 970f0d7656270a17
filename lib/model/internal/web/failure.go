package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/complaint"
)

// WrongAPI is the error for a successful response that is not the kind expected.
func WrongAPI(expected string) error {
	return &model.Error{
		Code:   model.Unavailable,
		Cause:  model.ThisServer,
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
	return &model.Error{
		Code:   model.Unavailable,
		Cause:  model.ThisServer,
		Err:    fmt.Errorf("cannot reach the model's server: %w", err),
		Remedy: model.CheckURL,
	}
}

// failure explains an unsuccessful response to r. Servers quote keys and prompts in
// their messages, so the body is searched for known causes but is no part of the text.
func (e *Endpoint) failure(r model.Request, status int, body []byte) *model.Error {
	words := strings.TrimSpace(string(body))
	if strings.HasPrefix(words, "<") {
		words = "" // a proxy's page, whose "header" is part of its layout
	}
	failure := complaint.About(r, words).Diagnose(status)
	failure.Said = complaint.Without(string(body), e.secrets...)
	answer := "with an error"
	if status != 0 {
		answer = fmt.Sprint(status)
	}
	failure.Err = fmt.Errorf("the model's server answered %s%s: %w", answer, label(failure.Said), failure.Err)
	return failure
}

// failureInside returns the failure that a response reports in spite of its status of
// 200, or nil. A gateway sends the status before the model has run.
func (e *Endpoint) failureInside(r model.Request, body []byte) *model.Error {
	for _, path := range [...]string{"error", "choices.0.error"} {
		report := gjson.GetBytes(body, path)
		isEmpty := len(report.Map()) == 0 && report.Str == ""
		if isEmpty {
			continue
		}
		status := int(report.Get("code").Int())
		const highestStatus = 599
		if status < http.StatusBadRequest || status > highestStatus {
			status = 0
		}
		// The report alone is read, as the rest may be the model's own words.
		return e.failure(r, status, fmt.Appendf(nil, `{"error":%s}`, report.Raw))
	}
	if gjson.GetBytes(body, "choices.0.finish_reason").Str == "error" {
		return e.failure(r, 0, []byte(`{"finish_reason":"error"}`))
	}
	return nil
}

// label returns the error's machine-readable name, if it looks like one.
func label(body string) string {
	const longestName = 48
	for _, path := range [...]string{"error.details.error_code", "error.code", "error.type"} {
		name := gjson.Get(body, path).Str
		if name != "" && len(name) <= longestName && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == "" {
			return " (" + name + ")"
		}
	}
	return ""
}
