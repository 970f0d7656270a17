package jsonl

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func FuzzFields(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` { } `, `[1]`, `"a"`, `{"a`, `{"a":"`, `{"a":}`, `{"":""}`,
		`{"a":1,"b":-2.5e3,"c":true,"d":null}`,
		` { "a" : "x" ,` + "\n\t" + `"b" : [ 1 , { "c" : "]}" } ] , "d" : 1 } `,
		`{"a\"\u0062":"\\","c":"\\\",:","é":{"d":"\\\\"}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want []string
		for key, raw := range Fields(text) {
			value := Parse(raw)
			got = append(got, key, raw, value.Type.String(), value.String())
		}
		if !gjson.Valid(text) {
			return
		}
		if parsed := gjson.Parse(text); parsed.IsObject() {
			for key, value := range parsed.ForEach {
				want = append(want, key.Str, value.Raw, value.Type.String(), value.String())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, and gjson %q", got, want)
		}
	})
}

func BenchmarkFields(b *testing.B) {
	object := `{"source":"mail","item_id":"1@mail.example","text":"` +
		strings.Repeat(`Could you send me the slides before the meeting?\n`, 20) + `"}`
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			Fields(object)(func(_, _ string) bool { return true })
		}
	})
	b.Run("gjson", func(b *testing.B) {
		for b.Loop() {
			gjson.Parse(object).ForEach(func(_, _ gjson.Result) bool { return true })
		}
	})
}
