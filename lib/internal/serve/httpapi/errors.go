package httpapi

import (
	"errors"
	"net/http"

	"github.com/judge/judge/lib/internal/llm/questions"
)

// The failures that only HTTP has.
const (
	unauthorized questions.Code = "unauthorized"
	forbidden    questions.Code = "forbidden"
	notFound     questions.Code = "not_found"
	wrongMethod  questions.Code = "method_not_allowed"
	badProject   questions.Code = "invalid_project_id"
	badMediaType questions.Code = "unsupported_media_type"
	badEncoding  questions.Code = "unsupported_encoding"
	overloaded   questions.Code = "overloaded"
)

func problem(code questions.Code, message string) error {
	return &questions.Error{Code: code, Err: errors.New(message)}
}

func statusOf(code questions.Code) int {
	switch code {
	case questions.InvalidJSON, badProject:
		return http.StatusBadRequest
	case unauthorized:
		return http.StatusUnauthorized
	case forbidden:
		return http.StatusForbidden
	case notFound:
		return http.StatusNotFound
	case wrongMethod:
		return http.StatusMethodNotAllowed
	case questions.PendingTask:
		return http.StatusConflict
	case questions.TooLarge:
		return http.StatusRequestEntityTooLarge
	case badMediaType, badEncoding:
		return http.StatusUnsupportedMediaType
	case questions.InvalidRequest, questions.UnsupportedModel:
		return http.StatusUnprocessableEntity
	case questions.BudgetSpent:
		return http.StatusTooManyRequests
	case questions.Failed:
		return http.StatusBadGateway
	case questions.NotConfigured, overloaded:
		return http.StatusServiceUnavailable
	case questions.TimedOut:
		return http.StatusGatewayTimeout
	}
	return http.StatusInternalServerError
}

func (s *server) refuse(c call, err error) {
	e := questions.Explain(err, "")
	if e.Code == questions.Cancelled {
		return // the client has left
	}
	status := statusOf(e.Code)
	needsOperator := status >= http.StatusInternalServerError ||
		e.Code == questions.PendingTask || e.Code == questions.BudgetSpent
	if s.Log != nil && needsOperator {
		s.Log(c.id, e)
	}
	type detail struct {
		Code    questions.Code `json:"code"`
		Message string         `json:"message"`
	}
	_ = reply(c, status, struct { // strings always encode
		Error       detail `json:"error"`
		RequestID   string `json:"request_id"`
		BatchStatus string `json:"batch_status"`
		TaskID      string `json:"task_id,omitempty"`
	}{
		Error:       detail{Code: e.Code, Message: e.Error()},
		RequestID:   c.id,
		BatchStatus: questions.Unprocessed,
		TaskID:      e.TaskID,
	})
}
