// Package modeltest has fakes of the model services that tests cannot reach:
// an HTTP server with OpenAI's and Anthropic's APIs, a `claude` program and a
// Grok Bot's MCP server. Each holds its client to the documented contract.
//
// A fake answers from the schema that it is sent, steered by notes in the input:
//
//	[p=0.9]        every lone probability (default 0.25)
//	[pick=bug]     the label or enum value that wins (default: the first)
//	[KEY=text]     the string, enum or boolean field KEY; [PARENT.KEY=text] is for one object's
//	[KEY=a,b]      the array KEY (default: all of its enum; "-" is none)
//	[fault=NAME]   misbehave; see generate, status and Bot. With [once=], only the first time
//
// A file named as OutageFile in its directory holds the name of a fault that every call has.
//
// Each fake logs its calls in a directory, so that processes can share it.
package modeltest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Key is the only API key that the fakes take.
const Key = "sk-fake-c0ffee"

// Programs are the fakes that are processes, for testscript.Main. The first
// argument of each is its directory.
func Programs() map[string]func() {
	return map[string]func(){"fake-claude": Claude, "fake-gbot": Bot}
}

// A Call is one request that a fake received.
type Call struct {
	Instructions string   `json:"instructions"`
	Input        string   `json:"input"`
	Args         []string `json:"args,omitempty"`
	MaxTokens    int64    `json:"max_tokens,omitempty"`
	Temperature  *float64 `json:"temperature,omitempty"`
	// Headers are those whose names start with X-, except for the key.
	Headers []string `json:"headers,omitempty"`
}

const callsFile = "calls.jsonl"

// OutageFile makes a fault the service's, and not one input's.
const OutageFile = "outage"

// Calls returns the log in dir.
func Calls(dir string) (calls []Call) {
	text, _ := os.ReadFile(filepath.Join(dir, callsFile))
	for line := range bytes.Lines(text) {
		var c Call
		if json.Unmarshal(line, &c) == nil {
			calls = append(calls, c)
		}
	}
	return calls
}

// receive logs a call and returns the fault that it asks for, if any.
func receive(dir string, c Call) (fault string) {
	fault = note(c.Input, "fault")
	sameInput := func(old Call) bool { return old.Input == c.Input }
	if strings.Contains(c.Input, "[once=]") && slices.ContainsFunc(Calls(dir), sameInput) {
		fault = ""
	}
	if outage, err := os.ReadFile(filepath.Join(dir, OutageFile)); err == nil {
		fault = strings.TrimSpace(string(outage))
	}
	line, err := json.Marshal(c)
	must(err)
	appendLine(filepath.Join(dir, callsFile), line)
	return fault
}

func appendLine(path string, line []byte) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(err)
	defer f.Close()
	_, err = f.Write(append(line, '\n'))
	must(err)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// note returns the value of [name=value] in the input, or "".
func note(input, name string) string {
	_, rest, _ := strings.Cut(input, "["+name+"=")
	value, _, _ := strings.Cut(rest, "]")
	return value
}

// generate returns the model's text, and "length" or "refusal" if it stopped for that.
func generate(fault, input string, schema gjson.Result) (text, stop string) {
	good := answer(input, "", schema)
	switch fault {
	case "fenced":
		return "```json\n" + good + "\n```", ""
	case "prefaced":
		return "Sure {as asked}, here it is:\n" + good + "\nAnything else?", ""
	case "thinking":
		return "<think>\nPerhaps " + answer("[p=0]", "", schema) + "\n</think>\n" + good, ""
	case "cut":
		return good[:len(good)/2], "length"
	case "cut-but-whole":
		return good, "length"
	case "refused":
		return "I will not judge " + input, "refusal"
	case "out-of-schema":
		return fmt.Sprintf(`{%q:1}`, input), ""
	case "out-of-range":
		return answer("[p=1.5]", "", schema), ""
	}
	return good, ""
}

// status returns the HTTP status that a fault stands for.
func status(fault string) int {
	switch fault {
	case "flagged":
		return http.StatusForbidden
	case "limited", "quota":
		return http.StatusTooManyRequests
	case "bad-key":
		return http.StatusUnauthorized
	case "down":
		return http.StatusServiceUnavailable
	case "rejected":
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// answer returns JSON that fits the schema of the field at this path.
func answer(input, path string, schema gjson.Result) string {
	noted := noteFor(input, path)
	switch schema.Get("type").Str {
	case "number":
		return cmp.Or(noted, note(input, "p"), "0.25")
	case "boolean":
		return cmp.Or(noted, "false")
	case "string":
		if first := schema.Get("enum.0"); first.Exists() {
			return fmt.Sprintf("%q", cmp.Or(noted, note(input, "pick"), first.Str))
		}
		return fmt.Sprintf("%q", noted)
	case "array":
		return array(noted, schema)
	}
	keys := schema.Get("required").Array()
	winner := max(slices.IndexFunc(keys, func(k gjson.Result) bool { return k.Str == note(input, "pick") }), 0)
	properties := schema.Get("properties").Map()
	// An object among the answers gives each label a probability.
	isDistribution := strings.HasPrefix(path, ".answers.")
	fields := make([]string, len(keys))
	for i, key := range keys {
		var value string
		switch {
		case !isDistribution:
			value = answer(input, path+"."+key.Str, properties[key.Str])
		case i == winner:
			value = "0.8"
		default:
			value = fmt.Sprint(0.2 / float64(len(keys)-1))
		}
		fields[i] = key.Raw + ":" + value
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// noteFor returns the note that names the longest end of a path.
func noteFor(input, path string) string {
	for found := true; found; _, path, found = strings.Cut(path, ".") {
		if value := note(input, path); value != "" {
			return value
		}
	}
	return ""
}

func array(noted string, schema gjson.Result) string {
	switch noted {
	case "":
		return cmp.Or(schema.Get("items.enum").Raw, "[]")
	case "-":
		return "[]"
	}
	return `["` + strings.ReplaceAll(noted, ",", `","`) + `"]`
}

// isStrict reports whether every vendor's strict mode takes the schema.
func isStrict(schema gjson.Result) bool {
	keywords := []string{"type", "enum", "description", "items", "properties", "required", "additionalProperties"}
	for key := range schema.ForEach {
		if !slices.Contains(keywords, key.Str) {
			return false
		}
	}
	if schema.Get("type").Str == "array" {
		return isStrict(schema.Get("items"))
	}
	if schema.Get("type").Str != "object" {
		return schema.Get("type").Exists()
	}
	properties := schema.Get("properties").Map()
	for _, property := range properties {
		if !isStrict(property) {
			return false
		}
	}
	closed := schema.Get("additionalProperties").Type == gjson.False
	allRequired := len(schema.Get("required").Array()) == len(properties)
	return closed && allRequired
}
