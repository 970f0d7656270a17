package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/judge/judge/lib/triage"
)

var (
	errDown    = errors.New("503")
	errGateway = &triage.DeliveryError{Err: errors.New("502"), Unknown: true}
	errRefused = &triage.DeliveryError{Err: errors.New("401"), Permanent: true}
)

// failFor makes every send fail for a while.
func (p *phone) failFor(outage time.Duration, err error) {
	ends := time.Now().Add(outage)
	p.fail = func(string) error {
		if time.Now().Before(ends) {
			return err
		}
		return nil
	}
}

func (p *phone) count() (tries, got int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tries, len(p.got)
}

// A server is a Router that runs as judge-mcp's does.
type server struct {
	*Router
	t *testing.T
}

func serve(t *testing.T, opts RouteOptions) server {
	opts.OnError = func(error) {}
	router, err := NewRouter(opts)
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = router.Serve(t.Context()) })
	t.Cleanup(func() {
		serving.Wait()
		router.Close()
	})
	synctest.Wait()
	return server{Router: router, t: t}
}

func (s server) ask(id string) triage.Route {
	routed, err := s.Route(s.t.Context(), judged(triage.Request, id)[0])
	if err != nil {
		s.t.Error(err)
	}
	return routed.Route
}

func deliverOwed(t *testing.T, opts RouteOptions) error {
	router, err := NewRouter(opts)
	if err != nil {
		t.Fatal(err)
	}
	defer router.Close()
	return router.Deliver(t.Context())
}

func TestWhatIsOwedIsTriedForEverWithBackoff(t *testing.T) {
	for name, tt := range map[string]struct {
		err          error
		outage, late time.Duration
		mostTries    int
	}{
		"a short 502": {err: errGateway, outage: 65 * time.Second, late: 31 * time.Second, mostTries: 9},
		"a long 502":  {err: errGateway, outage: 6 * time.Hour, late: 31 * time.Minute, mostTries: 60},
		"a refusal":   {err: errRefused, outage: 3 * time.Hour, late: 6 * time.Minute, mostTries: 100},
		"down":        {err: errDown, outage: 3 * time.Hour, late: 6 * time.Minute, mostTries: 250},
	} {
		for _, ids := range [][]string{{"a"}, {"a", "b", "c"}} {
			t.Run(fmt.Sprint(name, ids), func(t *testing.T) {
				t.Parallel()
				simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
					p.failFor(tt.outage, tt.err)
					_ = run(t, opts, judged(triage.Request, ids...), func() {
						time.Sleep(tt.outage + tt.late)
						if tries, got := p.count(); got != len(ids) || tries > tt.mostTries {
							t.Errorf("%d arrived, in %d tries", got, tries)
						}
					})
				})
			})
		}
	}
}

func TestANewMessageThatArrivesEndsTheRestOfTheOthers(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		p.failFor(2*time.Hour, errGateway)
		s := serve(t, opts)
		s.ask("a")
		time.Sleep(2 * time.Hour)
		s.ask("b")
		time.Sleep(31 * time.Second)
		p.expect(t, "b a")
	})
}

// Each try of such a row may reach the user.
func TestARowThatAlwaysTimesOutIsNotRepeatedWithEachNewMessage(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		opts.Channels[0].Chat = false
		p.fail = func(id string) error {
			if id == "bad" {
				return errGateway
			}
			return nil
		}
		s := serve(t, opts)
		s.ask("bad")
		const messages = 60
		for i := range messages {
			time.Sleep(time.Minute)
			s.ask(fmt.Sprint(i))
		}
		if tries, got := p.count(); got != messages || tries-got > 15 {
			t.Errorf("%d arrived, and the bad one was tried %d times", got, tries-got)
		}
	})
}

func TestAResultThatCannotBeStoredIsStoredLater(t *testing.T) {
	for name, failure := range map[string]error{"it arrived": nil, "it was refused": errRefused} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
				lock := opts.State + ".lock"
				p.fail = func(string) error {
					p.fail = nil
					// No lease can be had while the lock is a link to nowhere.
					return errors.Join(os.Remove(lock), os.Symlink("nowhere/lock", lock), failure)
				}
				err := run(t, opts, judged(triage.Request, "a"), func() {
					time.Sleep(5 * time.Second)
					_ = os.Remove(lock)
					time.Sleep(30 * time.Second)
					p.expect(t, "a")
				})
				if err == nil || !strings.Contains(err.Error(), "state file") {
					t.Errorf("got %v", err)
				}
				mustRun(t, opts, nil, nil)
				p.expect(t, "a")
			})
		})
	}
}

// keepCopy returns a function that puts the state file back as it is now.
func keepCopy(t *testing.T, path string) (putBack func()) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return func() {
		if err := errors.Join(os.WriteFile(path+".copy", data, 0o600), os.Rename(path+".copy", path)); err != nil {
			t.Error(err)
		}
	}
}

func TestAResultIsNotWrittenToAnotherItemOfTheSameNumber(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		mustRun(t, opts, judged(triage.Request, "a"), nil)
		putBack := keepCopy(t, opts.State)
		refusing := opts
		refusing.Channels = []Channel{{Name: "phone", Notifier: &phone{fail: func(string) error { return errRefused }}}}
		p.fail = func(string) error {
			p.fail = nil
			putBack()
			_ = run(t, refusing, judged(triage.Request, "c"), nil)
			return nil
		}
		mustRun(t, opts, judged(triage.Request, "b"), nil)
		mustRun(t, opts, nil, nil)
		p.expect(t, "a b c")
	})
}

func TestAClaimThatABackupBringsBackIsSentAgain(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		var putBack func()
		p.fail = func(string) error {
			p.fail = nil
			putBack = keepCopy(t, opts.State)
			return errRefused
		}
		serve(t, opts).ask("a")
		putBack()
		time.Sleep(31 * time.Second)
		p.expect(t, "a")
	})
}

func TestARetryAfterIsRememberedAcrossRuns(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for name, tt := range map[string]struct {
		asked, clockAhead, later time.Duration
		want                     string
	}{
		"while it lasts":            {asked: time.Hour, later: 59 * time.Minute, want: ""},
		"and no longer":             {asked: 10 * time.Minute, later: 10 * time.Minute, want: "a"},
		"for an hour at most":       {asked: year, later: time.Hour, want: "a"},
		"unless the clock was fast": {asked: time.Hour, clockAhead: year, want: "a"},
		"or slow":                   {asked: time.Hour, clockAhead: -year, want: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
				p.fail = func(string) error { return &triage.DeliveryError{Err: errors.New("429"), RetryAfter: tt.asked} }
				then := opts
				then.Now = func() time.Time { return time.Now().Add(tt.clockAhead) }
				_ = run(t, then, judged(triage.Request, "a"), nil)
				p.fail = nil
				time.Sleep(tt.later)
				err := run(t, opts, nil, nil)
				p.expect(t, tt.want)
				saysWhy := err != nil && strings.Contains(err.Error(), "no requests until 01:00:00")
				if saysWhy != (tt.want == "") {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}

func TestACalendarThatAskedForAWaitHoldsBackNoNotification(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		busy := func(context.Context, triage.Event) (string, error) {
			return "", &triage.DeliveryError{Err: errors.New("429"), RetryAfter: time.Hour}
		}
		opts.Calendar = &Calendar{Name: "dav", Remote: true, Idempotent: true, Calendar: triage.CalendarFunc(busy)}
		_ = run(t, opts, judged("event", "a"), nil)
		time.Sleep(time.Minute)
		_ = run(t, opts, judged("event", "b"), nil)
		p.expect(t, "a b")
	})
}

func TestTheBurstQuietsRunsOfOneMessage(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		opts.Burst = 2
		for _, id := range strings.Fields("a b c d e f") {
			mustRun(t, opts, judged(triage.Request, id), nil)
			time.Sleep(time.Second)
		}
		p.expect(t, "a b digest:1")

		p.got = nil
		for _, id := range strings.Fields("fire flood quake") {
			mustRun(t, opts, critical(id), nil)
		}
		p.expect(t, "fire flood digest:4")

		p.got = nil
		mustRun(t, opts, judged(triage.Request, "g", "h"), nil)
		p.expect(t, "")
		if err := deliverOwed(t, opts); err != nil {
			t.Error(err)
		}
		p.expect(t, "digest:2")
	})
}

func TestUnderAStreamWhatCannotWaitIsInADigestWithinMinutes(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		opts.Burst = -1
		s := serve(t, opts)
		for _, r := range critical("fire", "flood", "quake") {
			_, _ = s.Route(t.Context(), r)
			time.Sleep(time.Second)
		}
		time.Sleep(2 * time.Minute)
		p.expect(t, "digest:1 digest:2")
	})
}

func TestRouteWaitsOnlyForItsOwnItem(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		opts.Channels = []Channel{{Name: "hook", Notifier: p}}
		p.failFor(time.Second, errRefused)
		_ = run(t, opts, judged(triage.Request, strings.Fields("a b c d e f g h i j")...), nil)

		const sendTakes = 10 * time.Second
		opts.Channels[0].Notifier = triage.NotifierFunc(func(context.Context, triage.Notification) (string, error) {
			time.Sleep(sendTakes)
			return "", nil
		})
		s := serve(t, opts)
		start := time.Now()
		var calls sync.WaitGroup
		for _, id := range strings.Fields("a x y z") { // a is in flight already
			calls.Go(func() {
				if route := s.ask(id); route.Status != triage.Notified || time.Since(start) > sendTakes {
					t.Errorf("%s is %s after %v", id, route.Status, time.Since(start))
				}
			})
		}
		calls.Wait()
	})
}

// To read a row is to allocate, which unlike time can be counted exactly.
func TestANewMessageDoesNotReadWhatIsHeldBack(t *testing.T) {
	for name, quietHours := range map[string]string{"by quiet hours": "22:00-07:00", "by the burst": ""} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, _ *phone, opts RouteOptions) {
				const held = 2000
				opts.QuietHours = quietHours
				opts.Burst = -1
				var ids []string
				for i := range held {
					ids = append(ids, fmt.Sprint(i))
				}
				mustRun(t, opts, judged(triage.Request, "first"), nil) // it has the window's digest
				mustRun(t, opts, judged(triage.Request, ids...), nil)
				s := serve(t, opts)
				n := 0
				allocations := testing.AllocsPerRun(5, func() {
					n++
					s.ask(fmt.Sprint("new", n))
					synctest.Wait()
				})
				if allocations > 2*held {
					t.Errorf("a message took %.0f allocations", allocations)
				}
			})
		})
	}
}
