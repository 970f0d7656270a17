// Package assess has a model write the assessment of a packet for package rubric.
//
// The model judges, and this package holds it to the evidence: a judgment that
// cites nothing which can carry it is sent back once, and then counts as unknown.
package assess

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/rubric"
)

const evaluatedAt = "evaluated_at"

// An Assessor asks one model. It is safe for concurrent use.
type Assessor struct {
	client       *modelclient.Client
	now          func() time.Time
	rubric       rubric.Rubric
	instructions string
}

// New returns an Assessor.
func New(client *modelclient.Client, now func() time.Time) *Assessor {
	// Only the anchors are used, and they are the same under every policy.
	scorer, _ := rubric.NewScorer(rubric.DefaultPolicy())
	r := scorer.Rubric()
	return &Assessor{client: client, now: now, rubric: r, instructions: instructionsFor(r)}
}

// An assessed is what the cache keeps of one call.
type assessed struct {
	Assessment  json.RawMessage `json:"assessment"`
	EvaluatedAt string          `json:"evaluated_at"`
}

// Assess returns a packet with its assessment, and with evaluated_at if it lacked
// that. One that has judgments already, or no evidence, comes back as it is. An
// invalid one is a *rubric.InvalidError, and costs no call.
func (a *Assessor) Assess(ctx context.Context, packet []byte) ([]byte, error) {
	now := a.now()
	if _, err := rubric.Parse(packet, now); err != nil {
		return nil, err
	}
	parsed := gjson.ParseBytes(packet)
	if hasJudgments(parsed.Get("assessment")) || !parsed.Get("evidence.0").Exists() {
		return packet, nil
	}

	// The anchors count in days. So a packet that gives no time is assessed anew
	// each day, and until then keeps the time of its first assessment.
	when := strings.TrimSpace(parsed.Get(evaluatedAt).Str)
	day := ""
	if when == "" {
		when = now.Format(time.RFC3339Nano)
		day = now.Format(time.DateOnly)
	}
	key := a.client.Key("assessment", a.instructions, string(shown(packet)), day)
	stored, err := a.client.Remember(ctx, key, func() ([]byte, error) {
		assessment, err := a.ask(ctx, withTime(packet, when), now)
		if err != nil {
			return nil, err
		}
		return jsonl.Marshal(assessed{Assessment: assessment, EvaluatedAt: when})
	})
	if err != nil {
		return nil, err
	}
	var result assessed
	if err := json.Unmarshal(stored, &result); err != nil {
		return nil, err
	}
	if day != "" {
		packet = withTime(packet, result.EvaluatedAt)
	}
	return withAssessment(packet, result.Assessment), nil
}

// hasJudgments is false for the blank assessment of judge-score's template. It is
// true for a model's, even one that could settle nothing.
func hasJudgments(assessment gjson.Result) bool {
	for _, check := range assessment.Get("checks").ForEach {
		if check.Type != gjson.Null && check.Get("status").Str != string(rubric.Unknown) {
			return true
		}
	}
	for _, dimension := range assessment.Get("dimensions").ForEach {
		if dimension.Get("rating").Type == gjson.Number {
			return true
		}
	}
	return assessment.Get("source").Str == string(rubric.Model)
}

func withTime(packet []byte, when string) []byte {
	return jsonl.AppendWith(nil, packet, evaluatedAt, jsonl.AppendString(nil, when))
}

// withAssessment also drops an earlier result, which was of the packet without it.
func withAssessment(packet, assessment []byte) []byte {
	return jsonl.AppendWith(nil, jsonl.Without(packet, "result"), "assessment", assessment)
}

// shown is what the model sees of a packet. It needs neither the caller's own
// data nor the recipient's address.
func shown(packet []byte) []byte {
	packet = jsonl.Without(packet, "rubric_version", "id", "meta", "assessment", "result")
	if delivery := gjson.GetBytes(packet, "delivery"); delivery.IsObject() {
		packet = jsonl.AppendWith(nil, packet, "delivery", jsonl.Without([]byte(delivery.Raw), "recipient"))
	}
	return packet
}

// ask returns an assessment with which the packet is valid.
func (a *Assessor) ask(ctx context.Context, packet []byte, now time.Time) ([]byte, error) {
	input, err := model.Document(shown(packet))
	if err != nil {
		return nil, err
	}
	form := newForm(a.rubric, packet)
	var mu sync.Mutex
	var last json.RawMessage // reply that fitted the schema
	check := func(reply json.RawMessage) error {
		mu.Lock()
		defer mu.Unlock()
		last = reply
		return faultsOf(packet, form.read(reply), now)
	}
	request := model.Request{Instructions: a.instructions, Input: input, Schema: form.schema(), Check: check}
	out, callErr := a.client.Call(ctx, request)
	mayBeUnsupported := model.CodeOf(callErr) == model.Malformed && last != nil
	if callErr != nil && !mayBeUnsupported {
		return nil, callErr
	}
	result := form.read(last)
	result.dropUnsupported(form)
	if faultsOf(packet, result, now) != nil {
		return nil, callErr
	}
	result.Model = a.client.NameOf(out.Reply)
	return jsonl.Marshal(result)
}

// faultsOf validates an assessment as part of its packet. It gives only the paths
// of the faults, as their messages quote what the model wrote.
func faultsOf(packet []byte, result assessment, now time.Time) error {
	written, err := jsonl.Marshal(result)
	if err != nil {
		return err
	}
	_, err = rubric.Parse(withAssessment(packet, written), now)
	invalid, isInvalid := errors.AsType[*rubric.InvalidError](err)
	if !isInvalid {
		return err
	}
	const mostNamed = 10
	var paths []string
	for _, issue := range invalid.Issues[:min(len(invalid.Issues), mostNamed)] {
		paths = append(paths, strings.TrimPrefix(issue.Path, "assessment."))
	}
	return fmt.Errorf("%s: cite ids from the packet's evidence, and for a pass or a fail one that is not an "+
		"inference; with none, the status is unknown or the rating null", strings.Join(paths, ", "))
}
