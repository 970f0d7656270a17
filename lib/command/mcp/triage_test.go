package mcp

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

func inParallel(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func TestParallelCallsNotifyOnceEach(t *testing.T) {
	t.Parallel()
	const n = 200
	hook := newHook(t)
	a := newUser(t, `{`+hook.config()+`}`).connect("judge-mcp")
	inParallel(n, func(i int) {
		expect(t, a.ok("judge_ingest", message("mail", i)), "[item_id,route.status,route.deliveries.#.status]", fmt.Sprintf(`["m%d","notified",["sent"]]`, i))
	})
	var fresh atomic.Int32
	inParallel(n, func(int) {
		if !a.ok("judge_ingest", message("mail", n)).Get("route.repeat").Bool() {
			fresh.Add(1)
		}
	})
	if fresh.Load() != 1 {
		t.Errorf("one message sent %d times at once was new %d times", n, fresh.Load())
	}
	expect(t, a.ok("judge_pending", `{}`), "[total,items.#]", fmt.Sprintf("[%d,20]", n+1))
	a.leave()
	hook.expectOnceEach(t, n+1)
}

func TestSharesStateWithARunningPipeline(t *testing.T) {
	t.Parallel()
	hook := newHook(t)
	u := newUser(t, `{`+hook.config()+`}`)
	shell := u.command(testenv.Need(t, "sh"), "-c", "judge-classify | judge-route --all")
	in, err := shell.StdinPipe()
	must(t, err)
	out, err := shell.StdoutPipe()
	must(t, err)
	u.start(shell)
	defer in.Close()
	printed, a := bufio.NewScanner(out), u.connect("judge-mcp")
	isNew := [2]func(id int) bool{
		func(id int) bool { return !a.ok("judge_ingest", message("mail", id)).Get("route.repeat").Bool() },
		func(id int) bool {
			fmt.Fprintln(in, message("mail", id))
			return printed.Scan() && !gjson.Get(printed.Text(), "route.repeat").Bool()
		},
	}
	for first := range 2 {
		if !isNew[first](first) || isNew[1-first](first) {
			t.Errorf("message %d was not new to one and then a repeat to the other", first)
		}
	}
	const n = 30
	for id := 2; id < n; id++ {
		var fresh [2]bool
		if inParallel(2, func(i int) { fresh[i] = isNew[i](id) }); fresh[0] == fresh[1] {
			t.Errorf("message %d, given to both at once, was new to %v", id, fresh)
		}
	}
	must(t, in.Close())
	must(t, shell.Wait())
	a.leave()
	hook.expectOnceEach(t, n)
}

func TestAMessageWithNoIDAndNoTimeIsARepeatLater(t *testing.T) {
	t.Parallel()
	model := newModel(t)
	u := newUser(t, `{`+model.config()+`}`)
	const bare = `{"source":"chat","item_id":"","text":"Can you call me tomorrow?"}`
	expect(t, u.connect("judge-mcp", now).ok("judge_ingest", bare), "route.repeat", "")
	expect(t, u.connect("judge-mcp", "--now=2027-01-11T10:00:00Z").ok("judge_ingest", bare), "route.repeat", "true")
	if model.calls() != 1 {
		t.Errorf("the model was asked %d times", model.calls())
	}
}

func TestRegistersInline(t *testing.T) {
	t.Parallel()
	u := newUser(t, `{"channels":{"calendar":"ics","ics":{"dir":"events"}},"rules":[{"text":"appointment","category":"event"}]}`)
	a := u.connect("judge-mcp", "--now=2027-01-11T10:00:00Z")
	const text = `"text":"Your appointment is confirmed for tomorrow at 3:30pm."`
	const outcome = "[verdict.event.time,route.status]"
	// Nobody knows when this one was written.
	expect(t, a.ok("judge_ingest", `{"source":"sms","item_id":"0",`+text+`}`), outcome, `["15:30","notified"]`)
	for range 2 {
		visit := `{"source":"sms","item_id":"1","received_at":"2027-01-11T09:00:00Z",` + text + `}`
		expect(t, a.ok("judge_ingest", visit), outcome, `["15:30","registered"]`)
	}
	if events, _ := filepath.Glob(filepath.Join(u.home, "events", "*.ics")); len(events) != 1 {
		t.Errorf("the calendar holds %v", events)
	}
	expect(t, a.ok("judge_unregister", `{"item_id":"1"}`), "route.status", `"resolved"`)
	if events, _ := filepath.Glob(filepath.Join(u.home, "events", "*.ics")); len(events) != 0 {
		t.Errorf("the calendar still holds %v", events)
	}
}

func TestACorrectionCountsFromTheNextCall(t *testing.T) {
	t.Parallel()
	a := newUser(t, "").connect("judge-mcp")
	a.ok("judge_ingest", message("mail", 1))
	expect(t, a.ok("judge_correct", `{"item_id":"m1","category":"noise"}`), "[verdict.backend,route.status]", `["correction","resolved"]`)
	expect(t, a.ok("judge_ingest", message("mail", 2)), "[verdict.category,route.decision]", `["noise","dismiss"]`)
}

func TestAModelsFailureLosesNothing(t *testing.T) {
	t.Parallel()
	hook := newHook(t)
	a := newUser(t, `{`+newModel(t).config()+`,`+hook.config()+`}`).connect("judge-mcp")
	const flaky = `{"source":"mail","item_id":"m1","text":"` + ask + ` [fault=rejected] [once=] [p=0.9]"}`
	expect(t, a.fails("judge_ingest", flaky, "model_failed", "is stored"), "record.[verdict.unsure,route.status]", `[true,"notified"]`)
	expect(t, a.ok("judge_pending", `{}`), "total", "1")
	expect(t, a.ok("judge_ingest", flaky), "[verdict.backend,route.repeat]", `["openai",true]`)
	a.leave()
	hook.expectOnceEach(t, 1)
}

func TestTheServerAsksAgainAboutItsOwnFallbacks(t *testing.T) {
	t.Parallel()
	hook := newHook(t)
	u := newUser(t, `{`+newModel(t).config()+`,`+hook.config()+`}`)
	const text = `"text":"Thanks, all received. [pick=request] [p=0.9]"`
	resumed := u.write("in.jsonl", `{"id":"resumed",`+text+"}\n")
	judged, _, _ := u.try("", "judge-classify", "--max-calls=0", "--resume", resumed)
	u.run(judged, "judge-route")
	a := u.connect("judge-mcp", "--max-calls=0")
	failure := a.fails("judge_ingest", `{"source":"mail","item_id":"m1",`+text+`}`, "model_failed", "is stored")
	expect(t, failure, "record.route.status", `"review"`)
	a.leave()

	a = u.connect("judge-mcp")
	testenv.Eventually(t, "the model's verdict to be pushed", func() bool {
		return a.ok("judge_get", `{"item_id":"m1"}`).Get("route.status").Str == "notified"
	})
	expect(t, a.ok("judge_get", `{"item_id":"resumed"}`), "[verdict.backend,route.status]", `["local","review"]`)
	a.leave()
	hook.expectOnceEach(t, 1)
}

// hang starts an ingest that waits for the model, and returns how to cancel it.
func (a *agent) hang(model fakeModel) (cancel func()) {
	ctx, cancelCall := context.WithCancel(a.t.Context())
	var call sync.WaitGroup
	call.Go(func() {
		_, _ = a.CallTool(ctx, params("judge_ingest", `{"source":"mail","item_id":"slow","text":"`+ask+` [fault=hang]"}`))
	})
	testenv.Eventually(a.t, "the model call", func() bool { return model.calls() > 0 })
	return func() {
		cancelCall()
		call.Wait()
	}
}

// checkCancelling needs a server with a model whose calls never time out.
func (a *agent) checkCancelling(model fakeModel) {
	cancel := a.hang(model)
	expect(a.t, a.ok("judge_pending", `{}`), "total", "0") // it holds up no other call
	cancel()
	testenv.Eventually(a.t, "the cancelled message to be stored", func() bool { return a.ok("judge_pending", `{}`).Get("total").Int() == 1 })
}

func TestACancelledCallStopsAndLosesNothing(t *testing.T) {
	t.Parallel()
	model := newModel(t)
	a := newUser(t, `{`+model.config()+`,"model_timeout":"1h"}`).connect("judge-mcp")
	a.checkCancelling(model)
	a.leave()
}

func TestAFailedDeliveryStaysOwed(t *testing.T) {
	t.Parallel()
	hook := newHook(t)
	hook.refuse(true)
	u := newUser(t, `{`+hook.config()+`}`)
	a := u.connect("judge-mcp")
	expect(t, a.ok("judge_ingest", request), "[route.status,route.deliveries.#.status]", `["queued",["owed"]]`)
	health := a.ok("judge_health", `{}`)
	expect(t, health, "[ok,owed.0.count]", `[false,1]`)
	said := a.leave()
	if !strings.Contains(said, "stays owed") || strings.Contains(said, ask) || strings.Contains(said+health.Raw, "s3cret") {
		t.Errorf("stderr: %s\nhealth: %s", said, health.Raw)
	}

	hook.refuse(false)
	a = u.connect("judge-mcp")
	testenv.Eventually(t, "a delivery that no call prompts", func() bool { return hook.items() == 1 })
	a.leave()
	hook.expectOnceEach(t, 1)
}

func TestALastDigestReachesNtfy(t *testing.T) {
	t.Parallel()
	ntfy := testenv.StartNtfy(t)
	a := newUser(t, fmt.Sprintf(`{"channels":{"notifier":"ntfy","ntfy":{"url":%q},"burst":1}}`, ntfy.URL+"/judge")).connect("judge-mcp")
	for i, status := range []string{`"notified"`, `"queued"`, `"queued"`} {
		expect(t, a.ok("judge_ingest", message("mail", i)), "route.status", status)
	}
	a.leave()
	testenv.Eventually(t, "a message and a digest", func() bool { return len(ntfy.Messages(t, "judge")) == 2 })
}

func TestLeavesToAPipelineWhatItHasYetToPrint(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	unread, closed, err := os.Pipe()
	must(t, err)
	must(t, unread.Close())
	defer closed.Close()
	route := u.command("judge-route")
	route.Stdin, route.Stdout = strings.NewReader(u.run(message("mail", 2), "judge-classify")), closed
	must(t, route.Run())

	a := u.connect("judge-mcp", "--config", u.write("both.json", strings.Replace(`{`+newHook(t).config()+`}`, `"webhook",`, `["webhook","stdout"],`, 1)))
	expect(t, a.ok("judge_ingest", message("mail", 3)), "route.deliveries.#.channel", `["webhook"]`)
	a.leave()
	expect(t, gjson.Parse(u.run("", "judge-route")), "..#.item_id", `["m2"]`)
}

func TestTheWordsOfAnUndatedMessageAreNewOnceItIsOver(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	const bare = `{"source":"sms","item_id":"","text":"Can you call me?","from":"Mum"}`
	for _, step := range []struct {
		day, want string
		resolve   bool
	}{
		{day: "01-01", want: `["notified"]`},
		{day: "01-08", want: `["notified",true]`, resolve: true}, // it still waited
		{day: "01-10", want: `["resolved",true]`},
		{day: "01-12", want: `["resolved",true]`}, // an agent that sends its history again
		{day: "02-02", want: `["notified"]`},
		{day: "02-02", want: `["notified",true]`},
		{day: "04-01", want: `["notified"]`}, // the last one has lapsed
	} {
		a := u.connect("judge-mcp", "--tools=triage", "--now=2027-"+step.day+"T09:00:00Z")
		r := a.ok("judge_ingest", bare)
		expect(t, r, "route.[status,repeat]", step.want)
		if step.resolve {
			a.ok("judge_resolve", `{"item_id":`+r.Get("route.handle").Raw+`}`)
		}
		a.leave()
	}
}

func TestAHandleLeavesALaterRevisionOpen(t *testing.T) {
	t.Parallel()
	a := newUser(t, "").connect("judge-mcp")
	for _, more := range []string{`"source":"desk"`, `"source":"chat","from":"Ana","thread":"t"`} { // alone, and in a matter
		first := a.ok("judge_ingest", `{`+more+`,"item_id":"T1","text":"Could you send the December invoice?"}`)
		second := a.ok("judge_ingest", `{`+more+`,"item_id":"T1","text":"Now the whole site is down. Please call me immediately."}`)
		closed := a.ok("judge_resolve", `{"item_id":`+first.Get("route.handle").Raw+`}`)
		expect(t, closed, "[text,route.status]", `["Could you send the December invoice?","resolved"]`)
		expect(t, a.ok("judge_pending", `{}`), "items.#.route.handle", "["+second.Get("route.handle").Raw+"]")
		a.ok("judge_resolve", `{"item_id":`+second.Get("route.handle").Raw+`}`)
		expect(t, a.ok("judge_pending", `{}`), "total", "0")
	}
}

func TestALineEndIsNoEdit(t *testing.T) {
	t.Parallel()
	hook := newHook(t)
	a := newUser(t, `{`+hook.config()+`}`).connect("judge-mcp")
	a.ok("judge_ingest", `{"source":"mail","item_id":"w","text":"Could you approve the budget?\r\n"}`)
	expect(t, a.ok("judge_ingest", `{"source":"mail","item_id":"w","text":"Could you approve the budget?"}`), "route.repeat", "true")
	a.leave()
	hook.expectOnceEach(t, 1)
}

func TestACorrectedItemIsNoLongerUnsure(t *testing.T) {
	t.Parallel()
	a := newUser(t, `{`+newModel(t).config()+`}`).connect("judge-mcp")
	doubtful := a.ok("judge_ingest", `{"source":"desk","item_id":"1","text":"Third time now. [pick=info] [p=0.4]"}`)
	expect(t, doubtful, "route.why", `"unsure"`)
	corrected := a.ok("judge_correct", `{"item_id":"1","category":"request"}`)
	expect(t, corrected, "[verdict.action,route.why,route.status]", `[true,"needs_action","review"]`)
}

func TestNeverMindClosesTheRequest(t *testing.T) {
	t.Parallel()
	a := newUser(t, "").connect("judge-mcp")
	const thread = `{"source":"desk","from":"ana@acme.example","thread":"T7",`
	a.ok("judge_ingest", thread+`"item_id":"1","text":"I cannot log in. Could you reset my password?"}`)
	a.ok("judge_ingest", thread+`"item_id":"2","text":"Never mind, I got in."}`)
	expect(t, a.ok("judge_get", `{"item_id":"1"}`), "route.resolved_by", `"withdrawn"`)
}
