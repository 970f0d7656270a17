package mcp

import (
	"strings"
	"testing"
)

func TestABatchOfMessages(t *testing.T) {
	t.Parallel()
	hook := newHook(t)
	a := newUser(t, `{`+hook.config()+`}`).connect("judge-mcp")
	messages := repeated(49, `{"item_id":"m%d","text":"`+longTexts["korean"]+`"}`)
	done := a.ok("judge_ingest", `{"source":"mail","text":"","batch":[{"item_id":"bad"},`+messages+`]}`)
	expect(t, done, "[failed,results.#]", "[0,50]") // the shared text stands in for the first
	expect(t, done, "results.49.[item_id,route.decision,route.deliveries.0.status,truncated]", `["m48","notify","sent"]`)

	again := a.ok("judge_ingest", `{"source":"mail","batch":[{"item_id":"m0","received_at":"soon","text":"x"},`+messages+`]}`)
	expect(t, again, "[failed,results.0.code,results.1.route.repeat]", `[1,"invalid_arguments",true]`)
	closed := a.ok("judge_resolve", `{"item_ids":["m0","absent","m1"]}`)
	expect(t, closed, "[failed,results.#.route.status,results.1.code]", `[1,["resolved","resolved"],"not_found"]`)

	a.fails("judge_ingest", `{"source":"mail","batch":[`+repeated(51, `{"item_id":"n%d","text":"`+ask+`"}`)+`]}`, "invalid_arguments", "at most 50")
	a.fails("judge_ingest", without(request)+`,"batch":[{"text":"`+ask+`"}]}`, "invalid_arguments", "not both")
	expect(t, a.ok("judge_resolve", `{"item_ids":[]}`), "@this", `{"results":[],"failed":0}`)
	expect(t, a.ok("judge_resolve", `{"item_id":"m2","item_ids":[]}`), "route.status", `"resolved"`)
	expect(t, a.ok("judge_ingest", `{"source":"own","item_id":"1","text":"Thanks.","batch":[7]}`), "batch", "[7]")
	a.leave()
	hook.expectOnceEach(t, 49)
}

func TestEachRowOfAFullBatchSaysWhatBecameOfItsMessage(t *testing.T) {
	t.Parallel()
	a := newUser(t, `{`+newModel(t).config()+`,`+newHook(t).config()+`}`).connect("judge-mcp", "--max-calls=25")
	messages := repeated(50, `{"item_id":"`+strings.Repeat("번호", 50)+`%d","text":"`+ask+` %[1]d [p=0.9]"}`)
	done := a.ok("judge_ingest", `{"source":"mail","batch":[`+messages+`]}`)
	const rows = "[failed,results.0.route.status,results.49.code,results.49.record.route.status]"
	expect(t, done, rows, `[25,"notified","model_failed","notified"]`)
}

func TestDraftsOfABatchCountAgainstEachOther(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	a := u.connect("judge-mcp", "--tools=score", "--policy="+u.write("twice.json", `{"caps":[{"max":2,"per":"7d"}]}`))
	drafts := without(testdata(t, "packets/send.json"), "id", "rubric_version") + `,"batch":[` + repeated(50, `{"id":"d%d"}`) + `]`
	const firstThree = "[results.0.decision,results.1.decision,results.2.decision,results.2.reason_codes.0,results.49.id]"
	for _, reserve := range []string{"false", "true"} {
		expect(t, a.ok("evaluate_message", drafts+`,"reserve":`+reserve+`}`), firstThree, `["send","send","hold","cap_reached","d49"]`)
	}
	if slots := strings.Count(u.run("", "judge-score", "ledger", "list"), `"status":"reserved"`); slots != 2 {
		t.Errorf("%d slots are taken", slots)
	}
	bare := a.ok("evaluate_message", `{"batch":[`+repeated(50, `{"message":"Draft %d"}`)+`]}`)
	expect(t, bare, `[failed,results.#(decision=="hold")#|#]`, "[0,50]")
}

func TestTheTemplateIsAPacket(t *testing.T) {
	t.Parallel()
	a := newUser(t, "").connect("judge-mcp", now, "--tz=UTC")
	template := a.ok("get_message_rubric", `{"template":true}`).Get("template")
	expect(t, template, "evaluated_at", `"2027-01-10T09:00:00Z"`)
	expect(t, a.ok("evaluate_message", template.Raw), "decision", `"hold"`)
}

func TestABatchOfStates(t *testing.T) {
	t.Parallel()
	a := newUser(t, `{"grok":{`+newModel(t).config()+`}}`).connect("judge-grok", "mcp")
	states := `"[fault=refused]",{"body":"[p=0.9]"},` + repeated(48, `"[p=0.%d1]"`)
	answered := a.ok("judge_evaluate", without(testdata(t, "questions/request.json"), "state")+`,"states":[`+states+`]}`)
	expect(t, answered, "[failed,results.0.code,results.49.answers.@keys]", `[1,"judgment_failed",["topic","leaving","urgency"]]`)
	if answered.Get("results.1.answers.leaving.noul").Num != 0.9 || answered.Get("results.49.answers.leaving.noul").Num != 0.471 {
		t.Errorf("the answers are not in the order of their states: %s", answered.Raw)
	}
}
