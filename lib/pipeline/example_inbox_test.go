package pipeline_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// Going through what a pipeline has left pending.
func ExampleInbox() {
	dir, err := os.MkdirTemp("", "judge")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ctx := context.Background()
	options := pipeline.RouteOptions{State: filepath.Join(dir, "judge.db")}
	source := &tickets{
		{ItemID: "1", From: "Priya", Text: "Could you send me the floor plan?"},
		{ItemID: "2", From: "Survey", Text: "Could you please rate your last visit?"},
		{ItemID: "3", From: "Omar", Text: "Could you sign the lease?"},
	}
	if err := pipeline.Run(ctx, source, pipeline.ClassifyOptions{}, options); err != nil {
		fmt.Println(err)
		return
	}

	inbox, err := pipeline.NewInbox(options)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer inbox.Close()
	done, err := inbox.Resolve(pipeline.Ref{Item: "1"})
	fmt.Println(done.From, done.Route.Status, err)
	corrected, err := inbox.Correct(ctx, pipeline.Ref{Item: "2"}, triage.Noise)
	fmt.Println(corrected.From, corrected.Verdict.Category, err)
	for r, err := range inbox.Pending(pipeline.Filter{}) {
		fmt.Println("pending:", r.Text, err)
	}
	for r, err := range inbox.List(pipeline.Filter{Words: "floor plan"}) {
		fmt.Println("found:", r.ItemID, err)
	}
	_, err = inbox.Get(pipeline.Ref{Item: "4"})
	fmt.Println(errors.Is(err, pipeline.ErrNotFound))
	// Output:
	// Priya resolved <nil>
	// Survey noise <nil>
	// pending: Could you sign the lease? <nil>
	// found: 1 <nil>
	// true
}

// A Notifier that reads the record of each notification.
func ExampleChannel() {
	dir, err := os.MkdirTemp("", "judge")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	notifier := triage.NotifierFunc(func(_ context.Context, n triage.Notification) (string, error) {
		var r triage.Record
		if err := json.Unmarshal(n.Record, &r); err != nil {
			return "", err // only a Chat gets digests, for which this is triage.ErrNoRecord
		}
		fmt.Println(r.ItemID, r.Verdict.Category, r.ReceivedAt.IsZero(), n.Handles()[0] == r.Route.Handle)
		return "", nil
	})
	source := &tickets{{ItemID: "T-7", From: "Priya", Text: "Could you send me the floor plan?"}}
	fmt.Println(pipeline.Run(context.Background(), source, pipeline.ClassifyOptions{}, pipeline.RouteOptions{
		State:    filepath.Join(dir, "judge.db"),
		Channels: []pipeline.Channel{{Name: "desk", Notifier: notifier}},
	}))
	// Output:
	// T-7 request false true
	// <nil>
}
