package questions

import (
	"context"
	"errors"

	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/question"
)

// A Code is the stable name of a failure. All but NotConfigured, BudgetSpent and
// Cancelled are Grok Judge Bridge's.
type Code string

// The failures.
const (
	InvalidJSON      = Code(question.InvalidJSON)
	InvalidRequest   = Code(question.InvalidRequest)
	TooLarge         = Code(question.TooLarge)
	UnsupportedModel = Code("unsupported_model")
	NotConfigured    = Code("not_configured")
	PendingTask      = Code("pending_task")
	BudgetSpent      = Code("budget_spent")
	Failed           = Code("judgment_failed")
	TimedOut         = Code("judgment_timeout")
	Cancelled        = Code("cancelled")
	Internal         = Code("internal_error")
)

// An Error is a batch that got no answers. Its text names the cause and quotes
// neither the state nor a secret.
type Error struct {
	Code Code
	Err  error
	// TaskID is set if the batch was a Bot's task.
	TaskID string
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Explain gives any error its Code.
func Explain(err error, taskID string) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	e := &Error{Code: Failed, Err: err, TaskID: taskID}
	if fault, ok := errors.AsType[*question.Error](err); ok {
		e.Code = Code(fault.Code)
		return e
	}
	switch model.CodeOf(err) {
	case model.Pending:
		e.Code = PendingTask // this batch never became a task
		e.TaskID = ""
	case model.OverBudget:
		e.Code = BudgetSpent
	case model.TooLarge:
		e.Code = TooLarge
	case model.Timeout:
		e.Code = TimedOut
	case "":
		switch {
		case errors.Is(err, context.Canceled):
			e.Code = Cancelled
		case errors.Is(err, context.DeadlineExceeded):
			e.Code = TimedOut
		default:
			e.Code = Internal
		}
	}
	return e
}

// A Failure is how an Error is shown in place of a Response.
type Failure struct {
	Error       string `json:"error"`
	Code        Code   `json:"code"`
	BatchStatus string `json:"batch_status"`
	TaskID      string `json:"task_id,omitempty"`
	// Cause is set if the model failed, and tells whether other requests may succeed.
	Cause model.Cause `json:"cause,omitempty"`
}

// Unprocessed is the batch_status of every failure: a batch is all or nothing.
const Unprocessed = "unprocessed"

// FailureOf returns the JSON form of any error.
func FailureOf(err error) Failure {
	e := Explain(err, "")
	return Failure{Error: e.Error(), Code: e.Code, BatchStatus: Unprocessed, TaskID: e.TaskID, Cause: model.CauseOf(e)}
}
