package mcp

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// These tests meet the official clients, which .ci/setup.d/mcp.sh installs.

// node runs a script, given by its path in node_modules if it is relative.
func (u *user) node(stdin, script string, args ...string) string {
	u.t.Helper()
	node, modules := os.Getenv("JUDGE_TEST_NODE"), os.Getenv("JUDGE_TEST_MCP_MODULES")
	if node == "" || modules == "" {
		testenv.Missing(u.t, "needs Node 22 in JUDGE_TEST_NODE and the MCP clients in JUDGE_TEST_MCP_MODULES; .ci/run installs them")
	}
	if !filepath.IsAbs(script) {
		script = filepath.Join(modules, script)
	}
	u.env = append(u.env, "NODE_PATH="+modules)
	return u.run(stdin, append([]string{node, script}, args...)...)
}

func step(tool, args string) string { return fmt.Sprintf(`{"tool":%q,"arguments":%s}`, tool, args) }

type exchange struct{ step, path, want string }

// converse runs the steps with the TypeScript SDK, and returns its list of tools.
func (u *user) converse(exchanges []exchange, argv ...string) (tools gjson.Result) {
	u.t.Helper()
	var steps []string
	for _, e := range exchanges {
		steps = append(steps, e.step)
	}
	printed := u.node("["+strings.Join(steps, ",")+"]", testenv.Path("testdata", "mcp", "client.cjs"), argv...)
	for i, e := range exchanges {
		expect(u.t, gjson.Get(printed, fmt.Sprint("..", i+1)), e.path, e.want)
	}
	return gjson.Get(printed, "..0")
}

func TestTypeScriptWithNoConfig(t *testing.T) {
	t.Parallel()
	tools := newUser(t, "").converse([]exchange{
		{step("judge_ingest", request), "structuredContent.route.decision", `"notify"`},
		{step("judge_pending", `{}`), "structuredContent.items.#.item_id", `["m1"]`},
		{step("judge_get", `{"item_id":"m1"}`), "content.0.text.@fromstr.text", `"` + ask + `"`},
		{step("judge_resolve", `{"item_id":"m1"}`), "structuredContent.route.status", `"resolved"`},
		{step("judge_correct", `{"item_id":"m1","category":"info"}`), "structuredContent.verdict.category", `"info"`},
		{step("judge_health", `{}`), "structuredContent.counts.resolved", "1"},
		{step("get_message_rubric", `{}`), "structuredContent.rubric_version", `"0.1"`},
		{`{"resource":"` + rubricURI + `"}`, "contents.0.text.@fromstr.rubric_version", `"0.1"`},
		{step("evaluate_message", testdata(t, "packets/send.json")), "structuredContent.decision", `"send"`},
		{step("evaluate_message", testdata(t, "packets/missing-context.json")), "structuredContent.score", "null"},
		{step("judge_status", `{}`), "structuredContent.configured", "false"},
	}, "judge-mcp")
	expect(t, tools, "tools.#", "20")
}

func TestTypeScriptSeesFailures(t *testing.T) {
	t.Parallel()
	const failure = "[isError,structuredContent.code]"
	model := newModel(t)
	newUser(t, `{"sources":["mail","chat"],`+model.config()+`,"grok":{`+model.config()+`}}`).converse([]exchange{
		{step("evaluate_message", testdata(t, "packets/invalid.json")), failure, `[true,"invalid_packet"]`},
		{"[" + step("judge_ingest", message("mail", 1)) + "," + step("judge_ingest", message("chat", 1)) + "]", "#.structuredContent.source", `["mail","chat"]`},
		{step("judge_get", `{"item_id":"m1"}`), failure, `[true,"ambiguous_item_id"]`},
		{step("judge_ingest", message("sms", 1)), failure, `[true,"source_not_allowed"]`},
		{step("judge_ingest", `{"source":"mail","text":"Hello? [fault=refused]"}`), failure, `[true,"model_failed"]`},
		{step("judge_evaluate", noul("[fault=refused]")), failure, `[true,"judgment_failed"]`},
		{step("judge_evaluate", testdata(t, "questions/request.json")), "structuredContent.answers.@keys", `["topic","leaving","urgency"]`},
		{step("record_send", `{"recipient":"ana"}`), "structuredContent.duplicate", "false"},
	}, "judge-mcp", weekly())
}

func TestTypeScriptWithHugeMessages(t *testing.T) {
	bulky(t)
	newUser(t, "").converse([]exchange{
		{step("judge_ingest", attached(17<<20)), "thrown", `"MCP error -32600: the message is over the limit of 16 MiB; shorten or split it"`},
		{step("judge_ingest", attached(6<<20)), "structuredContent.truncated", "true"}, // echoed whole, it would end the session
		{step("judge_pending", `{}`), "structuredContent.total", "1"},
	}, "judge-mcp")
}

func TestTypeScriptInParallel(t *testing.T) {
	t.Parallel()
	const n = 200
	calls, hook := make([]string, n), newHook(t)
	for i := range calls {
		calls[i] = step("judge_ingest", message("mail", i))
	}
	newUser(t, `{`+hook.config()+`}`).converse([]exchange{
		{"[" + strings.Join(calls, ",") + "]", `#(structuredContent.route.status=="notified")#|#`, fmt.Sprint(n)},
		{step("judge_pending", `{}`), "structuredContent.total", fmt.Sprint(n)},
	}, "judge-mcp")
	hook.expectOnceEach(t, n)
}

func TestTypeScriptWithGrok(t *testing.T) {
	t.Parallel()
	tools := newUser(t, `{"grok":{`+newModel(t).config()+`}}`).converse([]exchange{
		{step("jev_evaluate", noul("[p=0.9]")), "structuredContent.[answers.q.noul,requested_model]", `[0.9,"jev-latest"]`},
		{step("jev_status", `{}`), "structuredContent.configured", "true"},
	}, "judge-grok", "mcp")
	expect(t, tools, "tools.#.name", `["jev_evaluate","jev_status","judge_evaluate","judge_status"]`)
}

// The model takes longer than the client waits, unless it hears of progress.
func TestTypeScriptIsKeptWaitingByProgress(t *testing.T) {
	t.Parallel()
	model := httptest.NewServer(modeltest.API{Dir: t.TempDir(), Latency: 6 * time.Second})
	t.Cleanup(model.Close)
	slow := func(progress bool) string {
		return fmt.Sprintf(`{"tool":"judge_evaluate","arguments":%s,"timeout":4000,"progress":%t}`, noul("[p=0.9]"), progress)
	}
	newUser(t, `{"grok":{`+fakeModel{url: model.URL + "/v1"}.config()+`}}`).converse([]exchange{
		{"[" + slow(true) + "," + slow(false) + "]", "[0.structuredContent.answers.q.noul,1.thrown]", `[0.9,"MCP error -32001: Request timed out"]`},
	}, "judge-mcp")
}

func TestTypeScriptWithBatchesAndCutResults(t *testing.T) {
	t.Parallel()
	echoing := without(testdata(t, "packets/send.json"), "meta") + `,"meta":"` + strings.Repeat("x", 100_000) + `"}`
	newUser(t, "").converse([]exchange{
		{step("judge_ingest", `{"source":"mail","batch":[`+request+`,{"item_id":"m2"}]}`), "structuredContent.[failed,results.#]", "[1,2]"},
		{step("judge_resolve", `{"item_ids":["m1"]}`), "structuredContent.results.0.route.status", `"resolved"`},
		{step("evaluate_message", echoing), "structuredContent.[decision,truncated]", `["send",true]`},
		{step("get_message_rubric", `{"template":true}`), "structuredContent.template.rubric_version", `"0.1"`},
	}, "judge-mcp")
}

func TestInspector(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	inspect := func(args ...string) gjson.Result {
		return gjson.Parse(u.node("", ".bin/mcp-inspector", append([]string{"--cli"}, args...)...)).Get("@ugly")
	}
	// With --strict it fails on a schema that is not portable.
	expect(t, inspect("judge-mcp", weekly(), "--", "--method", "tools/list", "--strict"), "tools.#", "23")
	ingested := inspect("judge-mcp", "--method", "tools/call", "--tool-name", "judge_ingest", "--tool-arg", "source=mail", "item_id=m1", "text="+ask)
	expect(t, ingested, "structuredContent.route.decision", `"notify"`)
	expect(t, inspect("judge-mcp", "--method", "resources/read", "--uri", rubricURI), "contents.0.text.@fromstr.rubric_version", `"0.1"`)
	url, _ := u.listen()
	expect(t, inspect(url, "--method", "tools/call", "--tool-name", "judge_pending", "--tool-arg", "limit=1"), "structuredContent.items.#.item_id", `["m1"]`)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	url, _ := u.listen()
	// The suite also fails if a scenario on that list passes.
	report := u.node("", ".bin/conformance", "server", "--url", url, "--suite", "all",
		"--expected-failures", testenv.Path("testdata", "mcp", "need-fixtures.yml"))
	for _, scenario := range []string{
		"server-initialize", "ping", "logging-set-level", "tools-list", "resources-list", "prompts-list",
		"server-sse-multiple-streams", "dns-rebinding-protection",
	} {
		if !strings.Contains(report, "✓ "+scenario+": ") || strings.Contains(report, scenario+": 0 passed") {
			t.Errorf("%s did not pass:\n%s", scenario, report)
		}
	}
}
