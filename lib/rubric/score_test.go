package rubric_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/rubric"
)

func TestResults(t *testing.T) {
	const (
		contact = "assessment.checks.contact_window_clear"
		outline = "[decision,score,reason_codes,path_to_send]"
	)
	capped := rubric.Objection{Code: "cap_reached", Reason: "Too soon.", Until: now.Add(time.Hour)}
	blind := rubric.Objection{Code: "missing_context:delivery.timezone", Reason: "No zone.", Missing: "delivery.timezone"}
	for name, c := range map[string]struct {
		packet      []byte
		objections  []rubric.Objection
		query, want string
	}{
		"send": {sample(t, "send"), nil, "[decision,score,reasons,missing_context,required_changes,path_to_send]", `["send",93.75,[],[],[]]`},
		"revise": {sample(t, "revise"), nil, outline,
			`["revise",85,["below_minimum:actionability"],{"resolve":[],"raise":[{"dimension":"actionability","from":1,"to":3}],"score":92.5}]`},
		"every failed rule": {sample(t, "hold"), nil, "[score,reason_codes]",
			`[47.5,["below_minimum:recipient_value","below_minimum:relevance","below_minimum:timing","below_minimum:business_fit","score_below_revise","score_below_send"]]`},
		"only a draft": {sample(t, "missing-context"), nil, "[decision,score,missing_context,path_to_send.resolve.#,breakdown.0.rating,checks.delivery_allowed.status]",
			`["hold",null,["evaluated_at","recipient_context","product_context","delivery_context","recipient_benefit","business_outcome"],16,null,"unknown"]`},
		"blank context": {sample(t, "send", "recipient_benefit", `" \n"`), nil, outline,
			`["hold",null,["missing_context:recipient_benefit"],{"resolve":["recipient_benefit"],"raise":[],"score":93.75}]`},
		"failed check": {sample(t, "revise", claims+".status", `"fail"`), nil, outline,
			`["hold",null,["check_failed:claims_supported","below_minimum:actionability"],{"resolve":["claims_supported"],"raise":[{"dimension":"actionability","from":1,"to":3}],"score":92.5}]`},
		"unknown check": {sample(t, "send", claims, `{"status":"unknown"}`), nil, "[decision,score,reason_codes]", `["hold",null,["check_unknown:claims_supported"]]`},
		"absent rating": {sample(t, "revise", timing, `{"rating":null}`), nil, outline,
			`["hold",null,["rating_missing:timing","below_minimum:actionability"],{"resolve":["timing"],"raise":[{"dimension":"actionability","from":1,"to":3}],"score":null}]`},
		"echo": {sample(t, "send", "id", "12345678901234567890", "meta", `{ "b": "<\u00e9>", "a": 1.50 }`, "assessment.success_measure", `"a\"b"`), nil,
			"[id,meta,success_measure]", `[12345678901234567890,{"b":"<é>","a":1.50},"a\"b"]`},
		"objection beats a pass": {sample(t, "send"), []rubric.Objection{capped}, "[decision,score,reason_codes,next_allowed_at,checks.contact_window_clear]",
			`["hold",null,["cap_reached","check_failed:contact_window_clear"],"2026-09-01T13:00:00Z",{"status":"fail","reason":"Too soon.","evidence_ids":[]}]`},
		"blind ledger": {sample(t, "send"), []rubric.Objection{blind}, "[decision,checks.contact_window_clear.status,path_to_send.resolve]",
			`["hold","unknown",["delivery.timezone","contact_window_clear"]]`},
		"blind ledger keeps a fail": {sample(t, "send", contact+".status", `"fail"`), []rubric.Objection{blind}, "checks.contact_window_clear.status", `"fail"`},
	} {
		t.Run(name, func(t *testing.T) {
			result := score(t, c.packet, c.objections...).AppendJSON(nil)
			if got := gjson.GetBytes(result, c.query).Raw; got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if err := conforms(t, rubric.PacketSchema(), c.packet); err != nil {
				t.Errorf("packet: %v", err)
			}
			if err := conforms(t, rubric.ResultSchema(), result); err != nil {
				t.Errorf("result: %v", err)
			}
		})
	}
}

func conforms(t *testing.T, schemaJSON, doc []byte) error {
	t.Helper()
	var schema jsonschema.Schema
	if err := json.Unmarshal(schemaJSON, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(gjson.ParseBytes(doc).Value())
}

func TestSchemaRefusesWrongShapes(t *testing.T) {
	for path, value := range map[string]string{
		"message": "", "extra": "1", "evidence.0.kind": `"rumour"`, claims + ".status": `"ok"`, timing + ".rating": "5", timing + ".score": "1",
	} {
		if conforms(t, rubric.PacketSchema(), sample(t, "send", path, value)) == nil {
			t.Errorf("the schema takes %s = %q", path, value)
		}
	}
}

func TestTemplateIsValidAndHeld(t *testing.T) {
	template := rubric.Template(now)
	if r := score(t, template); r.Decision != rubric.Hold || len(r.PathToSend.Resolve) != 15 {
		t.Errorf("got %s", r.AppendJSON(nil))
	}
	if err := conforms(t, rubric.PacketSchema(), template); err != nil {
		t.Error(err)
	}
}

func TestPolicyFaultsAreAllNamed(t *testing.T) {
	p := rubric.DefaultPolicy()
	p.Weights.Timing, p.Minimums.Relevance, p.Thresholds.Send, p.Thresholds.Revise = -5, 5, -1, math.NaN()
	_, err := rubric.NewScorer(p)
	for _, key := range []string{"weights.timing:", "minimums.relevance:", "total 80", "thresholds.send:", "thresholds.revise:"} {
		if err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%q is not in %v", key, err)
		}
	}
}

func TestPolicyHashFollowsRulesAndNotName(t *testing.T) {
	renamed, changed := rubric.DefaultPolicy(), rubric.DefaultPolicy()
	renamed.Name, changed.Minimums.Timing = "other", 0
	hash := func(p rubric.Policy) string { return scorer(t, p).Rubric().Policy.Hash }
	if original := hash(rubric.DefaultPolicy()); hash(renamed) != original || hash(changed) == original {
		t.Errorf("original %s, renamed %s, changed %s", original, hash(renamed), hash(changed))
	}
}

func TestOldEvidenceSupportsNothing(t *testing.T) {
	const old = `"2019-01-01T00:00:00Z"`
	since := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"old beside new": {nil, `["send",[]]`},
		"a rating": {[]string{"evidence.4.observed_at", old},
			`["hold",["stale_evidence:business_fit","rating_missing:business_fit"]]`},
		"a pass beside a new inference": {[]string{claims + ".evidence_ids", `["call","renewal"]`},
			`["hold",["stale_evidence:claims_supported","check_unknown:claims_supported"]]`},
		"a fail still fails": {[]string{claims, `{"status":"fail","evidence_ids":["call"]}`},
			`["hold",["check_failed:claims_supported"]]`},
	} {
		packet := parse(t, sample(t, "send", c.edits...)).WithEvidenceSince(since)
		result := scorer(t, rubric.DefaultPolicy()).Score(packet).AppendJSON(nil)
		if got := gjson.GetBytes(result, "[decision,reason_codes]").Raw; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWeighAgreesWithScore(t *testing.T) {
	for _, rating := range []string{"0", "1", "2", "3", "4"} {
		for _, dimension := range []string{timing, "assessment.dimensions.actionability"} {
			result := score(t, sample(t, "send", dimension+".rating", rating))
			ratings, complete := result.Ratings()
			total, decision := scorer(t, rubric.DefaultPolicy()).Weigh(ratings)
			if !complete || total != *result.Score || decision != result.Decision {
				t.Errorf("%s at %s: got %v and %s, want %v and %s", dimension, rating, total, decision, *result.Score, result.Decision)
			}
		}
	}
}
