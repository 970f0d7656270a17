package record

import (
	"bytes"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/jsonvalue"
	"github.com/judge/judge/lib/triage"
)

// A codec moves one kind of value between a record and a message.
type codec interface {
	// read sets the message's value. zone is that of a time with no offset.
	read(m *message, value gjson.Result, zone *time.Location) error
	// has reports whether the message has a value to write.
	has(m *message) bool
	// append appends that value as JSON.
	append(dst []byte, m *message) []byte
	// keeps reports whether a value that was read can pass through as it was
	// written: it says what the message does, or it is some other system's.
	keeps(m *message, value gjson.Result) bool
}

// A textCodec is for a string.
type textCodec struct {
	in          func(*message) *string
	parse       func(gjson.Result) string
	evenIfEmpty bool
}

func (c textCodec) read(m *message, value gjson.Result, _ *time.Location) error {
	*c.in(m) = c.parse(value)
	return nil
}

func (c textCodec) has(m *message) bool { return c.evenIfEmpty || *c.in(m) != "" }

func (c textCodec) append(dst []byte, m *message) []byte { return jsonl.AppendString(dst, *c.in(m)) }

func (c textCodec) keeps(m *message, value gjson.Result) bool {
	return *c.in(m) == "" || *c.in(m) == c.parse(value)
}

// A flagCodec is for a bool that is written only when it is true.
type flagCodec struct{ in func(*message) *bool }

func (c flagCodec) read(m *message, value gjson.Result, _ *time.Location) error {
	*c.in(m) = value.Type == gjson.True
	return nil
}

func (c flagCodec) has(m *message) bool { return *c.in(m) }

func (flagCodec) append(dst []byte, _ *message) []byte { return append(dst, "true"...) }

func (c flagCodec) keeps(m *message, value gjson.Result) bool {
	return *c.in(m) == (value.Type == gjson.True)
}

// A timeCodec is for an instant, which is read in many forms and written in RFC 3339.
type timeCodec struct{ in func(*message) *time.Time }

func (c timeCodec) read(m *message, value gjson.Result, zone *time.Location) error {
	text := jsonvalue.Scalar(value)
	if strings.TrimSpace(text) == "" {
		return nil
	}
	instant, err := clock.ParseInstant(text, zone)
	if err != nil {
		return fmt.Errorf("%.40q is %w", text, err)
	}
	*c.in(m) = instant
	return nil
}

func (c timeCodec) has(m *message) bool { return !c.in(m).IsZero() }

func (c timeCodec) append(dst []byte, m *message) []byte { return appendTime(dst, *c.in(m)) }

func (c timeCodec) keeps(m *message, _ gjson.Result) bool { return !c.has(m) }

func appendTime(dst []byte, t time.Time) []byte {
	dst = append(dst, '"')
	dst = t.AppendFormat(dst, time.RFC3339Nano)
	return append(dst, '"')
}

// A jsonCodec is for a tagged struct, a map or a list. A value of another shape is
// some other system's field of the same name, and is not read.
type jsonCodec[T any] struct {
	in    func(*message) *T
	isSet func(T) bool
	// tidy, if set, gives a value that was read the form that a message promises.
	tidy func(T) T
}

func (c jsonCodec[T]) parse(value gjson.Result) (parsed T, ok bool) {
	err := json.Unmarshal([]byte(value.Raw), &parsed, jsonOptions())
	if c.tidy != nil {
		parsed = c.tidy(parsed)
	}
	return parsed, err == nil && c.isSet(parsed)
}

func (c jsonCodec[T]) read(m *message, value gjson.Result, _ *time.Location) error {
	if parsed, ok := c.parse(value); ok {
		*c.in(m) = parsed
	}
	return nil
}

func (c jsonCodec[T]) has(m *message) bool { return c.isSet(*c.in(m)) }

func (c jsonCodec[T]) append(dst []byte, m *message) []byte { return appendJSON(dst, c.in(m)) }

func (c jsonCodec[T]) keeps(m *message, value gjson.Result) bool {
	if !c.has(m) {
		return true
	}
	parsed, ok := c.parse(value)
	return ok && bytes.Equal(appendJSON(nil, &parsed), c.append(nil, m))
}

// A checkCodec ties a revision to the text that it was written with.
//
// Most revisions are a hash of the subject and text, and are worked out again at
// each reading, so that an edit is noticed. A mail's is a hash of its raw parts,
// which the record lacks. The check lets a reader keep such a revision for as long
// as the subject and text are unchanged.
type checkCodec struct{}

// read does nothing, as Layout.Message compares the check once it has the text.
func (checkCodec) read(*message, gjson.Result, *time.Location) error { return nil }

func (checkCodec) has(m *message) bool {
	return m.Revision != "" && m.Revision != triage.Hash(asWritten(m.Subject), asWritten(m.Text))
}

func (checkCodec) append(dst []byte, m *message) []byte {
	return jsonl.AppendString(dst, revisionCheck(m))
}

func (checkCodec) keeps(*message, gjson.Result) bool { return false }

func revisionCheck(m *message) string {
	return triage.Hash(m.Revision, asWritten(m.Subject), asWritten(m.Text))
}

// asWritten returns a text as it will be read back: JSON has U+FFFD for each invalid byte.
func asWritten(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

// A readingCodec is for what a tool said. It is written by hand, since each line of a log has one.
type readingCodec struct{}

func (readingCodec) read(m *message, value gjson.Result, _ *time.Location) error {
	var r triage.Reading
	for key, value := range value.ForEach {
		switch key.Str {
		case "name":
			r.Layout = value.Str
		case "category":
			r.Category = value.Str
		case "severity":
			r.Severity = triage.Severity(value.Str)
		case "state":
			r.State = triage.State(value.Str)
		case "episode":
			r.Episode = value.Str
		case "machine":
			r.Machine = value.Bool()
		default:
			return nil // it is some other system's "layout"
		}
	}
	if r.Layout != "" {
		m.Reading = r
	}
	return nil
}

func (readingCodec) has(m *message) bool { return m.Reading.Layout != "" }

func (readingCodec) append(dst []byte, m *message) []byte {
	r := &m.Reading
	dst = append(dst, '{')
	add := func(key, value string) {
		if value != "" {
			dst = jsonl.AppendString(jsonl.AppendKey(dst, key), value)
		}
	}
	add("name", r.Layout)
	add("category", r.Category)
	add("severity", string(r.Severity))
	add("state", string(r.State))
	add("episode", r.Episode)
	if r.Machine {
		dst = append(dst, `,"machine":true`...)
	}
	return append(dst, '}')
}

func (c readingCodec) keeps(m *message, _ gjson.Result) bool { return !c.has(m) }
