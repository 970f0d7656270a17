package mcp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// These tests give one input to a tool and to its command, each with a state file
// of its own, and compare the bytes. Logic in only one front end would fail them.

func same(t *testing.T, what, tool, command string) {
	t.Helper()
	if tool != command || tool == "" {
		t.Errorf("%s differs:\n   tool: %.2000s\ncommand: %.2000s", what, tool, command)
	}
}

// without drops fields that differ from run to run.
func without(object string, keys ...string) string {
	return string(jsonl.AppendOpen(nil, []byte(object), func(key string) bool {
		return strings.Contains(" "+strings.Join(keys, " ")+" ", " "+key+" ")
	}))
}

func TestTriageToolsEqualCommands(t *testing.T) {
	t.Parallel()
	messages := []string{
		request,
		request, // a repeat
		`{"source":"mail","item_id":"m1","text":"Could you please send me both signed contracts?"}`, // an edit
		`{"source":"mail","item_id":"rule","from":"deals@shop.example","text":"Please confirm your order today!"}`,
		`{"source":"chat","item_id":"mine","from":"Ana","text":"Can you call me back?"}`,
		`{"source":"chat","item_id":"spam","text":"You may have won a prize. [pick=noise] [p=0.01]"}`,
		`{"source":"mail","item_id":"visit","subject":"Check-up","text":"Your appointment is confirmed for 14 Jan at 3:30pm.","received_at":"2027-01-09T10:00:00+09:00"}`,
		`{"source":"chat","item_id":9007199254740993,"text":"내일까지 보고서 보내주실 수 있나요? <&>","context":"업무","z":12345678901234567890,"a":[1.50]}`,
		`{"body":"Thanks, that worked."}`,
		`{"source":"chat","item_id":"photo","text":""}`,
	}
	for name, backend := range map[string]string{"local": `"backend":"local"`, "model": newModel(t).config()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := `{` + backend + `,"me":["Ana"],"rules":[{"from":"@shop\\.example$","category":"noise"}]}`
			u, a := newUser(t, config), newUser(t, config).connect("judge-mcp", now)
			// The command's way to notify is to print, and the tool's is to return.
			// With --now a command is a replay, whose clock is the time of a message that gives none.
			printed := strings.NewReplacer(`,"deliveries":[{"channel":"stdout","status":"sent"}]`, "", "time_of_reading", "time_assumed")
			command := func(stdin string, argv ...string) string { return printed.Replace(u.run(stdin, append(argv, now)...)) }
			ingest := func(messages ...string) {
				for _, m := range messages {
					same(t, "ingest", a.ok("judge_ingest", m).Raw, command(command(m, "judge-classify"), "judge-route", "--all"))
				}
			}
			pending := func(args string, flags ...string) {
				items := a.ok("judge_pending", args).Get("items").Raw
				same(t, "pending", items, "["+strings.ReplaceAll(command("", append([]string{"judge-route", "pending"}, flags...)...), "\n", ",")+"]")
			}

			ingest(messages...)
			pending(`{}`)
			pending(`{"limit":1,"source":"mail"}`, "--limit=1", "--source=mail")
			same(t, "get", a.ok("judge_get", `{"item_id":9007199254740993}`).Raw, command("", "judge-route", "get", "9007199254740993"))
			same(t, "resolve", a.ok("judge_resolve", `{"item_id":"m1"}`).Raw, command("", "judge-route", "resolve", "m1"))
			same(t, "correct", a.ok("judge_correct", `{"item_id":"visit","category":"noise"}`).Raw, command("", "judge-classify", "correct", "visit", "noise"))
			ingest(messages[6], strings.Replace(messages[6], "visit", "again", 1))
			pending(`{"limit":0}`)
			own := []string{"state_file", "state_bytes", "model_budget"} // only a server draws on the day's budget
			same(t, "health", without(a.ok("judge_health", `{}`).Raw, own...), without(command("", "judge-route", "health"), own...))
			if name == "model" {
				expect(t, a.ok("judge_get", `{"item_id":"spam"}`), "[verdict.backend,route.status]", `["openai","dismissed"]`)
			}
		})
	}
}

func TestScoreToolsEqualCommands(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"--policy=", weekly()} {
		u, a := newUser(t, ""), newUser(t, "").connect("judge-mcp", now, policy)
		same(t, "the rubric", a.ok("get_message_rubric", `{}`).Raw, gjson.Get(u.run("", "judge-score", "rubric", policy), "@ugly").Raw)
		evaluate := func(packet string) gjson.Result {
			result := a.ok("evaluate_message", packet)
			same(t, "the result", result.Raw, u.run(packet, "judge-score", now, policy))
			return result
		}
		for _, name := range []string{"send", "revise", "hold", "missing-context"} {
			evaluate(testdata(t, "packets/"+name+".json"))
		}
		invalid := testdata(t, "packets/invalid.json")
		want, _, _ := u.try(invalid, "judge-score", now, policy)
		same(t, "the faults", without(a.call("evaluate_message", invalid, true).Raw, "code"), without(want))
		if policy != weekly() {
			continue
		}

		packet := without(testdata(t, "packets/send.json"), "delivery", "id") + `,"id":9007199254740993,"delivery":{"recipient":"ana"}}`
		expect(t, evaluate(packet), "[id,decision]", `[9007199254740993,"send"]`)
		for _, duplicate := range []string{"false", "true"} {
			const send = `{"recipient":"ana","id":"s1","channel":"mail"}`
			entry := a.ok("record_send", send)
			same(t, "the entry", entry.Raw, u.run(send, "judge-score", "sent", now))
			expect(t, entry, "duplicate", duplicate)
		}
		expect(t, evaluate(packet), "decision", `"hold"`)
	}
}

func TestQuestionToolsEqualCommands(t *testing.T) {
	t.Parallel()
	u := newUser(t, `{"grok":{`+newModel(t).config()+`}}`)
	asked := `{"state":"[pick=mid]","questions":{"z":{"type":"choice","criteria":{"zebra":null,"mid":"<b>","10":null,"2":null}},` +
		`"a":{"type":"score","criteria":["low","high"]},"m":{"type":"noul"}}%s}`
	for _, server := range [][]string{{"judge-mcp"}, {"judge-grok", "mcp"}} {
		a := u.connect(server...)
		for tool, model := range map[string]string{"judge_evaluate": "", "jev_evaluate": `,"model":"jev-latest"`} {
			got, want := a.ok(tool, fmt.Sprintf(asked, "")), gjson.Parse(u.run(fmt.Sprintf(asked, model), "judge-grok"))
			same(t, tool, without(got.Raw, "task_id", "elapsed_seconds", "usage"), without(want.Raw, "task_id", "elapsed_seconds", "usage"))
			same(t, "usage", without(got.Get("usage").Raw, "latency"), without(want.Get("usage").Raw, "latency"))
			expect(t, got, "[answers.@keys,answers.z.probabilities.@keys]", `[["z","a","m"],["zebra","mid","10","2"]]`)
		}
		for _, tool := range []string{"judge_status", "jev_status"} {
			same(t, tool, a.ok(tool, `{}`).Raw, u.run("", "judge-grok", "status"))
		}
		want, _, _ := u.try(noul("[fault=refused]"), "judge-grok")
		same(t, "the failure", without(a.call("judge_evaluate", noul("[fault=refused]"), true).Raw, "code"), without(want, "code"))
	}
}
