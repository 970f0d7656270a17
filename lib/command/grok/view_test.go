package grok

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// What --exclude names must be gone, and the rest must still be JSON.
func FuzzCutField(f *testing.F) {
	f.Add(`{"User":[{"E-Mail":"a","n":1},7],"user.e_mail":null}`, "user.e_mail")
	f.Add(`[{"a":{"b":[]}}]`, "#.a.b")
	f.Fuzz(func(t *testing.T, record, path string) {
		if !json.Valid([]byte(record)) || !utf8.ValidString(record) { // the readers let no other through
			return
		}
		rest, _ := cutField(gjson.Parse(record), path)
		if _, again := cutField(gjson.ParseBytes(rest), path); again.Exists() || !json.Valid(rest) {
			t.Errorf("%s without %q is %s", record, path, rest)
		}
	})
}
