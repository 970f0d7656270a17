package mcpserver

import (
	"errors"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/store"
)

// The codes that any tool may fail with.
const (
	InvalidArguments = "invalid_arguments"
	ResultTooLarge   = "result_too_large"
	Cancelled        = "cancelled"
	StateError       = "state_error"
	Internal         = "internal_error"
)

// A Failure is a call that did not succeed, as the agent is told of it.
type Failure struct {
	Code string
	Err  error
	// Detail, if set, is a compact JSON object to show instead of Err's text, such
	// as what the command prints. It has a field "error".
	Detail []byte
}

// Fail gives an error its code.
func Fail(code string, err error) *Failure { return &Failure{Code: code, Err: err} }

func (f *Failure) Error() string { return f.Err.Error() }

func (f *Failure) Unwrap() error { return f.Err }

func failureOf(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	if store.IsFault(err) {
		return Fail(StateError, err)
	}
	return Fail(Internal, err)
}

func (f *Failure) document() []byte {
	detail := f.Detail
	if detail == nil {
		detail = jsonl.AppendWith(nil, []byte("{}"), "error", jsonl.AppendString(nil, f.Error()))
	}
	return jsonl.AppendWith(nil, detail, "code", jsonl.AppendString(nil, f.Code))
}

// Decode reads arguments into a struct, and names every key that is unknown or
// of the wrong type.
func Decode[T any](args []byte) (v T, err error) {
	if err := config.Decode(args, "arguments", &v); err != nil {
		return v, Fail(InvalidArguments, err)
	}
	return v, nil
}
