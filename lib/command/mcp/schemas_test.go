package mcp

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// listed returns a server's tools as they are on the wire.
func (u *user) listed(argv ...string) []gjson.Result {
	stdout := u.run(initialize+"\n"+`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, argv...)
	return gjson.Get(stdout, "..#(id==1).result.tools").Array()
}

// keywords are those that both Gemini's Schema and OpenAI's function parameters take, by type.
var keywords = map[string][]string{
	"string":  {"enum"},
	"integer": {"minimum", "maximum"},
	"number":  {"minimum", "maximum"},
	"boolean": {},
	"array":   {"items"},
	"object":  {"properties", "required"},
}

var (
	toolName     = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$`)
	argumentName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]{0,63}$`)
)

// refusals lists what either API would refuse in a schema.
func refusals(path string, schema gjson.Result) (faults []string) {
	fault := func(what string) { faults = append(faults, path+": "+what) }
	if branches := schema.Get("anyOf"); branches.Exists() {
		if len(schema.Map()) > 1 {
			fault("keys beside anyOf")
		}
		for _, branch := range branches.Array() {
			faults = append(faults, refusals(path+"|", branch)...)
		}
		return faults
	}
	kind := schema.Get("type").Str
	allowed, isTyped := keywords[kind]
	if !isTyped {
		fault("no single type")
	}
	for key := range schema.Map() {
		if key != "type" && key != "description" && !slices.Contains(allowed, key) {
			fault("the keyword " + key)
		}
	}
	if kind == "array" {
		faults = append(faults, refusals(path+"[]", schema.Get("items"))...)
	}
	if kind == "object" && !schema.Get("properties").IsObject() {
		fault("no properties")
	}
	properties := schema.Get("properties").Map()
	for name, property := range properties {
		if !argumentName.MatchString(name) {
			fault("the name " + name)
		}
		faults = append(faults, refusals(path+"."+name, property)...)
	}
	for _, name := range schema.Get("required").Array() {
		if !properties[name.Str].Exists() {
			fault("requires the absent " + name.Str)
		}
	}
	if slices.ContainsFunc(schema.Get("enum").Array(), func(value gjson.Result) bool { return value.Str == "" }) {
		fault("an enum's value is empty, or no string")
	}
	return faults
}

func TestSchemasSuitGeminiAndOpenAI(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	holdout := "--policy=" + u.write("holdout.json", `{"holdout":0.1}`)
	preset := "--preset=" + u.write("desk.json", `{"categories":[{"name":"refund"},{"name":"다른 것"}],"action":["refund"]}`)
	for _, argv := range [][]string{
		{"judge-mcp"}, {"judge-mcp", weekly()}, {"judge-mcp", holdout}, {"judge-mcp", preset}, {"judge-mcp", "--preset=schedule-ko"},
		{"judge-mcp", "--tools=triage"}, {"judge-mcp", "--tools=score"}, {"judge-mcp", "--tools=questions"}, {"judge-grok", "mcp"},
	} {
		tools := u.listed(argv...)
		if len(tools) == 0 {
			t.Errorf("%v lists no tools", argv)
		}
		for _, tool := range tools {
			const longestDescription = 1024 // that Azure's OpenAI takes
			name := tool.Get("name").Str
			if !toolName.MatchString(name) || len(tool.Get("description").Str) > longestDescription {
				t.Errorf("%v: %s has a bad name, or too long a description", argv, name)
			}
			expect(t, tool, "inputSchema.type", `"object"`)
			for _, fault := range refusals(name, tool.Get("inputSchema")) {
				t.Errorf("%v: %s", argv, fault)
			}
		}
	}
}

func TestTheToolsCostUnder6000Tokens(t *testing.T) {
	t.Parallel()
	// Three real tokenizers take 4.1 to 4.3 of these bytes for a token.
	const bytesInToken = 3.2
	size := 0
	for _, tool := range newUser(t, "").listed("judge-mcp") {
		size += len(tool.Get("{name,description,inputSchema}").Raw)
	}
	if tokens := float64(size) / bytesInToken; tokens >= 6000 || size == 0 {
		t.Errorf("the tools have %d bytes, which may be %.0f tokens", size, tokens)
	}
}

// quoted returns arguments with each object, array, number and boolean as a string of JSON.
func quoted(t *testing.T, args string) string {
	var members []string
	for key, value := range gjson.Parse(args).ForEach {
		raw := value.Raw
		if value.Type != gjson.String && value.Type != gjson.Null {
			text, err := json.Marshal(raw)
			must(t, err)
			raw = string(text)
		}
		members = append(members, key.Raw+":"+raw)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// withNulls gives null for each argument that is absent, as a model must in strict mode.
func withNulls(args string, schema gjson.Result) string {
	for name := range schema.Get("properties").Map() {
		if !gjson.Get(args, name).Exists() {
			args = strings.Replace(fmt.Sprintf(`{%q:null,%s`, name, args[1:]), ",}", "}", 1)
		}
	}
	return args
}

func TestQuotedValuesAndNullsChangeNothing(t *testing.T) {
	t.Parallel()
	packet := without(testdata(t, "packets/send.json"), "meta") + `,"reserve":true}`
	calls := []struct{ tool, args string }{
		{"judge_ingest", request},
		{"judge_ingest", `{"source":"chat","batch":[{"item_id":"c1","text":"` + ask + `"},{"item_id":"c2","text":null}]}`},
		{"judge_pending", `{"limit":1,"full":true}`}, {"judge_list", `{}`}, {"judge_waiting", `{}`},
		{"judge_get", `{"item_id":"m1","offset":6}`}, {"judge_explain", `{"item_id":"m1"}`},
		{"judge_snooze", `{"item_ids":["m1","c1"],"until":"1d"}`}, {"judge_reopen", `{"item_id":"m1"}`},
		{"judge_resolve", `{"item_id":"m1"}`}, {"judge_mute", `{"item_id":"c1"}`},
		{"judge_correct", `{"item_id":"m1","category":"info"}`}, {"judge_corrections", `{}`},
		{"get_message_rubric", `{"template":true}`}, {"evaluate_message", packet},
		{"record_send", `{"recipient":"ana"}`}, {"record_outcome", `{"batch":[{"recipient":"ana","event":"adopted"}]}`},
		{"release_send", `{"recipient":"ana","id":"1"}`},
		{"judge_evaluate", testdata(t, "questions/request.json")}, {"jev_evaluate", noul("x")},
	}
	config := `{"grok":{` + newModel(t).config() + `}}`
	plain := newUser(t, config).connect("judge-mcp", now, weekly())
	u := newUser(t, config)
	odd := u.connect("judge-mcp", now, weekly())
	schemas := map[string]gjson.Result{}
	for _, tool := range u.listed("judge-mcp", weekly()) {
		schemas[tool.Get("name").Str] = tool.Get("inputSchema")
	}
	steady := func(doc gjson.Result) string { return without(doc.Raw, "task_id", "elapsed_seconds", "usage") }
	for _, c := range calls {
		same(t, c.tool, steady(odd.ok(c.tool, withNulls(quoted(t, c.args), schemas[c.tool]))), steady(plain.ok(c.tool, c.args)))
	}
}
