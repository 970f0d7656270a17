package httpapi

import (
	"errors"
	"net/http"

	"github.com/judge/judge/lib/internal/evaluate"
)

// The failures that only HTTP has.
const (
	unauthorized evaluate.Code = "unauthorized"
	forbidden    evaluate.Code = "forbidden"
	notFound     evaluate.Code = "not_found"
	wrongMethod  evaluate.Code = "method_not_allowed"
	badProject   evaluate.Code = "invalid_project_id"
	badMediaType evaluate.Code = "unsupported_media_type"
	badEncoding  evaluate.Code = "unsupported_encoding"
	overloaded   evaluate.Code = "overloaded"
)

func problem(code evaluate.Code, message string) error {
	return &evaluate.Error{Code: code, Err: errors.New(message)}
}

func statusOf(code evaluate.Code) int {
	switch code {
	case evaluate.InvalidJSON, badProject:
		return http.StatusBadRequest
	case unauthorized:
		return http.StatusUnauthorized
	case forbidden:
		return http.StatusForbidden
	case notFound:
		return http.StatusNotFound
	case wrongMethod:
		return http.StatusMethodNotAllowed
	case evaluate.PendingTask:
		return http.StatusConflict
	case evaluate.TooLarge:
		return http.StatusRequestEntityTooLarge
	case badMediaType, badEncoding:
		return http.StatusUnsupportedMediaType
	case evaluate.InvalidRequest, evaluate.UnsupportedModel:
		return http.StatusUnprocessableEntity
	case evaluate.BudgetSpent:
		return http.StatusTooManyRequests
	case evaluate.Failed:
		return http.StatusBadGateway
	case evaluate.NotConfigured, overloaded:
		return http.StatusServiceUnavailable
	case evaluate.TimedOut:
		return http.StatusGatewayTimeout
	}
	return http.StatusInternalServerError
}

func (s *server) refuse(c call, err error) {
	e := evaluate.Explain(err, "")
	if e.Code == evaluate.Cancelled {
		return // the client has left
	}
	status := statusOf(e.Code)
	if s.Log != nil && (status >= http.StatusInternalServerError || e.Code == evaluate.PendingTask || e.Code == evaluate.BudgetSpent) {
		s.Log(c.id, e)
	}
	type detail struct {
		Code    evaluate.Code `json:"code"`
		Message string        `json:"message"`
	}
	_ = reply(c, status, struct { // strings always encode
		Error       detail `json:"error"`
		RequestID   string `json:"request_id"`
		BatchStatus string `json:"batch_status"`
		TaskID      string `json:"task_id,omitempty"`
	}{detail{e.Code, e.Error()}, c.id, evaluate.Unprocessed, e.TaskID})
}
