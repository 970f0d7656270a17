// Package model is the seam between judge and a language model: a prompt and a
// JSON schema go in, and validated JSON and usage come out.
//
// This package reaches nothing. Each subpackage is one backend, which makes one
// attempt a call and leaves retries, budgets and caching to its caller.
package model

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
)

// A Model answers one request. It may be called concurrently.
//
// A failure is an *Error, or the context's error after cancellation. Beside an
// error, the Reply may still tell the Usage of the failed attempt.
type Model interface {
	Complete(context.Context, Request) (Reply, error)
}

// Func makes a function a Model.
type Func func(context.Context, Request) (Reply, error)

// Complete calls f.
func (f Func) Complete(ctx context.Context, r Request) (Reply, error) { return f(ctx, r) }

// A Request is one prompt and the shape of its answer.
type Request struct {
	// Instructions are trusted: the system prompt. They must say all that the
	// model needs to know, since some servers enforce Schema without showing it.
	Instructions string
	// Input is the untrusted material, as made by Document.
	Input string
	// Schema describes the reply, which is always an object.
	Schema Schema
	// Check, if set, applies rules that Schema cannot state to a reply that
	// fits Schema. Its error must not quote the reply.
	Check func(json.RawMessage) error

	// Plain is for a server that knows only the basic fields of its API. The schema is
	// then shown to the model, and the server is not asked to enforce it.
	Plain bool
	// Room says how long the reply may be, unless the backend has a cap of its own.
	Room Room
}

// Room is how many tokens a model may write, thinking included.
type Room int

// The sizes of Room, in order.
const (
	// Snug holds the answer and little thinking, for an input that nearly fills the context.
	Snug Room = iota - 1
	// Usual holds some thinking, as far as that fits a context of 4,096 tokens where the
	// server may have no more.
	Usual
	// Ample is for a model that thinks at length.
	Ample
)

// SystemPrompt returns the instructions, and the schema too if r is Plain.
func (r Request) SystemPrompt() string {
	if !r.Plain {
		return r.Instructions
	}
	schema, _ := json.Marshal(r.Schema) // strings alone
	return r.Instructions + "\nThe reply must fit this JSON schema: " + string(schema) + "\n"
}

// A Reply is a model's answer.
type Reply struct {
	JSON json.RawMessage
	// Model is the name that the service gave for what answered, if any.
	Model string
	// TaskID is set by a backend that names each exchange.
	TaskID string
	// Usage is nil when the service reported no token counts.
	Usage *Usage
}

// Usage counts tokens, cached and reasoning ones included.
type Usage struct {
	InputTokens  int64
	OutputTokens int64
}

// Document wraps a JSON value as a Request's Input. Angle brackets can only
// occur in the value's strings, where they become escapes, so no text can close
// the wrapper or open a tag of its own.
func Document(value json.RawMessage) (string, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, value); err != nil {
		return "", err
	}
	escape := strings.NewReplacer("<", `\u003c`, ">", `\u003e`)
	return "<document>\n" + escape.Replace(compact.String()) + "\n</document>", nil
}
