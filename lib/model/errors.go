package model

import (
	"errors"
	"fmt"
	"time"
)

// A Code says how a call failed, and so what is worth doing next.
type Code string

// The ways in which a call fails.
const (
	// CutOff, Refused and Malformed are replies that hold no usable answer.
	// Asking once more may help.
	CutOff    Code = "cut_off"
	Refused   Code = "refused"
	Malformed Code = "malformed_reply"
	// Unavailable and Timeout may pass with time.
	Unavailable Code = "unavailable"
	Timeout     Code = "timeout"
	// Rejected and TooLarge would fail again if the same request were sent.
	Rejected Code = "rejected"
	TooLarge Code = "too_large"
	// Unsupported is a request that the server may take if it is Plain.
	Unsupported Code = "unsupported"
	// Denied holds for every request until somebody mends something: a bad key,
	// a spent quota, an unknown model.
	Denied Code = "denied"
	// Pending means that an earlier task's outcome is still unknown.
	Pending Code = "pending_task"
	// OverBudget means that the call was not made, because of a spending cap.
	OverBudget Code = "budget_spent"
)

// A Cause is what a failure is put down to.
type Cause string

// The causes. Only with the first do other requests stand a better chance.
const (
	ThisMessage Cause = "message"
	ThisKey     Cause = "key"
	ThisQuota   Cause = "quota"
	ThisServer  Cause = "server"
)

// A Remedy is advice about a setting. It is kept apart from the cause so that a
// program can say it with its own name for that setting, such as a flag's.
type Remedy string

// The remedies.
const (
	CheckURL         Remedy = "check the base URL"
	CheckModel       Remedy = "check the model's name"
	CheckModelAndURL Remedy = "check the model's name and the base URL"
	CheckKey         Remedy = "check it"
	UseFinalURL      Remedy = "give the final address as the base URL"
	CallLessOften    Remedy = "make fewer calls at once"
	TryLater         Remedy = "try again later"
	WaitLonger       Remedy = "wait longer for it"
	AddCredit        Remedy = "add credit or raise the limit"
	AddHeader        Remedy = "send that header"
	DropTemperature  Remedy = "give no temperature"
	UseOtherField    Remedy = "name the other token field"
	Shorten          Remedy = "shorten it or give the model more context"
	LeaveOut         Remedy = "leave it out, or use another model"
	RaiseMaxTokens   Remedy = "allow it more tokens"
	UseStrongerModel Remedy = "use a stronger model"
	ReadServersWords Remedy = "see the server's own words"
	InstallClaude    Remedy = "install Claude Code and log in, or choose another backend"
)

// An Error is a failed call. Its text never holds a secret, the input or the
// reply, so it is safe to log.
type Error struct {
	Code Code
	// Cause is what the service's words point to, and is empty if they do not tell.
	// One request cannot prove it: a caller that must know tries another.
	Cause Cause
	Err   error
	// Remedy is set if a change to the caller's own settings may help.
	Remedy Remedy
	// Status is the HTTP status of the failure, if it has one.
	Status int
	// RetryAfter is how long the service asked us to wait.
	RetryAfter time.Duration
	// Said is the start of what the service answered, without the key. It may quote the
	// input, so it is no part of the error's text.
	Said string
}

// Errorf returns an *Error with a cause formatted as by fmt.Errorf.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string {
	if e.Remedy == "" {
		return e.Err.Error()
	}
	return e.Err.Error() + "; " + string(e.Remedy)
}

func (e *Error) Unwrap() error { return e.Err }

// CodeOf returns the Code of the *Error in err's chain, or "" if there is none.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

// CauseOf returns the Cause of the *Error in err's chain, or "" if there is none.
func CauseOf(err error) Cause {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Cause
	}
	return ""
}
