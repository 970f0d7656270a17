// Package pipeline runs triage over a state file, as judge-classify and
// judge-route do, with any Source, Classifier, Notifier and Calendar.
//
// Run is the whole pipeline. A Judge and a Router are its two stages. Any number
// of them, in any number of processes, may share one state file. An Inbox lists,
// resolves and corrects what they have stored.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/judge/judge/lib/triage"
)

// Run judges every message of src and routes it. It returns once the source has
// ended and all that can be delivered has been. Both stages use route's State,
// unless classify names its own, and classify's Me, unless route has its own.
func Run(ctx context.Context, src triage.Source, classify ClassifyOptions, route RouteOptions) error {
	classify.State = cmp.Or(classify.State, route.State)
	if route.Me == nil {
		route.Me = classify.Me
	}
	judge, err := NewJudge(classify)
	if err != nil {
		return err
	}
	router, err := NewRouter(route)
	if err != nil {
		return err
	}
	defer router.Close()

	// The router outlives ctx, so that whatever was judged is also committed.
	routing, stopRouting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopRouting()
	judged := make(chan triage.Record)
	judgeErr := make(chan error, 1)
	ctx, stopJudging := context.WithCancel(ctx)
	defer stopJudging()
	go func() {
		defer close(judged)
		judgeErr <- judge.Run(ctx, src, func(r triage.Record) error {
			select {
			case judged <- r:
				return nil
			case <-routing.Done():
				return nil
			}
		}, nil)
	}()
	err = router.Run(routing, func(context.Context) (triage.Record, error) {
		if r, ok := <-judged; ok {
			return r, nil
		}
		return triage.Record{}, io.EOF
	})
	if err != nil {
		stopJudging()
		stopRouting()
	}
	return errors.Join(err, <-judgeErr)
}

func orNow(now func() time.Time) func() time.Time {
	if now == nil {
		return time.Now
	}
	return now
}

func orDefault(p triage.Preset) (triage.Preset, error) {
	if len(p.Categories) == 0 {
		return triage.ScheduleEN(), nil
	}
	return p, p.Validate()
}

func size(m *triage.Message) int { return len(m.Raw) + len(m.Text) }
