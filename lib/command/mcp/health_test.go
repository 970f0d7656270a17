package mcp

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestHealthzNeedsNoTokenAndTellsTheTruth(t *testing.T) {
	t.Parallel()
	hook := newHook(t)
	u := newUser(t, `{`+hook.config()+`}`)
	u.env = append(u.env, "JUDGE_MCP_TOKEN=sesame")
	url, _ := u.listen()
	check := func(wantStatus int, wantBody string) {
		t.Helper()
		res, err := http.Get(strings.TrimSuffix(url, "mcp") + "healthz")
		must(t, err)
		defer res.Body.Close()
		body, err := io.ReadAll(res.Body)
		must(t, err)
		if res.StatusCode != wantStatus || strings.TrimSpace(string(body)) != wantBody {
			t.Errorf("status %d, %s", res.StatusCode, body)
		}
	}
	check(http.StatusOK, `{"ok":true}`)

	hook.refuse(true)
	u.try(`{"text":"Call me.","verdict":{"category":"request"}}`, "judge-route")
	check(http.StatusServiceUnavailable, `{"ok":false}`)

	hook.refuse(false)
	u.run("", "judge-route", "retry")
	check(http.StatusOK, `{"ok":true}`)
}

func TestHealthShowsTheModelBudgetLeft(t *testing.T) {
	t.Parallel()
	model := newModel(t)
	u := newUser(t, `{`+model.config()+`,"grok":{`+model.config()+`}}`)
	const now = "--now=2037-01-11T12:00:00Z"
	a := u.connect("judge-mcp", "--max-calls=5", now)
	a.ok("judge_ingest", request)
	const oneSpent = `{"max_calls":5,"spent_today":1,"left_today":4}`
	expect(t, a.ok("judge_health", `{}`), "model_budget.left_today", "4")
	expect(t, a.ok("judge_status", `{}`), "model_budget.left_today", "5")
	expect(t, gjson.Parse(u.run("", "judge-route", "health", now)), "model_budget", oneSpent)

	// Neither the next day nor a clock that is put right has that call against it.
	for _, later := range []string{"--now=2037-01-12T12:00:00Z", "--now=2027-01-11T12:00:00Z"} {
		expect(t, gjson.Parse(u.run("", "judge-route", "health", later)), "model_budget.spent_today", "0")
	}
}
