package jsonl

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// If this fails because jsontext has learned to do it, Compact can go.
func TestJSONTextCannotUnescapeAroundHalfASurrogatePair(t *testing.T) {
	const saved, want = `{"t": "\ud83d\u2026"}`, `{"t":"\ud83d…"}`
	if got := string(Compact([]byte(saved))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, opts := range [][]jsontext.Options{
		nil,
		{jsontext.AllowInvalidUTF8(true)},
		{jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true)},
	} {
		if got, err := jsontext.AppendFormat(nil, saved, opts...); err == nil && string(got) == want {
			t.Errorf("jsontext now gives %s", got)
		}
	}
}
