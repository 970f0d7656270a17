package record

import (
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// Append appends a record of any stage as a compact JSON object: the fields that
// it was read with, then those filled in since, then its verdict and, if it has
// one, its route. Where the struct and Raw disagree, the struct holds.
//
// Raw may be anything. If it is not a JSON object, it is kept as the text of "raw".
func Append(dst []byte, r *triage.Record) []byte {
	dst = appendOpen(dst, r)
	if r.Route.Decision != "" {
		dst = jsonl.AppendKey(dst, keyRoute)
		dst = appendJSON(dst, &r.Route)
	}
	return append(dst, '}')
}

// AppendUnrouted is Append without the route, which the state file keeps apart
// because it goes on changing.
func AppendUnrouted(dst []byte, r *triage.Record) []byte {
	return append(appendOpen(dst, r), '}')
}

// appendOpen opens an object with the record's message and verdict.
func appendOpen(dst []byte, r *triage.Record) []byte {
	dst, oldVerdict := appendMessage(dst, &r.Message)
	dst = jsonl.AppendKey(dst, keyVerdict)
	return appendVerdict(dst, r.Verdict, oldVerdict)
}

// appendMessage opens an object with the message's fields, each in the place
// where it was read. It returns the verdict that was read instead of writing it.
func appendMessage(dst []byte, m *message) (_ []byte, oldVerdict gjson.Result) {
	written := make([]bool, len(table))
	dst = append(dst, '{')
	for key, value := range jsonl.Fields(rawObject(m.Raw)) {
		if key == keyVerdict {
			oldVerdict = gjson.Parse(value)
		}
		if key == keyVerdict || key == keyRoute {
			continue
		}
		i := indexOf(key)
		if i < 0 {
			dst = appendMember(dst, key, value)
			continue
		}
		if written[i] {
			continue // the key was there twice
		}
		written[i] = true
		f := &table[i]
		if f.keeps(m, value) {
			dst = appendMember(dst, key, value)
		} else {
			dst = f.append(dst, m)
		}
	}
	for i := range table {
		if !written[i] {
			dst = table[i].append(dst, m)
		}
	}
	return dst, oldVerdict
}

// rawObject returns a message's Raw as a valid object in valid UTF-8. The readers
// give no other, but a caller of the Go API may.
func rawObject(raw []byte) string {
	text := strings.TrimSpace(asWritten(string(raw)))
	if text == "" || text == "null" {
		return "{}"
	}
	if text[0] != '{' || !gjson.Valid(text) {
		text = `{"raw":` + string(jsonl.AppendString(nil, text)) + `}`
	}
	return text
}

// appendMember passes a member through to an open object, compacted.
func appendMember(dst []byte, key, value string) []byte {
	dst = jsonl.AppendKey(dst, key)
	isCompact := value[0] != '{' && value[0] != '[' && !strings.Contains(value, `\`)
	if isCompact {
		return append(dst, value...)
	}
	return jsonl.AppendCompact(dst, value)
}

// jsonOptions make tagged structs read and write as they do with encoding/json.
var jsonOptions = sync.OnceValue(func() json.Options {
	return json.JoinOptions(
		jsonv1.OmitEmptyWithLegacySemantics(true),
		json.Deterministic(true),
		jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true),
	)
})

// appendJSON appends a struct of package triage by its tags.
func appendJSON[T any](dst []byte, value *T) []byte {
	if doc, err := json.Marshal(value, jsonOptions()); err == nil {
		return append(dst, doc...)
	}
	// The library refuses a time outside RFC 3339, such as one past the year 9999.
	// That must not cost the record, so such a time is left out.
	validTimes := json.MarshalFunc(func(t time.Time) ([]byte, error) {
		if quoted, err := t.MarshalJSON(); err == nil {
			return quoted, nil
		}
		return []byte("null"), nil
	})
	doc, err := json.Marshal(value, jsonOptions(), json.WithMarshalers(validTimes))
	if err != nil {
		panic(err) // only a field of a type that JSON lacks is left
	}
	return append(dst, doc...)
}
