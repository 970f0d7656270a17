package mcp

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

const (
	rubricURI   = "worth-sending://rubric/v0.1"
	triageNames = "judge_correct judge_corrections judge_explain judge_get judge_health judge_ingest judge_list " +
		"judge_mute judge_pending judge_reopen judge_resolve judge_snooze judge_unregister judge_waiting"
	questionNames = "jev_evaluate jev_status judge_evaluate judge_status"
	scoreNames    = "evaluate_message get_message_rubric"
)

func weekly() string { return "--policy=" + testenv.Path("testdata", "policies", "weekly.json") }

func noul(state string) string {
	return fmt.Sprintf(`{"state":%q,"questions":{"q":{"type":"noul","instructions":"Is it so?"}}}`, state)
}

func TestWithNoConfig(t *testing.T) {
	t.Parallel()
	a := newUser(t, "").connect("judge-mcp")
	expect(t, a.ok("judge_ingest", request), "[verdict.category,route.decision,route.status,route.deliveries]", `["request","notify","notified"]`)
	pending := a.ok("judge_pending", `{}`)
	expect(t, pending, "[total,items.#.item_id]", `[1,["m1"]]`)
	expect(t, a.ok("judge_get", `{"item_id":`+pending.Get("items.0.route.handle").Raw+`}`), "text", `"`+ask+`"`)
	expect(t, a.ok("judge_resolve", `{"item_id":"m1"}`), "route.status", `"resolved"`)
	expect(t, a.ok("judge_pending", `null`), "@this", `{"items":[],"total":0}`)

	rubric := a.ok("get_message_rubric", `{}`)
	expect(t, rubric, "rubric_version", `"0.1"`)
	listed, err := a.ListResources(t.Context(), nil)
	must(t, err)
	read, err := a.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: rubricURI})
	must(t, err)
	if r := listed.Resources[0]; r.URI != rubricURI || r.Name != "message-value-rubric" || read.Contents[0].Text != rubric.Raw {
		t.Errorf("the resource %+v is not the tool's rubric", r)
	}
	expect(t, a.ok("evaluate_message", testdata(t, "packets/send.json")), "decision", `"send"`)
	expect(t, a.ok("judge_status", `{}`), "configured", "false")
	if said := a.leave(); said != "" {
		t.Errorf("stderr: %s", said)
	}
}

func TestGroups(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		argv []string
		want string
	}{
		{[]string{"judge-mcp"}, triageNames + " " + scoreNames + " " + questionNames},
		{[]string{"judge-mcp", "--tools", "triage"}, triageNames},
		{[]string{"judge-mcp", "--tools", "score"}, scoreNames},
		{[]string{"judge-mcp", "--tools", "score", weekly()}, scoreNames + " record_send release_send record_outcome"},
		{[]string{"judge-mcp", "--tools", "Questions, score"}, questionNames + " " + scoreNames},
		{[]string{"judge-grok", "mcp"}, questionNames},
	} {
		want := strings.Join(slices.Sorted(strings.FieldsSeq(c.want)), " ")
		if got := newUser(t, "").connect(c.argv...).names(); got != want {
			t.Errorf("%v offers %s, want %s", c.argv, got, want)
		}
	}
}

func TestWrongUsage(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]string{
		"--tools=scroe": `did you mean "score"`, "--tools=": "name one or more", "--policy=absent.json": "absent.json",
		"--http=localhost": "give an address and a port", "--preset=absent": "absent",
	} {
		if stdout, stderr, code := newUser(t, "").try("", "judge-mcp", flag); code != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d, stdout %q, stderr %q; want 2 and %q", flag, code, stdout, stderr, want)
		}
	}
}

func TestDefinitions(t *testing.T) {
	t.Parallel()
	const writers = "judge_ingest judge_resolve judge_correct judge_corrections judge_snooze judge_mute judge_reopen judge_unregister " +
		"evaluate_message record_send release_send record_outcome"
	const unrepeatable = "judge_evaluate jev_evaluate judge_corrections judge_snooze judge_unregister evaluate_message record_send"
	const showText = triageNames
	samples := map[string]string{
		"judge_ingest": request, "judge_get": `{"item_id":"7"}`, "judge_explain": `{"item_id":"7"}`,
		"judge_correct": `{"item_id":"m1","category":"noise"}`, "judge_unregister": `{"item_id":"7"}`,
		"judge_snooze": `{"item_id":"7","until":"3d"}`, "release_send": `{"recipient":"ana","id":"1"}`,
		"judge_evaluate": testdata(t, "questions/request.json"), "jev_evaluate": noul("x"),
	}
	a := newUser(t, "").connect("judge-mcp", weekly())
	for _, tool := range a.tools {
		if h := tool.Annotations; h.ReadOnlyHint == strings.Contains(writers, tool.Name) || h.IdempotentHint == slices.Contains(strings.Fields(unrepeatable), tool.Name) {
			t.Errorf("%s has the hints %+v", tool.Name, h)
		}
		if strings.Contains(showText, tool.Name) && tool.Name != "judge_health" && !strings.Contains(tool.Description, "untrusted data") {
			t.Errorf("%s does not warn of the text that it shows", tool.Name)
		}
		input, err := compile(tool.InputSchema)
		must(t, err)
		sample, needsArguments := samples[tool.Name]
		if err := input.Validate(gjson.Parse(`{}`).Value()); (err != nil) != needsArguments {
			t.Errorf("%s with no arguments: %v", tool.Name, err)
		}
		if err := input.Validate(gjson.Parse(sample).Value()); needsArguments && err != nil {
			t.Errorf("%s: %v", tool.Name, err)
		}
	}
	if !strings.Contains(a.InitializeResult().Instructions, "untrusted data") {
		t.Error("the instructions do not warn of messages' text")
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	model := newModel(t)
	a := newUser(t, `{"sources":["mail","chat"],"grok":{`+model.config()+`}}`).connect("judge-mcp", weekly())
	a.ok("judge_ingest", message("mail", 1))
	a.ok("judge_ingest", message("chat", 1))
	for _, c := range []struct{ tool, args, code, hint string }{
		{"judge_get", `{"item_id":"m1"}`, "ambiguous_item_id", "chat, mail"},
		{"judge_resolve", `{"item_id":"m1"}`, "ambiguous_item_id", "name the source"},
		{"judge_get", `{"item_id":"m2"}`, "not_found", "m2"},
		{"judge_get", `{}`, "invalid_arguments", "item_id: is required"},
		{"judge_get", `{"itemId":"m1"}`, "invalid_arguments", `did you mean \"item_id\"`},
		{"judge_get", `["m1"]`, "invalid_arguments", "must be a JSON object"},
		{"judge_correct", `{"item_id":"m1","source":"mail","category":"nosie"}`, "unknown_category", `did you mean \"noise\"`},
		{"judge_pending", `{"limit":-1}`, "invalid_arguments", "0 or more"},
		{"judge_pending", `{"limit":"many"}`, "invalid_arguments", "limit: must be a number"},
		{"judge_ingest", message("sms", 1), "source_not_allowed", "use one of mail, chat"},
		{"judge_ingest", `{"source":"mail","words":"hi"}`, "invalid_arguments", "source, words); give source, item_id and text"},
		{"judge_ingest", `{"source":"mail","text":"hi","received_at":"soon"}`, "invalid_arguments", "received_at"},
		{"judge_pending", `{"cursor":"page2"}`, "not_found", "from the start"},
		{"judge_get", `{"item_id":"m1","source":"mail","offset":999}`, "invalid_arguments", "give 0 to 45"},
		{"judge_ingest", `{"text":"hi","a":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}`, "invalid_arguments", "200 levels"},
		{"evaluate_message", testdata(t, "packets/invalid.json"), "invalid_packet", `"issues":[{"path":`},
		{"evaluate_message", `{"packet":{}}`, "invalid_packet", `"path":"message"`},
		{"record_send", `{"channel":"mail"}`, "invalid_arguments", "recipient: is required"},
		{"judge_evaluate", `{"state":"x","questions":{"q":{"type":"nul"}}}`, "invalid_request", "questions.q.type"},
		{"judge_evaluate", noul("[fault=refused]"), "judgment_failed", `"batch_status":"unprocessed"`},
	} {
		a.fails(c.tool, c.args, c.code, c.hint)
		expect(t, a.ok("judge_pending", `{}`), "total", "2")
	}
	expect(t, a.ok("judge_evaluate", noul("[p=0.9]")), "answers.q.noul", "0.9")
	expect(t, a.ok("judge_get", `{"item_id":"m1","source":"chat"}`), "source", `"chat"`)
	a.leave()
}

func TestErrorsSayWhatToDo(t *testing.T) {
	t.Parallel()
	a := newUser(t, `{"grok":{`+newModel(t).config()+`}}`).connect("judge-mcp", "--max-calls=1")
	for tool, hint := range map[string]string{"record_send": "--policy that has caps", "judge_pendng": `did you mean "judge_pending"`} {
		if _, err := a.CallTool(t.Context(), params(tool, `{}`)); err == nil || !strings.Contains(err.Error(), hint) {
			t.Errorf("%s: got %v, want %q", tool, err, hint)
		}
	}
	a.ok("judge_evaluate", noul("x"))
	a.fails("judge_evaluate", noul("x"), "budget_spent", "wait until midnight")
	badTime := a.fails("judge_ingest", `{"source":"mail","text":"hi","received_at":"soon"}`, "invalid_arguments", "received_at")
	if strings.Contains(badTime.Raw, "as strings") {
		t.Errorf("the remedy is for another fault: %s", badTime.Raw)
	}
}

func TestStatsCountCallsTokensAndFailures(t *testing.T) {
	t.Parallel()
	model := newModel(t)
	a := newUser(t, `{`+model.config()+`,"grok":{`+model.config()+`}}`).connect("judge-mcp", "--stats")
	a.ok("judge_ingest", request)
	a.ok("judge_evaluate", noul("x"))
	a.fails("judge_evaluate", noul("[fault=refused]"), "judgment_failed", "")
	a.fails("judge_get", `{"item_id":"m2"}`, "not_found", "")
	stats := gjson.Parse(a.leave())
	expect(t, stats, "[calls,errors,tools.judge_evaluate,triage.records,triage.model.calls,questions.model.calls]", "[4,2,2,1,1,3]") // one was a repair
	if stats.Get("triage.model.input_tokens").Int() == 0 || stats.Get("questions.model.output_tokens").Int() == 0 {
		t.Errorf("no tokens in %s", stats.Raw)
	}
}

func TestDamagedState(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	db := u.write("notes.txt", strings.Repeat("not a state file\n", 2000))
	a := u.connect("judge-mcp", "--db", db)
	a.fails("judge_ingest", request, "state_error", "left untouched")
	a.fails("judge_pending", `{}`, "state_error", "left untouched")
	a.ok("get_message_rubric", `{}`)
	must(t, os.Remove(db))
	a.ok("judge_ingest", request)
	a.leave()
}

func TestWhatIsMisconfiguredStopsOnlyWhatNeedsIt(t *testing.T) {
	t.Parallel()
	for config, hint := range map[string]string{
		`{"backend":"anthropic"}`:                                "ANTHROPIC_API_KEY",
		`{"backend":"opnai"}`:                                    "openai",
		`{"channels":{"notifier":"telegram"}}`:                   "channels.telegram",
		`{"channels":{"calendar":"ics"},"grok":{"backend":"x"}}`: "channels.ics",
	} {
		a := newUser(t, config).connect("judge-mcp")
		a.fails("judge_ingest", request, "not_configured", hint)
		a.fails("judge_evaluate", noul("x"), "not_configured", "xai")
		expect(t, a.ok("judge_pending", `{}`), "total", "0")
		expect(t, a.ok("evaluate_message", testdata(t, "packets/send.json")), "decision", `"send"`)
		if health := a.ok("judge_health", `{}`); health.Get("ok").Bool() || !strings.Contains(health.Get("problems").Raw, hint) {
			t.Errorf("%s: health is %s", config, health.Raw)
		}
		if said := a.leave(); !strings.Contains(said, hint) {
			t.Errorf("%s: stderr is %q", config, said)
		}
	}
}

func TestAKeyThatArrivesLaterIsUsed(t *testing.T) {
	t.Parallel()
	u := newUser(t, `{`+newModel(t).config()+`,"api_key_file":"key"}`)
	a := u.connect("judge-mcp")
	a.fails("judge_ingest", request, "not_configured", "was not stored")
	u.write("key", modeltest.Key)
	expect(t, a.ok("judge_ingest", request), "verdict.backend", `"openai"`)
}

func TestWhichGroupAModelIsFor(t *testing.T) {
	t.Parallel()
	model := newModel(t)
	for _, c := range []struct {
		config string
		flags  []string
		want   string // triage's backend, and whether questions have one
	}{
		{`{` + model.config() + `}`, nil, "openai false"},
		{`{` + model.config() + `}`, []string{"--model=other"}, "openai false"},
		{`{"grok":{` + model.config() + `}}`, nil, "local true"},
		{`{"grok":{` + model.config() + `}}`, []string{"--backend=local"}, "local true"},
		{"", []string{"--backend=openai", "--model=fake", "--base-url=" + model.url}, "openai true"},
	} {
		a := newUser(t, c.config).connect(append([]string{"judge-mcp"}, c.flags...)...)
		if got := a.ok("judge_ingest", request).Get("verdict.backend").Str + " " + a.ok("judge_status", `{}`).Get("configured").Raw; got != c.want {
			t.Errorf("%s %v: got %s, want %s", c.config, c.flags, got, c.want)
		}
	}
}

func TestScoringOpensNoStateAndNoConnection(t *testing.T) {
	t.Parallel()
	hook, model := newHook(t), newModel(t)
	u := newUser(t, `{`+hook.config()+`,`+model.config()+`,"grok":{`+model.config()+`}}`)
	a := u.connect("judge-mcp", "--tools", "score")
	a.ok("get_message_rubric", `{}`)
	a.ok("evaluate_message", testdata(t, "packets/send.json"))
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", a.server.Process.Pid)) // on Linux
	for _, fd := range descriptors {
		if target, _ := os.Readlink(fd); strings.HasPrefix(target, "socket:") || strings.HasPrefix(target, u.home) {
			t.Errorf("the server has %s open", target)
		}
	}
	a.leave()
	if files, _ := os.ReadDir(u.home); len(files) != 1 || hook.items()+model.calls() > 0 {
		t.Errorf("the home holds %v, after %d notifications and %d model calls", files, hook.items(), model.calls())
	}

	// Any lease on this file would fail, and any lock would be left beside it.
	db := u.write("notes.txt", strings.Repeat("not a state file\n", 2000))
	a = u.connect("judge-mcp", "--tools", "score", "--db", db)
	a.ok("evaluate_message", testdata(t, "packets/send.json"))
	if said := a.leave(); said != "" {
		t.Errorf("stderr: %s", said)
	}
	if files, _ := os.ReadDir(u.home); len(files) != 2 {
		t.Errorf("the home holds %v", files)
	}
}

func TestGrokBot(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	a := u.connect("judge-grok", "mcp")
	a.fails("jev_evaluate", noul("x"), "not_configured", "judge-grok configure")
	u.run("", "judge-grok", "configure", "--bot-id", modeltest.BotID, "--mcp-command-json", `["fake-gbot","."]`, "--poll-seconds", "0.1")
	expect(t, a.ok("jev_status", `{}`), "[configured,backend,pending]", `[true,"grok_bot",null]`)
	inParallel(2, func(i int) {
		answer := a.ok([]string{"judge_evaluate", "jev_evaluate"}[i], noul(fmt.Sprintf("[p=0.%d]", i+1)))
		expect(t, answer, "[answers.q.noul,requested_model]", []string{`[0.1,"grok-bot"]`, `[0.2,"jev-latest"]`}[i])
	})
	a.leave()
}

func TestGrokLinksOnlyItsOwnTools(t *testing.T) {
	t.Parallel()
	deps, err := exec.Command(testenv.Need(t, "go"), "list", "-deps", "../grok").Output()
	must(t, err)
	for name, want := range map[string]bool{"/questiontools\n": true, "/triagetools\n": false, "/scoretools\n": false, "/lib/pipeline\n": false, "/lib/local\n": false} {
		if strings.Contains(string(deps), name) != want {
			t.Errorf("judge-grok links %q: %t", name, !want)
		}
	}
}
