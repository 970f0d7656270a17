// Package question turns typed questions about a piece of JSON into a prompt,
// and a model's probabilities into typed answers. Requests, answers and their
// arithmetic are those of TypeSafe's System One API.
//
// It does no I/O of its own: the model is the caller's.
package question

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/judge/judge/lib/model"
)

// A Type is a kind of question.
type Type string

// The kinds of question.
const (
	Choice Type = "choice" // one of several labels
	Score  Type = "score"  // a level on an ordered scale
	Noul   Type = "noul"   // the chance of yes
)

// A Request is a batch of questions about one state.
type Request struct {
	State     json.RawMessage
	Questions *Set
	// Model is the name that the request gives, or "".
	Model string
}

// A Set is a valid batch of questions, in order. It is made by ParseSet or
// ParseRequest, and is safe for concurrent use.
type Set struct {
	questions    []question
	instructions string
	schema       model.Schema
}

type question struct {
	id           string
	kind         Type
	instructions json.RawMessage // nil if there are none
	criteria     []criterion     // labels, levels, or "true" and "false"
}

type criterion struct {
	label   string
	meaning json.RawMessage // may be null
}

// A Question describes one question of a Set.
type Question struct {
	ID   string
	Type Type
	// Options are a Choice's labels or a Score's levels, with no probabilities.
	Options []Option
}

// Questions describes the questions, in order.
func (s *Set) Questions() []Question {
	described := make([]Question, len(s.questions))
	for i, q := range s.questions {
		described[i] = Question{ID: q.id, Type: q.kind}
		if q.kind == Noul {
			continue
		}
		for _, c := range q.criteria {
			described[i].Options = append(described[i].Options, Option{Label: c.label, Criterion: c.meaning})
		}
	}
	return described
}

// Explained returns the same questions, for which a model also gives each answer's Reason.
func (s *Set) Explained() *Set {
	return &Set{
		questions:    s.questions,
		instructions: instructionsFor(s.questions) + askForReasons,
		schema:       withReasons(schemaFor(s.questions), s.questions),
	}
}

// Ask puts the questions about state, which is any JSON value, to m in one
// call. It returns an answer to each, or none at all.
func (s *Set) Ask(ctx context.Context, m model.Model, state json.RawMessage) (Answers, error) {
	prompt, err := s.Prompt(state)
	if err != nil {
		return nil, err
	}
	reply, err := m.Complete(ctx, prompt)
	if err != nil {
		return nil, err
	}
	return s.Read(reply.JSON)
}

// A Code is the stable name of what is wrong with a request.
type Code string

// What can be wrong with a request.
const (
	InvalidJSON    Code = "invalid_json"
	InvalidRequest Code = "invalid_request"
	TooLarge       Code = "request_too_large"
)

// An Error lists a request's faults, each led by its path. It never quotes the
// state.
type Error struct {
	Code   Code
	Faults []string
}

func (e *Error) Error() string { return strings.Join(e.Faults, "; ") }

// errorf returns an *Error with one fault.
func errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Faults: []string{fmt.Sprintf(format, args...)}}
}
