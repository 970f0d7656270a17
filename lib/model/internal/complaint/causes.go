package complaint

import (
	"errors"
	"net/http"
	"slices"

	"github.com/judge/judge/lib/model"
)

// A sign is a failure as services are known to report it: by a status or by a phrase.
type sign struct {
	statuses []int
	phrases  []string
	// evenIn5xx trusts the phrases in a server's own failure too. Most are not trusted
	// there, since it may quote what the model wrote.
	evenIn5xx bool

	code    model.Code
	cause   model.Cause
	meaning string
	remedy  model.Remedy
}

// signs are tried in order. They only make the diagnosis quicker and its words better:
// a caller finds the cause of a failure that is not here by trying other requests.
var signs = []sign{
	{
		phrases: []string{"not your usage limit"}, evenIn5xx: true,
		code: model.Unavailable, cause: model.ThisServer,
		meaning: "it is limiting requests for a while", remedy: model.TryLater,
	},
	{
		statuses: []int{http.StatusPaymentRequired},
		phrases: []string{
			"insufficient_quota", "spend_limit_reached", "credit balance", "spending limit", "api usage limits",
			"key limit exceeded", "available credits", "any credits", "insufficient balance", "billing_hard_limit",
			"budget_exceeded",
		},
		code: model.Denied, cause: model.ThisQuota,
		meaning: "the quota is spent", remedy: model.AddCredit,
	},
	{
		statuses: []int{http.StatusRequestEntityTooLarge},
		phrases: []string{
			"context_length", "context length", "context_size", "context size", "context window", "context limit",
			"prompt is too long", "request too large", "max_new_tokens", "max_model_len", "max_tokens is too large",
		},
		evenIn5xx: true,
		code:      model.TooLarge, cause: model.ThisMessage,
		meaning: "the input is too long for this model", remedy: model.Shorten,
	},
	{
		statuses: []int{http.StatusTooManyRequests},
		code:     model.Unavailable, cause: model.ThisQuota,
		meaning: "too many requests", remedy: model.CallLessOften,
	},
	{
		statuses: []int{http.StatusUnauthorized},
		phrases:  []string{"incorrect api key", "api key not valid", "valid api key", "invalid_api_key", "api key expired"},
		code:     model.Denied, cause: model.ThisKey,
		meaning: "the key is wrong or may not use this model", remedy: model.CheckKey,
	},
	{
		phrases: []string{
			"content_filter", "content_policy", "content management policy", "content filter", "usage policy",
			"usage guidelines", "moderation", "flagged", "guardrail", "prohibited_content", "data_inspection_failed",
		},
		code: model.Rejected, cause: model.ThisMessage,
		meaning: "its content filter refuses this input", remedy: model.LeaveOut,
	},
	{
		phrases: []string{"model_not_found", "model not found"},
		code:    model.Denied, cause: model.ThisServer,
		meaning: "no such model", remedy: model.CheckModelAndURL,
	},
	{
		phrases: []string{
			"json_schema", "response_format", "output_config", "structured output", "reasoning_effort", "reasoningeffort",
		},
		evenIn5xx: true,
		code:      model.Unsupported, cause: model.ThisServer,
		meaning: "it does not take this JSON schema", remedy: model.ReadServersWords,
	},
	{
		statuses: []int{http.StatusNotFound, http.StatusMethodNotAllowed},
		code:     model.Denied, cause: model.ThisServer,
		meaning: "no such model or address", remedy: model.CheckModelAndURL,
	},
	{
		phrases: []string{"max_completion_tokens"},
		code:    model.Rejected, cause: model.ThisServer,
		meaning: "it wants another name for the token limit", remedy: model.UseOtherField,
	},
	{
		phrases: []string{"temperature"},
		code:    model.Rejected, cause: model.ThisServer,
		meaning: "it does not take this temperature", remedy: model.DropTemperature,
	},
	{
		phrases: []string{"header"},
		code:    model.Rejected, cause: model.ThisServer,
		meaning: "it wants a header that is not sent", remedy: model.AddHeader,
	},
	{
		statuses: []int{http.StatusForbidden},
		code:     model.Denied, cause: model.ThisKey,
		meaning: "the key is wrong or may not use this model", remedy: model.CheckKey,
	},
}

// Diagnose reads a failure from its HTTP status and its words. A status of 0 is a failure
// that came without one.
func (t Text) Diagnose(status int) *model.Error {
	s := t.sign(status)
	return &model.Error{Code: s.code, Cause: s.cause, Err: errors.New(s.meaning), Remedy: s.remedy, Status: status}
}

func (t Text) sign(status int) sign {
	is5xx := status >= http.StatusInternalServerError
	for _, s := range signs {
		trustsWords := s.evenIn5xx || !is5xx
		if slices.Contains(s.statuses, status) || (trustsWords && t.Says(s.phrases...)) {
			return s
		}
	}
	switch {
	case is5xx || status == http.StatusRequestTimeout || status == 0:
		return sign{
			code: model.Unavailable, cause: model.ThisServer,
			meaning: "it is failing or overloaded", remedy: model.TryLater,
		}
	case status < http.StatusMultipleChoices:
		return sign{code: model.Denied, cause: model.ThisServer, meaning: "that is no answer", remedy: model.CheckURL}
	case status < http.StatusBadRequest:
		return sign{code: model.Denied, cause: model.ThisServer, meaning: "it redirects", remedy: model.UseFinalURL}
	}
	return sign{code: model.Rejected, meaning: "it rejects the request", remedy: model.ReadServersWords}
}
