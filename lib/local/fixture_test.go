package local_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"testing"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// The fixture is what the first release's `judge-classify train` made of 60 of
// the training messages, and that release's verdicts with it on 23 others.
func TestWeightsOfTheFirstReleaseGiveItsVerdicts(t *testing.T) {
	packed, err := os.Open(testenv.Path("testdata", "weights", "first-release.weights.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	weights, err := local.Load(data)
	if err != nil {
		t.Fatal(err)
	}
	c := classifier(t, local.Options{Weights: weights})

	records, err := os.ReadFile(testenv.Path("testdata", "weights", "first-release.jsonl"))
	if err != nil || len(records) == 0 {
		t.Fatalf("no verdicts to compare: %v", err)
	}
	for line := range bytes.Lines(records) {
		var want struct {
			From, Subject, Text string
			Verdict             triage.Verdict
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		m := triage.Message{From: want.From, Subject: want.Subject, Text: want.Text}
		if p := prepared.New(&m); p.Has(zones.Footer) {
			continue // that release judged footers, so the weights saw other words
		}
		v := judgeMessage(c, m)
		got := triage.Verdict{Category: v.Category, Action: v.Action, PAction: v.PAction, Unsure: v.Unsure}
		if got != want.Verdict {
			t.Errorf("%q: got %+v, want %+v", want.Text, got, want.Verdict)
		}
	}
}

// Check knows the built-in weights' categories without reading them.
func TestBuiltinWeightsFitTheDefaultPreset(t *testing.T) {
	if err := (local.Options{Weights: local.Builtin()}).Check(); err != nil {
		t.Error(err)
	}
}
