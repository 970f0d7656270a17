package pipeline_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// tickets is a Source of one's own.
type tickets []triage.Message

func (t *tickets) Next(context.Context) (triage.Message, error) {
	if len(*t) == 0 {
		return triage.Message{}, io.EOF
	}
	next := (*t)[0]
	*t = (*t)[1:]
	return next, nil
}

// pager is a Notifier of one's own.
type pager struct{}

func (pager) Notify(_ context.Context, n triage.Notification) (string, error) {
	fmt.Println("page:", n.Title)
	return "page-1", nil
}

// diary is a Calendar of one's own.
type diary struct{}

func (diary) Create(_ context.Context, e triage.Event) (string, error) {
	fmt.Println("diary:", e.Key, e.Start.Format(time.DateTime))
	return "entry-1", nil
}

// The whole pipeline, with one's own Source, Notifier and Calendar. The second
// run sees only repeats, and says nothing.
func Example() {
	dir, err := os.MkdirTemp("", "judge")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	now := func() time.Time { return time.Date(2027, 1, 11, 9, 0, 0, 0, time.UTC) }

	for range 2 {
		source := &tickets{
			{ItemID: "1", From: "Dentist", Text: "Your appointment is confirmed for 14 January at 3:30pm."},
			{ItemID: "2", From: "Shop", Text: "Huge winter sale! Save 40% on everything. Shop now."},
			{ItemID: "3", From: "Priya", Text: "Could you send me the floor plan?"},
		}
		err := pipeline.Run(context.Background(), source,
			pipeline.ClassifyOptions{Zone: time.UTC, Now: now},
			pipeline.RouteOptions{
				State: filepath.Join(dir, "judge.db"), Now: now,
				Channels: []pipeline.Channel{{Name: "pager", Notifier: pager{}}},
				Calendar: &pipeline.Calendar{Name: "diary", Calendar: diary{}},
			})
		if err != nil {
			fmt.Println(err)
		}
	}
	// Unordered output:
	// diary: ["default","1"] 2027-01-14 15:30:00
	// page: Event from Dentist
	// page: Request from Priya
}

// One message, with a Classifier and a preset of one's own.
func ExampleJudge_Classify() {
	judge, err := pipeline.NewJudge(pipeline.ClassifyOptions{
		Preset: triage.Preset{Categories: []triage.Category{{Name: "refund"}, {Name: "other"}}, Action: []string{"refund"}},
		Classifier: triage.ClassifierFunc(func(_ context.Context, m triage.Message) (triage.Verdict, error) {
			if strings.Contains(m.Text, "money back") {
				return triage.Verdict{Category: "refund", PAction: 1}, nil
			}
			return triage.Verdict{Category: "other"}, nil
		}),
	})
	if err != nil {
		log.Fatal(err)
	}
	r, err := judge.Classify(context.Background(), triage.Message{Text: "I want my money back."})
	fmt.Println(r.Verdict.Category, r.Verdict.Action, err)
	// Output: refund true <nil>
}
