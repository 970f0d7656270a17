package local_test

import (
	"context"
	"testing"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/verdict/accuracy"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

func read(t *testing.T, path string) []corpus.Row {
	t.Helper()
	rows, err := corpus.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func heldOut(t *testing.T, language string) []corpus.Row {
	return read(t, testenv.Path("testdata", "heldout", language+".jsonl"))
}

func report(t *testing.T, rows []corpus.Row) accuracy.Report {
	c := classifier(t, local.Options{})
	var tally accuracy.Tally
	for _, row := range rows {
		v, _ := c.Classify(context.Background(), row.Message())
		tally.Add(accuracy.Truth{Category: row.Label, Action: row.Action}, v)
	}
	return tally.Report()
}

func TestHeldOutMessages(t *testing.T) {
	for language, f1 := range map[string]float64{"en": 0.9, "ko": 0.85} {
		r := report(t, heldOut(t, language))
		if r.F1 < f1 || *r.RightCategory < 0.8 || r.SilentlyDismissed > 0.03 || r.Unsure > 0.3 {
			t.Errorf("%s: right category %v, %+v", language, *r.RightCategory, r)
		}
	}
}

func TestRealMail(t *testing.T) {
	if r := report(t, read(t, testenv.Data(t, "mailex-mail.jsonl"))); r.F1 < 0.77 || r.Precision < 0.7 {
		t.Errorf("%+v", r)
	}
}

func TestRealNewsletters(t *testing.T) {
	if r := report(t, read(t, testenv.Data(t, "newsletters.jsonl"))); r.FalseAlerts*12 > r.Records {
		t.Errorf("%d of %d alert", r.FalseAlerts, r.Records)
	}
}

// A customer seldom asks in so many words.
func TestAComplaintIsNotSurelyQuiet(t *testing.T) {
	c := classifier(t, local.Options{})
	for _, text := range []string{
		"Your app deleted all my data.", "The export has been spinning.", "Half of my invoices are gone.", "저장한 파일이 다 없어졌어요.",
	} {
		if v, _ := c.Classify(t.Context(), triage.Message{Text: text}); !v.Action && !v.Unsure {
			t.Errorf("%s: %+v", text, v)
		}
	}
}
