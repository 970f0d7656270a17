package model

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Accept finds the answer to r in what a model wrote, and validates it.
//
// A thinking block before the JSON object, and a code fence or prose around it,
// are tolerated. Two different objects are not: the model may be quoting one
// that the input dictated, and choosing between them would be a guess.
func (r Request) Accept(text string) (json.RawMessage, error) {
	object, err := soleObject(afterThinking(text))
	if err != nil {
		return nil, err
	}
	err = r.Schema.check(gjson.ParseBytes(object), "reply")
	if err == nil && r.Check != nil {
		err = r.Check(object)
	}
	if err != nil {
		return nil, Errorf(Malformed, "the model's answer does not fit: %w", err)
	}
	return object, nil
}

// AcceptCut is Accept for a reply that reached its cap on tokens. That counts only if it
// is a whole object and no more, as when a model has gone on writing white space.
func (r Request) AcceptCut(text string) (json.RawMessage, error) {
	if !json.Valid([]byte(afterThinking(text))) {
		return nil, Errorf(CutOff, "the model's reply was cut off")
	}
	return r.Accept(text)
}

// afterThinking drops a reasoning model's notes, which often hold drafts of the
// answer.
func afterThinking(text string) string {
	text = strings.TrimSpace(text)
	for _, tag := range [...]string{"think", "thinking", "reasoning"} {
		if strings.HasPrefix(text, "<"+tag+">") {
			_, answer, _ := strings.Cut(text, "</"+tag+">")
			return answer
		}
		// Some chat templates supply the opening tag themselves. At the start of
		// a line, the closing one cannot be part of a JSON string.
		if _, answer, closed := strings.Cut(text, "\n</"+tag+">"); closed {
			return answer
		}
	}
	return text
}

// soleObject returns the one JSON object in text.
func soleObject(text string) (json.RawMessage, error) {
	var found json.RawMessage
	for text = nextObject(text); text != ""; text = nextObject(text) {
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(text)).Decode(&object)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, Errorf(CutOff, "the model's reply stops in the middle of its JSON")
		case err != nil || !utf8.Valid(object):
			return nil, Errorf(Malformed, "the model's reply is not valid JSON")
		case found != nil && string(found) != string(object):
			return nil, Errorf(Malformed, "the model's reply holds more than one JSON object")
		}
		found = object
		text = text[len(object):]
	}
	if found == nil {
		return nil, Errorf(Malformed, "the model's reply holds no JSON object")
	}
	return found, nil
}

// nextObject skips to the next brace that opens an object rather than an aside
// in prose, or returns "".
func nextObject(text string) string {
	for {
		i := strings.IndexByte(text, '{')
		if i < 0 {
			return ""
		}
		if rest := strings.TrimLeft(text[i+1:], " \t\r\n"); rest == "" || rest[0] == '"' {
			return text[i:]
		}
		text = text[i+1:]
	}
}
