package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// These tests run on simulated time, which starts at midnight UTC.

// A phone is a Notifier that remembers what it was sent.
type phone struct {
	mu    sync.Mutex
	fail  func(id string) error
	tries int
	got   []triage.Notification
}

func idOf(n triage.Notification) string {
	if total := gjson.GetBytes(n.Record, "digest.total"); total.Exists() {
		return "digest:" + total.Raw
	}
	return gjson.GetBytes(n.Record, "item_id").Str
}

func (p *phone) Notify(_ context.Context, n triage.Notification) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tries++; p.fail != nil {
		if err := p.fail(idOf(n)); err != nil {
			return "", err
		}
	}
	p.got = append(p.got, n)
	return "id", nil
}

func (p *phone) expect(t *testing.T, want string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	var ids []string
	for _, n := range p.got {
		ids = append(ids, idOf(n))
	}
	if got := strings.Join(ids, " "); got != want {
		t.Errorf("the phone got %q, want %q", got, want)
	}
}

func simulate(t *testing.T, test func(*testing.T, *phone, RouteOptions)) {
	synctest.Test(t, func(t *testing.T) {
		p := new(phone)
		test(t, p, RouteOptions{
			State: filepath.Join(t.TempDir(), "judge.db"), Zone: time.UTC,
			Channels: []Channel{{Name: "phone", Notifier: p, Chat: true}},
		})
	})
}

func judged(category string, ids ...string) (records []triage.Record) {
	for _, id := range ids {
		r := triage.Record{Message: triage.Message{ItemID: id, From: id, Text: "text"}, Verdict: triage.Verdict{Category: category, Action: true}}
		if category == "event" {
			r.Verdict.Event = &triage.Occasion{Start: time.Now().Add(48 * time.Hour), Clear: true}
		}
		records = append(records, r)
	}
	return records
}

// run is one run of the stage. While idle runs, the input stays open.
func run(t *testing.T, opts RouteOptions, records []triage.Record, idle func()) error {
	t.Helper()
	router, err := NewRouter(opts)
	if err != nil {
		t.Fatal(err)
	}
	defer router.Close()
	return router.Run(t.Context(), func(context.Context) (r triage.Record, err error) {
		if len(records) == 0 {
			if idle != nil {
				idle()
			}
			return r, io.EOF
		}
		r, records = records[0], records[1:]
		return r, nil
	})
}

func mustRun(t *testing.T, opts RouteOptions, records []triage.Record, idle func()) {
	t.Helper()
	if err := run(t, opts, records, idle); err != nil {
		t.Fatal(err)
	}
}

func TestABacklogIsABurstAndOneDigest(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		var ids []string
		for i := range 5000 {
			ids = append(ids, fmt.Sprint(i))
		}
		mustRun(t, opts, judged("request", ids...), nil)
		p.expect(t, "0 1 2 3 4 5 6 7 8 9 digest:4990")
		if body := p.got[10].Body; !strings.Contains(body, "4978 more") || !strings.HasSuffix(body, "judge-route pending") || len(body) > 2000 {
			t.Errorf("the digest is:\n%s", body)
		}

		p.got = nil
		mustRun(t, opts, judged("request", "a", "b"), nil) // the count is in the state file
		p.expect(t, "")
		time.Sleep(10 * time.Minute)
		mustRun(t, opts, nil, nil)
		mustRun(t, opts, judged("request", "a", "c"), nil)
		p.expect(t, "digest:2 c")
	})
}

func TestUnderAStreamTheDigestComesWhenTheWindowEnds(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		opts.Burst = 2
		mustRun(t, opts, judged("request", "a", "b", "c", "d"), func() {
			time.Sleep(9 * time.Minute)
			p.expect(t, "a b")
			time.Sleep(2 * time.Minute)
			p.expect(t, "a b digest:2")
		})
	})
}

func TestQuietHoursHoldAllButUrgentChat(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		hook := new(phone)
		opts.Channels = append(opts.Channels, Channel{Name: "hook", Notifier: hook})
		opts.QuietHours, opts.Urgent = "22:00-07:00", []string{"alert"}
		mustRun(t, opts, slices.Concat(judged("request", "later"), judged("alert", "now")), nil)
		p.expect(t, "now")
		hook.expect(t, "later now")
		time.Sleep(7 * time.Hour)
		mustRun(t, opts, nil, nil)
		p.expect(t, "now later")
	})
}

func TestADeadChannelDelaysNoOtherAndLosesNothing(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		start, healthy := time.Now(), new(phone)
		healthy.fail = func(id string) error {
			if id == "a" && time.Since(start) > 0 {
				t.Errorf("it waited %v", time.Since(start))
			}
			return nil
		}
		opts.Channels = append(opts.Channels, Channel{Name: "other", Notifier: healthy})
		p.fail = func(string) error { return errors.New("down") }
		for _, ids := range [][]string{{"a", "b", "c"}, {"d"}, {}} {
			if err := run(t, opts, judged("request", ids...), nil); err == nil || !strings.Contains(err.Error(), "phone: down") {
				t.Errorf("got %v", err)
			}
		}
		if p.tries > 3*5 {
			t.Errorf("three runs made %d tries", p.tries)
		}
		p.fail = nil
		mustRun(t, opts, nil, nil)
		mustRun(t, opts, judged("request", "a"), nil)
		p.expect(t, "a b c d")
		healthy.expect(t, "a b c d")
	})
}

func TestARateLimitIsWaitedOutForABoundedTime(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		opens := time.Now().Add(20 * time.Second)
		p.fail = func(string) error {
			if wait := time.Until(opens); wait > 0 {
				return &triage.DeliveryError{Err: errors.New("429"), RetryAfter: wait}
			}
			return nil
		}
		mustRun(t, opts, judged("request", "a"), nil)
		opens = time.Now().Add(time.Hour)
		if err := run(t, opts, judged("request", "b", "c"), nil); err == nil || p.tries != 3 {
			t.Errorf("%d tries: %v", p.tries, err)
		}
		p.expect(t, "a")
	})
}

func TestOneRefusedMessageBlocksNoOther(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		p.fail = func(id string) error {
			if strings.HasPrefix(id, "bad") {
				return &triage.DeliveryError{Err: errors.New("400"), Permanent: true}
			}
			return nil
		}
		if err := run(t, opts, judged("request", "bad1", "a", "b", "bad2"), nil); err == nil {
			t.Error("the refusal was not reported")
		}
		p.expect(t, "a b")
		_ = run(t, opts, judged("request", "c"), func() { time.Sleep(time.Minute) })
		p.expect(t, "a b c")
	})
}

func TestAnUnknownOutcomeRepeatsOnceAShortRunAndSaysSo(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		p.fail = func(string) error { return &triage.DeliveryError{Err: errors.New("timeout"), Unknown: true} }
		if err := run(t, opts, judged("request", "a"), nil); err == nil || p.tries != 1 {
			t.Errorf("%d tries: %v", p.tries, err)
		}
		if err := run(t, opts, nil, nil); err == nil || p.tries != 2 {
			t.Errorf("%d tries after a second run: %v", p.tries, err)
		}
		p.fail = nil
		mustRun(t, opts, nil, nil)
		if n := p.got[0]; !n.MaybeRepeat || !strings.Contains(n.Body, "may be a repeat") || !gjson.GetBytes(n.Record, "route.maybe_repeat").Bool() {
			t.Errorf("not marked: %+v", n)
		}
	})
}

func TestAProcessSendsOnlyToItsOwnDestinations(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		p.fail = func(string) error { return errors.New("down") }
		_ = run(t, opts, judged("request", "a"), nil)
		other := new(phone)
		opts.Channels = []Channel{{Name: "phone", Target: "another chat", Notifier: other}}
		mustRun(t, opts, judged("request", "a", "b"), nil)
		other.expect(t, "b")
	})
}

func TestTheNotificationSaysHowTheCalendarWent(t *testing.T) {
	for name, tt := range map[string]struct {
		err          error
		idempotent   bool
		says         string
		laterCreates int
	}{
		"created":           {nil, true, "Added to your calendar", 0},
		"refused":           {&triage.DeliveryError{Err: errors.New("403"), Permanent: true}, true, "Not on your calendar yet", 1},
		"unknown":           {&triage.DeliveryError{Err: errors.New("timeout"), Unknown: true}, true, "Not on your calendar yet", 1},
		"unknown, and once": {&triage.DeliveryError{Err: errors.New("timeout"), Unknown: true}, false, "look before", 0},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
				failure, creates := tt.err, 0
				opts.Calendar = &Calendar{Name: "dav", Remote: true, Idempotent: tt.idempotent, Calendar: triage.CalendarFunc(
					func(context.Context, triage.Event) (string, error) {
						time.Sleep(time.Second)
						creates++
						return "uid", failure
					})}
				start := time.Now()
				opts.Output = func([]triage.Record) error {
					if time.Since(start) > 0 {
						t.Error("output waited for a remote calendar")
					}
					return nil
				}
				if err := run(t, opts, judged("event", "a"), nil); (err == nil) != (tt.err == nil) {
					t.Errorf("got %v", err)
				}
				failure, creates = nil, 0
				mustRun(t, opts, nil, nil)
				if p.expect(t, "a"); !strings.Contains(p.got[0].Body, tt.says) || creates != tt.laterCreates {
					t.Errorf("%d later creates, and the notification was:\n%s", creates, p.got[0].Body)
				}
			})
		})
	}
}

func TestADeadFeedIsToldOnceAndSoIsItsRecovery(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		set := func(since time.Time) {
			err := store.New(opts.State).Update(func(tx *store.Tx) error {
				feed := tx.Feed("k")
				feed.Name, feed.FailingSince, feed.LastError = "INBOX", since, "login refused"
				tx.PutFeed(feed)
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		set(time.Now())
		mustRun(t, opts, nil, func() {
			time.Sleep(59 * time.Minute)
			p.expect(t, "")
			time.Sleep(time.Hour)
		})
		mustRun(t, opts, nil, nil)
		set(time.Time{})
		mustRun(t, opts, nil, nil)
		mustRun(t, opts, nil, nil)
		if len(p.got) != 2 || !strings.Contains(p.got[0].Body, "login refused") || !strings.Contains(p.got[1].Body, "being read again") {
			t.Errorf("got %+v", p.got)
		}
	})
}

func TestAFailedClassifierNeverDismisses(t *testing.T) {
	judge, err := NewJudge(ClassifyOptions{Classifier: triage.ClassifierFunc(func(_ context.Context, m triage.Message) (triage.Verdict, error) {
		if m.ItemID == "fails" {
			return triage.Verdict{}, errors.New("quota")
		}
		return triage.Verdict{Category: "invented"}, nil
	})})
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"fails", "invents"} {
		r, err := judge.Classify(t.Context(), triage.Message{ItemID: id, Text: "haha that is so funny"})
		if decision, _ := triage.ScheduleEN().Decide(r.Verdict, triage.Facts{}); err != nil || r.Verdict.Fallback == "" || decision == triage.Dismiss {
			t.Errorf("%s: %+v is %s, %v", id, r.Verdict, decision, err)
		}
	}
}

func TestServeSendsWhatQuietHoursHeld(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		opts.QuietHours = "22:00-01:00"
		mustRun(t, opts, judged("request", "a"), nil)
		p.expect(t, "")

		router, err := NewRouter(opts)
		if err != nil {
			t.Fatal(err)
		}
		defer router.Close()
		ctx, stop := context.WithTimeout(t.Context(), 61*time.Minute)
		defer stop()
		if err := router.Serve(ctx); err != nil {
			t.Error(err)
		}
		p.expect(t, "a")
	})
}

// The stand-in for a failed model is always unsure. If that reopened dismissed
// items, every outage would fill the pending list with old mail.
func TestAFailedModelReopensNothing(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		records := judged("noise", "a")
		records[0].Verdict.Action = false
		mustRun(t, opts, records, nil)
		records[0].Verdict = triage.Verdict{Category: "request", Action: true, Unsure: true, Fallback: "down"}
		mustRun(t, opts, records, nil)
		p.expect(t, "")

		records[0].Verdict.Fallback = ""
		mustRun(t, opts, records, nil)
		p.expect(t, "a")
	})
}
