package accuracy

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/judge/judge/lib/triage"
)

func TestReport(t *testing.T) {
	request, info := triage.Verdict{Category: "request", Action: true}, triage.Verdict{Category: "info"}
	var tally Tally
	tally.Add(Truth{"request", true}, request)
	tally.Add(Truth{"deadline", true}, request)
	tally.Add(Truth{"", true}, info)
	tally.Add(Truth{"alert", true}, triage.Verdict{Category: "info", Unsure: true})
	tally.Add(Truth{"", false}, request)
	tally.Add(Truth{"info", false}, info)

	want := Report{
		Records: 6, Actions: 4, FalseAlerts: 1, Missed: 2,
		Scores: Scores{0.6667, 0.5, 0.5714}, Baseline: Scores{0.6667, 1, 0.8},
		Unsure: 0.1667, SilentlyDismissed: 0.25, RightCategory: new(0.5),
		Confusion: map[string]map[string]int{
			"request": {"request": 1}, "deadline": {"request": 1}, "alert": {"info": 1}, "info": {"info": 1},
			AnyAction: {"info": 1}, NoAction: {"request": 1},
		},
	}
	if diff := cmp.Diff(want, tally.Report()); diff != "" {
		t.Error(diff)
	}
}

func TestReportOfNothing(t *testing.T) {
	if diff := cmp.Diff(Report{}, new(Tally).Report()); diff != "" {
		t.Error(diff)
	}
}
