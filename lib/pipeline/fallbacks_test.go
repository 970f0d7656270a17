package pipeline

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/judge/judge/lib/triage"
)

func TestAnEndlessRunAsksAgainUntilTheOutageIsOver(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		start := time.Now()
		var asked []time.Duration
		classifier := triage.ClassifierFunc(func(context.Context, triage.Message) (triage.Verdict, error) {
			asked = append(asked, time.Since(start).Truncate(time.Minute))
			if time.Since(start) < 3*time.Hour {
				return triage.Verdict{}, errors.New("the quota is spent")
			}
			return triage.Verdict{Category: "request", PAction: 1}, nil
		})
		judge, err := NewJudge(ClassifyOptions{State: opts.State, Classifier: classifier})
		if err != nil {
			t.Fatal(err)
		}
		inbox := make(chan triage.Message, 1)
		inbox <- triage.Message{ItemID: "a", Text: "haha that is so funny"}
		src := triage.SourceFunc(func(ctx context.Context) (triage.Message, error) {
			select {
			case m := <-inbox:
				return m, nil
			case <-ctx.Done():
				return triage.Message{}, ctx.Err()
			}
		})
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Hour+time.Second) // when no timer has the state file open
		defer cancel()
		route := func(r triage.Record) error { return run(t, opts, []triage.Record{r}, nil) }
		if err := judge.Run(ctx, judge.FallbacksAgain(src), route, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		if got, want := fmt.Sprint(asked), "[0s 5m0s 15m0s 35m0s 1h15m0s 2h15m0s 3h15m0s]"; got != want {
			t.Errorf("asked at %s, want %s", got, want)
		}
		p.expect(t, "a")
	})
}
