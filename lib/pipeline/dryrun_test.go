package pipeline

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

func drawRecord(t *rapid.T) triage.Record {
	word := rapid.SampledFrom([]string{"a", "b", "c"})
	r := triage.Record{
		Message: triage.Message{ItemID: word.Draw(t, "id"), From: word.Draw(t, "from"), Text: word.Draw(t, "text")},
		Verdict: triage.Verdict{
			Category: rapid.SampledFrom(triage.ScheduleEN().Names()).Draw(t, "category"),
			Unsure:   rapid.Bool().Draw(t, "unsure"),
		},
	}
	if rapid.Bool().Draw(t, "dated") {
		r.Verdict.Event = &triage.Occasion{Start: time.Date(2200, 1, 1, 9, 0, 0, 0, time.UTC), Clear: true}
	}
	return r
}

// After any history, a dry run says what a real run then does, and leaves no trace.
func TestADryRunDecidesAsARealOne(t *testing.T) {
	diary := triage.CalendarFunc(func(context.Context, triage.Event) (string, error) { return "entry", nil })
	testenv.Check(t, func(rt *rapid.T) {
		opts := RouteOptions{State: filepath.Join(t.TempDir(), "judge.db"), Calendar: &Calendar{Name: "diary", Calendar: diary}}
		decisions := func(dry bool, records []triage.Record) (lines []string) {
			opts.DryRun = dry
			opts.Committed = func(committed []triage.Record) error {
				for _, r := range committed {
					lines = append(lines, fmt.Sprint(r.Route.Decision, r.Route.Why, r.Route.Repeat))
				}
				return nil
			}
			mustRun(t, opts, records, nil)
			return lines
		}
		decisions(false, rapid.SliceOfN(rapid.Custom(drawRecord), 0, 4).Draw(rt, "history"))
		records := rapid.SliceOfN(rapid.Custom(drawRecord), 1, 8).Draw(rt, "records")

		before, _ := os.ReadFile(opts.State)
		dry := decisions(true, records)
		if after, _ := os.ReadFile(opts.State); !bytes.Equal(before, after) {
			rt.Fatal("the dry run changed the state file")
		}
		if done := decisions(false, records); len(done) != len(records) || !slices.Equal(dry, done) {
			rt.Fatalf("the dry run said %q, and the real one %q", dry, done)
		}
	})
}
