package pipeline_test

import (
	"context"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

func TestOwnClassifiersVerdictIsFinished(t *testing.T) {
	for category, wantClear := range map[string]bool{
		triage.Appointment: true, triage.EventChange: false, triage.Info: false,
	} {
		judge, err := pipeline.NewJudge(pipeline.ClassifyOptions{
			Zone: time.UTC,
			Classifier: triage.ClassifierFunc(func(context.Context, triage.Message) (triage.Verdict, error) {
				return triage.Verdict{Category: category, Reason: strings.Repeat("long\n", 100)}, nil
			}),
		})
		if err != nil {
			t.Fatal(err)
		}
		r, err := judge.Classify(t.Context(), triage.Message{
			Text:       "Your appointment is confirmed for 14 January 2027 at 3:30pm.",
			ReceivedAt: time.Date(2027, 1, 11, 9, 0, 0, 0, time.UTC),
		})
		v := r.Verdict
		if err != nil || v.Event == nil {
			t.Fatalf("%s: got %+v, %v", category, v, err)
		}
		if v.Event.Date != "2027-01-14" || v.Event.Time != "15:30" || v.Event.Clear != wantClear {
			t.Errorf("%s: the event is %+v", category, v.Event)
		}
		if v.Backend != "custom" || v.Action != (category != triage.Info) {
			t.Errorf("%s: got %+v", category, v)
		}
		if utf8.RuneCountInString(v.Reason) != triage.MaxReason || strings.Contains(v.Reason, "\n") {
			t.Errorf("%s: the reason is %q", category, v.Reason)
		}
	}
}
