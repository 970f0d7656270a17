package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/lines"
)

// The tools themselves are tested as processes, in lib/command/mcp.

func TestIDOfALongLine(t *testing.T) {
	params := `"params":{"arguments":{"id":"inner","text":"` + strings.Repeat("a", 5000) + `","id":8}}`
	for text, want := range map[string]string{
		`{"id":7,` + params + `}`:                      `7`,
		`{` + params + `,"jsonrpc":"2.0","id":"last"}`: `"last"`,
		`{` + params + `, "id": 7, "jsonrpc": "2.0"}`:  `7`,
		`{` + params + `}`:                             ``,
	} {
		r := lines.NewReader(strings.NewReader(text+"\nnext\n"), lines.Options{Limit: 2000})
		first, _ := r.Next()
		l := newLine(first)
		second, _ := r.Next()
		next := newLine(second)
		if !l.cut || len(l.text) > 2000 || string(l.id()) != want || string(next.text) != "next" {
			t.Errorf("%.20s: cut %t, %d bytes, id %s, then %q; want the id %s", text, l.cut, len(l.text), l.id(), next.text, want)
		}
	}
}

func TestSchemaForModels(t *testing.T) {
	got := inputSchema(`{"$schema": "x", "type": "object", "additionalProperties": false, "properties": {
		"type": {"type": ["array", "null"], "description": "d", "items": {"type": ["string", "number"]}},
		"b": {"type": ["object", "array"], "description": "e", "required": ["c"], "properties": {"c": {}}}}}`)
	want := []byte(`{"type": "object", "properties": {
		"type": {"type": "array", "description": "d", "items": {"type": "string"}},
		"b": {"anyOf": [
			{"type": "object", "description": "e", "required": ["c"], "properties": {"c": {"type": "string"}}},
			{"type": "array", "items": {"type": "string"}}]}}}`)
	inOrder := gjson.GetBytes(got, "properties.@keys").Raw == `["type","b"]`
	if !inOrder || !reflect.DeepEqual(gjson.ParseBytes(got).Value(), gjson.ParseBytes(want).Value()) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestArgumentsAreMended(t *testing.T) {
	schema := ParseSchema(`{"type": "object", "required": ["r"], "properties": {
		"r": {"type": "string"}, "s": {"type": "string"}, "n": {"type": "integer"}, "b": {"type": "boolean"},
		"ids": {"type": "array", "items": {"type": "string"}},
		"o": {"type": "object", "additionalProperties": false, "properties": {"n": {"type": "number"}}},
		"labels": {"type": "object"}}}`)
	for given, want := range map[string]string{
		`"{\"n\": \"7\"}"`:                            `{"n":7}`,
		`{"b":"true","o":" {\"n\":\"1.50\"} "}`:       `{"b":true,"o":{"n":1.50}}`,
		`{"s":"{\"a\":1}","own":"[1]"}`:               `{"s":"{\"a\":1}","own":"[1]"}`,
		`{"r":null,"s":null,"own":null}`:              `{"r":null,"own":null}`,
		`{"o":{"n":null,"x":null},"n":"","b":"null"}`: `{"o":{}}`,
		`{"labels":"{\"other\":null}"}`:               `{"labels":{"other":null}}`,
		`{"ids":"[\"a\",\"b\"]"}`:                     `{"ids":["a","b"]}`,
		`{"ids":"a"}`:                                 `{"ids":["a"]}`,
		`{"ids":"[\"a\"","o":"[1]","n":"7 or 8"}`:     `{"ids":"[\"a\"","o":"[1]","n":"7 or 8"}`,
		`{"n":1,"n":2}`:                               `{"n":1,"n":2}`,
	} {
		if got, err := readArguments([]byte(given), schema); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
}

const (
	initialize = `{"jsonrpc":"2.0","id":"first","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	callEcho   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":`
)

func serve(t *testing.T, lines ...string) string {
	echo := Tool{Name: "echo", Input: NoArguments, Output: NoArguments, Call: func(_ context.Context, call *Call) ([]byte, error) { return call.Args, nil }}
	var out strings.Builder
	in := strings.NewReader(strings.Join(lines, "\n"))
	if err := NewServer(Options{Name: "test"}, Group{Tools: []Tool{echo}}).ServeStdio(t.Context(), in, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheLargestResultIsUnderWhatClientsAccept(t *testing.T) {
	size := func(text string) int { return len(serve(t, initialize, callEcho+`{"a":"`+text+`"}}}`)) }
	const repeats = 200
	for _, piece := range []string{"<", `\"`, `\":\"`, "\u2028", "aaaaaaaa", " priority", " confidence", "1"} {
		text := strings.Repeat(piece, repeats)
		if largest := (size(text) - size("")) * MaxRoom / Tokens([]byte(text)); largest > 10<<20 {
			t.Errorf("a result of %q could be %d bytes on the wire", piece, largest)
		}
	}
}

func TestJSONRPCBatchesAreThoseOfTheirVersion(t *testing.T) {
	const batch = `[` + callEcho + `{"a":1}}},{"jsonrpc":"2.0","method":"notifications/initialized"},7,{"jsonrpc":"2.0","id":2,"method":"ping"}]`
	const onlyNotifications = `[{"jsonrpc":"2.0","method":"notifications/initialized"}]`
	out := serve(t, strings.Replace(initialize, "2025-06-18", lastWithBatches, 1), onlyNotifications, batch)
	const want = `[3,{"a":1},{},[-32600]]`
	got := ""
	for line := range strings.Lines(out) {
		if line[0] == '[' {
			got += gjson.Get(line, `[#,#(id==1).result.structuredContent,#(id==2).result,#.error.code]`).Raw
		}
	}
	if got != want || strings.Count(out, "\n") != 2 {
		t.Errorf("got %s, want %s, in %s", got, want, out)
	}
	if out := serve(t, initialize, batch); !strings.Contains(out, `{"jsonrpc":"2.0","error":{"code":-32600`) {
		t.Errorf("a later version should refuse it, with no id: %s", out)
	}
}

func TestASubscriptionDoesNotHoldUpTheEnd(t *testing.T) {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	out := serve(t, `{"jsonrpc":"2.0","id":0,"method":"subscriptions/listen","params":{`+meta+`,"notifications":{"toolsListChanged":true}}}`,
		callEcho+`{"b":1,"a":12345678901234567890},`+meta+`}}`)
	if got := gjson.Get(out, "..#(id==1).result.structuredContent").Raw; got != `{"b":1,"a":12345678901234567890}` {
		t.Errorf("got %s", out)
	}
}

func TestLargeCallsWaitInThePipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls, size = 10, maxInFlight / 8
		var running atomic.Int32
		release := make(chan struct{})
		slow := Tool{Name: "echo", Input: NoArguments, Output: NoArguments, Call: func(context.Context, *Call) ([]byte, error) {
			running.Add(1)
			<-release
			return []byte("{}"), nil
		}}
		in := bytes.NewBufferString(initialize + "\n")
		for i := range calls {
			fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"echo"}%s}`+"\n", i, strings.Repeat(" ", size))
		}
		done := make(chan error)
		go func() {
			done <- NewServer(Options{Name: "test"}, Group{Tools: []Tool{slow}}).ServeStdio(t.Context(), in, io.Discard)
		}()
		synctest.Wait()
		atOnce := running.Load()
		close(release)
		if err := <-done; err != nil || atOnce != maxInFlight/size || running.Load() != calls {
			t.Errorf("%d calls ran at once and %d in all: %v", atOnce, running.Load(), err)
		}
	})
}

// FuzzStdio holds that no input ends the session or makes it write anything but
// protocol.
func FuzzStdio(f *testing.F) {
	for _, seed := range []string{
		"", "oops", `[{"id":1}]`, `{"id":1,"method":`, `{"jsonrpc":"2.0","id":1.5,"method":"ping"}`, `{"jsonrpc":"2.0","id":1,"error":{}}`,
		callEcho + `{"a":"\ud83d\u00e9"}}}`, callEcho + `null}}`, `{"jsonrpc":"2.0","method":"tools/call"}`, initialize,
		`{"jsonrpc":"2.0","id":2,"method":"notifications/cancelled","params":{"requestId":2}}`,
		`{"jsonrpc":"2.0","id":2,"method":"resources/read","params":null}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const last = "an id that the input will not guess"
		out := serve(t, initialize, text, `{"jsonrpc":"2.0","id":"`+last+`","method":"ping"}`)
		for line := range strings.Lines(out) {
			if !json.Valid([]byte(line)) || gjson.Get(line, "jsonrpc").Str != "2.0" {
				t.Fatalf("wrote %q", line)
			}
		}
		if !strings.Contains(out, last) {
			t.Fatalf("the last call got no answer in %s", out)
		}
	})
}
