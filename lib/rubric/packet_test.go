package rubric_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/rubric"
)

const (
	claims = "assessment.checks.claims_supported"
	timing = "assessment.dimensions.timing"
)

func issuesOf(t *testing.T, packet []byte) []rubric.Issue {
	t.Helper()
	_, err := rubric.Parse(packet, now)
	invalid, ok := errors.AsType[*rubric.InvalidError](err)
	if !ok {
		t.Fatalf("got %v, want an InvalidError", err)
	}
	return invalid.Issues
}

func TestInvalidPackets(t *testing.T) {
	edit := func(edits ...string) []byte { return sample(t, "send", edits...) }
	replace := func(old, with string) []byte { return bytes.Replace(edit(), []byte(old), []byte(with), 1) }
	for name, c := range map[string]struct {
		packet []byte
		want   []string // the start of each issue
	}{
		"not JSON":           {[]byte(`{"message":`), []string{"$: not valid JSON"}},
		"too deep":           {bytes.Repeat([]byte("["), 1<<20), []string{"$: not valid JSON"}},
		"not an object":      {[]byte(`[]`), []string{"$: must be an object, not an array"}},
		"empty":              {[]byte(`{}`), []string{"rubric_version: must be", "message: is required"}},
		"other version":      {edit("rubric_version", `"0.2"`), []string{`rubric_version: must be the string "0.1"`}},
		"numeric version":    {edit("rubric_version", `0.1`), []string{`rubric_version: must be the string "0.1"`}},
		"blank message":      {edit("message", `" "`), []string{"message: is required"}},
		"context type":       {edit("product_context", `["a"]`), []string{"product_context: must be a string, not an array"}},
		"id type":            {edit("id", `true`), []string{"id: must be a string or a number, not true"}},
		"time with no zone":  {edit("evaluated_at", `"2026-05-11T07:40:00"`), []string{"evaluated_at: must be an RFC 3339 time"}},
		"time as a number":   {edit("evidence.1.observed_at", `1778485200`), []string{"evidence[1].observed_at: must be an RFC 3339 time"}},
		"evidence type":      {sample(t, "missing-context", "evidence", `{}`), []string{"evidence: must be an array, not an object"}},
		"item type":          {edit("evidence.-1", `null`), []string{"evidence[5]: must be an object, not null"}},
		"item incomplete":    {edit("evidence.0.source", "", "evidence.0.scope", `""`), []string{"evidence[0].source: is required", "evidence[0].scope: is required"}},
		"kind":               {edit("evidence.0.kind", `"observd"`), []string{`evidence[0].kind: unknown value; did you mean "observed"?`}},
		"status":             {edit(claims+".status", `true`), []string{claims + ".status: must be one of the strings pass, fail, unknown, not true"}},
		"no status":          {edit(claims+".status", ""), []string{claims + ".status: is required"}},
		"rating as text":     {edit(timing+".rating", `"3"`), []string{timing + ".rating: must be a whole number from 0 to 4, or null, not a string"}},
		"rating fraction":    {edit(timing+".rating", `2.5`), []string{timing + ".rating: must be a whole"}},
		"rating negative":    {edit(timing+".rating", `-1`), []string{timing + ".rating: must be a whole"}},
		"rating overflow":    {edit(timing+".rating", `1e999`), []string{timing + ".rating: must be a whole"}},
		"unknown key":        {edit("businessOutcome", `"x"`), []string{`businessOutcome: unknown key; did you mean "business_outcome"?`}},
		"unknown dimension":  {edit("assessment.dimensions.timming", `{}`), []string{`assessment.dimensions.timming: unknown key; did you mean "timing"?`}},
		"odd key":            {replace(`"id"`, `"\u001b[2J": 1, "id"`), []string{`"\x1b[2J": unknown key`}},
		"repeated key":       {replace(`"status"`, `"st\u0061tus": "fail", "status"`), []string{claims + ".status: repeated key"}},
		"repeated null":      {replace(`"id"`, `"meta": null, "meta": 1, "id"`), []string{"meta: repeated key"}},
		"repeated id":        {edit("evidence.4.id", `"call"`, "assessment.dimensions.business_fit", ""), []string{`evidence[4].id: "call" is already the id of evidence[1]`}},
		"dangling citation":  {edit(timing+".evidence_ids", `["call","export"]`), []string{timing + `.evidence_ids[1]: no evidence has the id "export"; did you mean "exports"?`}},
		"citation type":      {edit(timing+".evidence_ids", `"call"`), []string{timing + ".evidence_ids: must be an array, not a string"}},
		"cited id type":      {edit(timing+".evidence_ids", `[0]`), []string{timing + ".evidence_ids[0]: must be a string, not a number"}},
		"late evidence":      {edit("evidence.2.observed_at", `"2026-05-11T07:40:00.001Z"`), []string{"evidence[2].observed_at: is later than evaluated_at"}},
		"future evidence":    {edit("evaluated_at", "null", "evidence.2.observed_at", `"2026-09-01T12:00:01Z"`), []string{"evidence[2].observed_at: is later than now"}},
		"future assessment":  {edit("evaluated_at", `"2099-01-01T00:00:00Z"`, "evidence.2.observed_at", `"2098-01-01T00:00:00Z"`), []string{"evidence[2].observed_at: is later than now"}},
		"send time":          {edit("delivery.send_at", `"tomorrow"`), []string{"delivery.send_at: must be an RFC 3339 time"}},
		"send time too far":  {edit("delivery.send_at", `"9999-12-31T23:00:00-05:00"`), []string{"delivery.send_at: is too far away"}},
		"bare pass":          {edit(claims+".evidence_ids", `[]`), []string{claims + ".evidence_ids: a pass must cite evidence"}},
		"bare fail":          {edit(claims, `{"status":"fail"}`), []string{claims + ".evidence_ids: a fail must cite evidence"}},
		"bare rating of 0":   {edit(timing, `{"rating":0}`), []string{timing + ".evidence_ids: a rating must cite evidence"}},
		"inferred pass":      {edit(claims+".evidence_ids", `["renewal"]`), []string{claims + ".evidence_ids: a pass cannot rest on inference alone"}},
		"inferred fail":      {edit(claims, `{"status":"fail","evidence_ids":["renewal"]}`), []string{claims + ".evidence_ids: a fail cannot rest on inference alone"}},
		"time zone":          {edit("delivery.timezone", `"Europe/Prag"`), []string{"delivery.timezone: unknown time zone"}},
		"the machine's zone": {edit("delivery.timezone", `"Local"`), []string{"delivery.timezone: unknown time zone"}},
		"all at once": {sample(t, "invalid"), []string{
			"recipient_contxt:", "evidence[0].observed_at:", claims + ".status:",
			"assessment.checks.action_still_needed.evidence_ids:", timing + ".rating:", timing + ".evidence_ids[0]:",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			issues := issuesOf(t, c.packet)
			if len(issues) != len(c.want) {
				t.Fatalf("got %q, want %q", issues, c.want)
			}
			for i, issue := range issues {
				if !strings.HasPrefix(issue.String(), c.want[i]) {
					t.Errorf("got %q, want %q", issue, c.want[i])
				}
			}
		})
	}
}

func TestValidSpellings(t *testing.T) {
	for name, edits := range map[string][]string{
		"evidence at the same instant": {"evidence.0.observed_at", `"2026-05-11T09:40:00+02:00"`},
		"time as Python prints it":     {"evaluated_at", `"2026-05-11 07:40:00.123456+00:00"`},
		"time in lower case":           {"evaluated_at", `"2026-05-11t07:40:00z"`},
		"offset as strftime writes it": {"evaluated_at", `"2026-05-11T09:40:00+0200"`},
		"whole float":                  {timing + ".rating", "3.0"},
		"any scope":                    {"evidence.0.scope", `"household"`},
		"inference beside a fact":      {claims + ".evidence_ids", `["renewal","call"]`},
		"nulls":                        {"delivery", "null", "id", "null", "assessment.success_measure", "null"},
		"an earlier result":            {"result", `{"decision":"hold"}`},
	} {
		t.Run(name, func(t *testing.T) {
			if r := score(t, sample(t, "send", edits...)); r.Decision != rubric.Send || *r.Score != 93.75 {
				t.Errorf("got %s", r.AppendJSON(nil))
			}
		})
	}
}

func TestIssuesAreBounded(t *testing.T) {
	issues := issuesOf(t, sample(t, "missing-context", "evidence", "["+strings.Repeat("{},", 30_000)+"{}]"))
	if last := issues[len(issues)-1]; len(issues) != 100_001 || !strings.Contains(last.Message, "too many") {
		t.Errorf("got %d issues, ending in %q", len(issues), last)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"send", "missing-context", "invalid"} {
		f.Add(sample(f, name))
	}
	f.Add([]byte(`{"rubric_version":"0.1","message":"\ud800","id":1e3,"meta":{"a":["\u00e9\/"]}}`))
	s := scorer(f, rubric.DefaultPolicy())
	f.Fuzz(func(t *testing.T, data []byte) {
		var out []byte
		p, err := rubric.Parse(data, now)
		if invalid, ok := errors.AsType[*rubric.InvalidError](err); ok && len(invalid.Issues) > 0 {
			out, _ = invalid.MarshalJSON()
		} else if err == nil && json.Valid(data) {
			out = s.Score(p).AppendJSON(nil)
		}
		if !json.Valid(out) || !utf8.Valid(out) || bytes.Contains(out, []byte("\n")) {
			t.Fatalf("got %q, %v", out, err)
		}
	})
}

func BenchmarkPacket(b *testing.B) {
	s := scorer(b, rubric.DefaultPolicy())
	for _, extra := range []int{0, 1000, 10_000} {
		var items, cited strings.Builder
		for i := range extra {
			fmt.Fprintf(&items, `{"id":"e%d","fact":"f","source":"s","observed_at":"2026-01-01T00:00:00Z","scope":"account","kind":"observed"},`, i)
			fmt.Fprintf(&cited, `"e%d",`, i)
		}
		var packet bytes.Buffer
		if err := json.Compact(&packet, sample(b, "send", timing+".evidence_ids", "["+cited.String()+`"call"]`)); err != nil {
			b.Fatal(err)
		}
		data := bytes.Replace(packet.Bytes(), []byte(`"evidence":[`), []byte(`"evidence":[`+items.String()), 1)
		b.Run(fmt.Sprint("evidence=", 5+extra), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			var out []byte
			for b.Loop() {
				out = s.Score(parse(b, data)).AppendJSON(out[:0])
			}
		})
	}
}

func TestOnlyTheFirstUnknownIDsGetASuggestion(t *testing.T) {
	cited := strings.Repeat(`"usagee",`, 999) + `"usagee"`
	_, err := rubric.Parse([]byte(`{"rubric_version":"0.1","message":"m","evidence":[{"id":"usage","fact":"f","source":"s",
		"observed_at":"2020-01-01T00:00:00Z","scope":"s","kind":"observed"}],
		"assessment":{"checks":{"claims_supported":{"status":"pass","evidence_ids":[`+cited+`]}}}}`), time.Now())
	if err == nil {
		t.Fatal("no error")
	}
	unknown := strings.Count(err.Error(), "no evidence has the id")
	suggested := strings.Count(err.Error(), "did you mean")
	if unknown != 1000 || suggested != 20 {
		t.Errorf("%d unknown ids with %d suggestions, want 1000 with 20", unknown, suggested)
	}
}
