package mcp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// The agent holds every result to 8,000 tokens. These tests give it cause to.

var longTexts = map[string]string{
	"english": ask + strings.Repeat(" The figures for the last quarter are in the shared folder.", 100),
	"korean":  "내일까지 계약서를 보내주실 수 있나요?" + strings.Repeat(" 지난 분기 자료는 공유 폴더에 있습니다.", 300),
	"escaped": ask + strings.Repeat(`<"\`, 3000),
}

// mail is about a matter of its own.
func mail(i int, text string) string {
	return fmt.Sprintf(`{"source":"mail","item_id":"<%d.1736@mail.example>","from":"Person %[1]d <p%[1]d@firm%[1]d.example>",`+
		`"to":"me@home.example","subject":"Contract %[1]d","received_at":"2027-01-10T08:%02[1]d:00Z","text":%q}`, i, text)
}

// pages follows a list's cursors, and calls between after each page.
func (a *agent) pages(tool, filter, path string, between func(page gjson.Result)) (all []string) {
	for cursor := ""; ; {
		page := a.ok(tool, fmt.Sprintf(`{%s"cursor":%q}`, filter, cursor))
		for _, value := range page.Get(path).Array() {
			all = append(all, value.String())
		}
		between(page)
		cursor = page.Get("next_cursor").Str
		if cursor == "" {
			return all
		}
	}
}

func distinct(values []string) int { return len(slices.Compact(slices.Sorted(slices.Values(values)))) }

func TestLongMailIsListedInPages(t *testing.T) {
	t.Parallel()
	for name, text := range longTexts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const n = 45
			a := newUser(t, "").connect("judge-mcp", now)
			for i := range n {
				a.ok("judge_ingest", mail(i, text))
			}
			first := a.ok("judge_pending", `{}`)
			expect(t, first, "[total,items.0.truncated]", "[45,true]")
			if name == "english" {
				expect(t, first, "items.#", "20")
			}
			if shown := first.Get("items.0.text").Str; len(shown) < 80 || !strings.HasPrefix(text, shown) {
				t.Errorf("the excerpt is %q", shown)
			}
			expect(t, a.ok("judge_pending", `{"limit":0}`), "[items.#,next_cursor]", "[45]")
			expect(t, a.ok("judge_pending", `{"limit":2,"full":true}`), "items.#.text", fmt.Sprintf("[%q,%[1]q]", text))
			if all := a.pages("judge_list", "", "items.#.item_id", func(gjson.Result) {}); len(all) != n || distinct(all) != n {
				t.Errorf("judge_list gave %v", all)
			}
			// An agent closes what it has read before it asks for more.
			resolve := func(page gjson.Result) {
				expect(t, a.ok("judge_resolve", `{"item_ids":`+page.Get("items.#.route.handle").Raw+`}`), "failed", "0")
			}
			if all := a.pages("judge_pending", "", "items.#.item_id", resolve); len(all) != n || distinct(all) != n {
				t.Errorf("judge_pending gave %v", all)
			}
		})
	}
}

func TestFiltersNarrowThePendingListAndItsTotal(t *testing.T) {
	t.Parallel()
	a := newUser(t, "").connect("judge-mcp", now)
	for i := range 3 {
		a.ok("judge_ingest", mail(i, ask))
	}
	for filter, want := range map[string]string{
		`"sender":"FIRM1"`: "[1,1]", `"words":"contract 2"`: "[1,1]", `"status":"review"`: "[0,0]",
		`"category":"request","limit":2`: "[3,2]", `"since":"2027-01-10T08:01:00Z"`: "[2,2]",
	} {
		expect(t, a.ok("judge_pending", "{"+filter+"}"), "[total,items.#]", want)
	}
}

func TestCorrectionsAndQuestionsAreListedInPages(t *testing.T) {
	t.Parallel()
	const n = 25
	a := newUser(t, `{"me":["me@home.example"]}`).connect("judge-mcp", now)
	for i := range n {
		handle := a.ok("judge_ingest", mail(i, longTexts["korean"])).Get("route.handle").Raw
		a.ok("judge_correct", `{"item_id":`+handle+`,"category":"deadline"}`)
		a.ok("judge_ingest", fmt.Sprintf(`{"source":"mail","item_id":"q%d@home","from":"me@home.example","to":"x%[1]d@firm.example",`+
			`"subject":"Q%[1]d","received_at":"2027-01-04T08:00:00Z","text":%q}`, i, longTexts["english"]))
	}
	for tool, path := range map[string]string{"judge_corrections": "corrections.#.number", "judge_waiting": "items.#.item_id"} {
		if all := a.pages(tool, "", path, func(gjson.Result) {}); len(all) != n || distinct(all) != n {
			t.Errorf("%s gave %v", tool, all)
		}
	}
}

func TestAHugeMailIsReadOnInPieces(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	a := u.connect("judge-mcp")
	text := longTexts["korean"] + longTexts["escaped"] + strings.Repeat(longTexts["english"], 10)
	echoed := a.ok("judge_ingest", fmt.Sprintf(`{"source":"mail","item_id":"m1","ticket":7,"text":%q}`, text))
	expect(t, echoed, "[truncated,ticket,route.decision]", `[true,7,"notify"]`)
	read := ""
	for offset := int64(0); ; {
		piece := a.ok("judge_get", fmt.Sprintf(`{"item_id":"m1","offset":%d}`, offset))
		read += piece.Get("text").Str
		offset = piece.Get("next_offset").Int()
		if offset == 0 {
			break
		}
	}
	whole := a.ok("judge_get", `{"item_id":"m1","full":true}`)
	unbounded := u.connect("judge-mcp", "--result-tokens=0")
	unbounded.unbounded = true
	listed := unbounded.ok("judge_pending", `{}`).Get("items.0")
	if read != text || whole.Get("text").Str != text || listed.Raw != whole.Raw {
		t.Errorf("of %d bytes, the pieces have %d, the full record %d and the list %d", len(text), len(read), len(whole.Raw), len(listed.Raw))
	}
	// An excerpt that an agent passes back is not taken for an edit.
	expect(t, a.ok("judge_ingest", a.ok("judge_pending", `{}`).Get("items.0").Raw), "route.repeat", "true")
}

func repeated(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",")
}

func TestNoFieldMakesAResultLong(t *testing.T) {
	t.Parallel()
	a := newUser(t, "").connect("judge-mcp", weekly())
	long := strings.Repeat("뷁", 20_000)
	for _, field := range []string{"source", "item_id", "from", "to", "subject", "thread", "context", "own"} {
		handle := a.ok("judge_ingest", without(message(field, 1), field)+fmt.Sprintf(`,%q:%q}`, field, long)).Get("route.handle").Raw
		for _, tool := range []string{"judge_get", "judge_explain", "judge_resolve", "judge_reopen"} {
			a.ok(tool, `{"item_id":`+handle+`}`)
		}
		a.ok("judge_correct", `{"item_ids":[`+handle+`],"category":"request"}`)
	}
	expect(t, a.ok("judge_ingest", without(request)+","+repeated(5000, `"k%d":1`)+"}"), "route.decision", `"notify"`)
	for _, tool := range []string{"judge_pending", "judge_list", "judge_corrections", "judge_health"} {
		a.ok(tool, `{}`)
	}
	a.fails("judge_get", `{`+repeated(5000, `"k%d":1`)+`}`, "invalid_arguments", "k0: unknown key")

	alerts := repeated(300, `{"status":"firing","fingerprint":"f%d","labels":{"alertname":"Down"}}`)
	expect(t, a.ok("judge_ingest", `{"source":"ops","receiver":"r","alerts":[`+alerts+`]}`), "[others_total,truncated]", "[299,true]")

	packet := testdata(t, "packets/send.json")
	wordy := strings.ReplaceAll(packet, `"reason":"`, `"reason":"`+long)
	expect(t, a.ok("evaluate_message", wordy), "[decision,breakdown.#,truncated]", `["send",5,true]`)
	a.fails("evaluate_message", without(packet)+","+repeated(5000, `"k%d":1`)+"}", "invalid_packet", `"path":"k0"`)
	a.ok("record_send", fmt.Sprintf(`{"recipient":"ana","topic":%q}`, long))
}

func TestManyAnswersKeepTheirValues(t *testing.T) {
	t.Parallel()
	model := newModel(t)
	a := newUser(t, `{"grok":{`+model.config()+`}}`).connect("judge-mcp")
	const choice = `:{"type":"choice","criteria":{"billing":null,"bug":null,"other":null}}`
	asked := `{"state":"[pick=bug]","questions":{` + repeated(256, `"q%d"`+choice) + `}`
	expect(t, a.ok("judge_evaluate", asked+`}`), "[truncated,answers.@keys.#,answers.q255]", `[true,256,{"type":"choice","choice":"bug"}]`)
	expect(t, a.ok("judge_evaluate", asked+`,"full":true}`), "answers.q255.probabilities.@keys", `["billing","bug","other"]`)

	longIDs := `{"state":"x","questions":{` + repeated(256, `"`+strings.Repeat("긴", 20)+`%d"`+choice) + `}}`
	a.fails("judge_evaluate", longIDs, "result_too_large", "set full")
	if model.calls() != 2 {
		t.Errorf("the model was asked %d times", model.calls())
	}
}
