package rubric_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/judge/judge/lib/rubric"
)

func TestResultsAreReadBack(t *testing.T) {
	objection := rubric.Objection{Code: "cap_reached", Reason: "A \"cap\" <é>\n", Until: now}
	for _, name := range []string{"send", "revise", "hold", "missing-context"} {
		packet := sample(t, name, "id", "9007199254740993", "meta", `{"a":[1.50,"<"]}`)
		scheduled := score(t, packet, objection)
		scheduled.SendAt = now
		for _, result := range []*rubric.Result{score(t, packet), scheduled} {
			written := result.AppendJSON(nil)
			var read rubric.Result
			if err := json.Unmarshal(written, &read); err != nil {
				t.Fatal(err)
			}
			if again := read.AppendJSON(nil); string(again) != string(written) {
				t.Errorf("%s:\n got %s\nwant %s", name, again, written)
			}
		}
	}
}

func TestAnInvalidPacketsRecordIsReadAsItsError(t *testing.T) {
	_, want := rubric.Parse(sample(t, "invalid"), now)
	record, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := errors.AsType[*rubric.InvalidError](json.Unmarshal(record, new(rubric.Result)))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAPacketIsNotReadAsAResult(t *testing.T) {
	if err := json.Unmarshal(sample(t, "send"), new(rubric.Result)); err == nil {
		t.Error("no error")
	}
}

func TestAPolicyDoesNotDropContactRulesInSilence(t *testing.T) {
	policy := rubric.DefaultPolicy()
	err := json.Unmarshal([]byte(`{"thresholds":{"send":85}}`), &policy)
	if err != nil || policy.Thresholds != (rubric.Thresholds{Send: 85, Revise: 60}) {
		t.Errorf("got %+v, %v", policy, err)
	}
	if err := json.Unmarshal([]byte(`{"caps":[{"max":1,"per":"7d"}]}`), &policy); err == nil {
		t.Error("the caps were dropped")
	}
}
