package modelclient

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/llm/budget"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/model"
)

// A scripted is a model that fails as fail says, and counts its calls.
type scripted struct {
	calls atomic.Int64
	fail  func(call int64) error
}

func (s *scripted) Complete(context.Context, model.Request) (model.Reply, error) {
	if n := s.calls.Add(1); s.fail != nil {
		if err := s.fail(n); err != nil {
			return model.Reply{}, err
		}
	}
	return model.Reply{JSON: []byte(`{"yes":1}`)}, nil
}

func clientOf(m model.Model, limit config.Limit, o Options) *Client {
	o.Name, o.Jobs, o.MaxCalls = OpenAI, 8, &limit
	return newClient(m, o)
}

// callAll makes n calls at once and counts those that succeed.
func callAll(ctx context.Context, n int, clients ...*Client) int64 {
	var wg sync.WaitGroup
	var answered atomic.Int64
	for i := range n {
		wg.Go(func() {
			if _, err := clients[i%len(clients)].Call(ctx, model.Request{}); err == nil {
				answered.Add(1)
			}
		})
	}
	wg.Wait()
	return answered.Load()
}

func TestMaxCallsHoldsExactlyAndCountsRepairs(t *testing.T) {
	for _, limit := range []config.Limit{0, 1, 37} {
		m := &scripted{fail: func(n int64) error {
			if n%3 == 0 {
				return model.Errorf(model.Malformed, "bad")
			}
			return nil
		}}
		c := clientOf(m, limit, Options{})
		callAll(t.Context(), 200, c)
		if m.calls.Load() != int64(limit) || c.Stats().Calls != int(limit) {
			t.Errorf("limit %d: the model had %d calls, stats say %d", limit, m.calls.Load(), c.Stats().Calls)
		}
	}
}

func TestDailyCapIsSharedAndEndsAtMidnight(t *testing.T) {
	path, m := filepath.Join(t.TempDir(), "judge.db"), &scripted{}
	now := time.Date(2027, 1, 14, 14, 59, 0, 0, time.UTC) // a minute to midnight in Seoul
	open := func(p budget.Purpose) *Client {
		return clientOf(m, 10, Options{Daily: p, Store: store.New(path), Now: func() time.Time { return now }, Zone: time.FixedZone("KST", 9*3600)})
	}
	if n := callAll(t.Context(), 50, open(budget.Triage), open(budget.Triage)); n != 10 {
		t.Errorf("two processes made %d calls, want 10", n)
	}
	if n := callAll(t.Context(), 5, open(budget.Triage)); n != 0 {
		t.Errorf("a restart made %d more", n)
	}
	if n := callAll(t.Context(), 5, open(budget.Questions)); n != 5 {
		t.Errorf("questions got %d calls; triage must not spend theirs", n)
	}
	now = now.Add(2 * time.Minute)
	if n := callAll(t.Context(), 50, open(budget.Triage)); n != 10 {
		t.Errorf("the next day made %d calls, want 10", n)
	}
}

func TestJobsBoundsCallsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		callAll(t.Context(), 80, clientOf(&scripted{fail: func(int64) error { time.Sleep(time.Second); return nil }}, config.Unlimited, Options{}))
		if took := time.Since(start); took != 10*time.Second {
			t.Errorf("80 calls of 1 s with 8 jobs took %v", took)
		}
	})
}

func TestAnOutageFailsFastAndThenMends(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &scripted{fail: func(int64) error { return model.Errorf(model.Unavailable, "down") }}
		c := clientOf(m, config.Unlimited, Options{})
		for range 100 {
			callAll(t.Context(), 1, c)
		}
		if want := int64(outageCalls * (1 + maxRetries + 1)); m.calls.Load() != want {
			t.Errorf("%d calls to a server that is down, want %d", m.calls.Load(), want)
		}
		m.fail = nil
		time.Sleep(outagePause)
		if n := callAll(t.Context(), 5, c); n != 5 {
			t.Errorf("%d of 5 answered after the outage", n)
		}
	})
}

func TestRetryAfterHoldsEveryCall(t *testing.T) {
	for wait, wantAnswered := range map[time.Duration]int64{time.Minute: 1, time.Hour: 0} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			c := clientOf(&scripted{fail: func(n int64) error {
				if n == 1 {
					return &model.Error{Code: model.Unavailable, Err: errors.New("429"), RetryAfter: wait}
				}
				if time.Since(start) < wait {
					t.Errorf("called after %v of %v", time.Since(start), wait)
				}
				return nil
			}}, config.Unlimited, Options{})
			go callAll(t.Context(), 1, c)
			synctest.Wait()
			if n := callAll(t.Context(), 1, c); n != wantAnswered {
				t.Errorf("Retry-After %v: %d answered", wait, n)
			}
			time.Sleep(time.Minute)
		})
	}
}

func TestOnlyALongLivedClientTriesADeniedKeyAgain(t *testing.T) {
	for daily, want := range map[budget.Purpose]int64{"": 2, budget.Triage: 4} { // a call and its trial each time
		synctest.Test(t, func(t *testing.T) {
			m := &scripted{fail: func(int64) error { return model.Errorf(model.Denied, "quota") }}
			c := clientOf(m, 100, Options{Daily: daily})
			for range 4 {
				callAll(t.Context(), 1, c)
				time.Sleep(haltPause / 2)
			}
			if m.calls.Load() != want {
				t.Errorf("daily %q: %d calls, want %d", daily, m.calls.Load(), want)
			}
		})
	}
}

func TestRememberPaysOncePerKey(t *testing.T) {
	st := store.New(filepath.Join(t.TempDir(), "judge.db"))
	day := time.Date(2027, 1, 14, 0, 0, 0, 0, time.UTC)
	run := func(st *store.Store) int64 {
		c := clientOf(nil, 0, Options{Store: st, Now: func() time.Time { return day }})
		var asked atomic.Int64
		var wg sync.WaitGroup
		for i := range 60 {
			wg.Go(func() {
				want := fmt.Sprint(i % 6)
				got, err := c.Remember(t.Context(), c.Key(want), func() ([]byte, error) { asked.Add(1); return []byte(want), nil })
				if err != nil || string(got) != want {
					t.Errorf("got %s, %v; want %s", got, err, want)
				}
			})
		}
		wg.Wait()
		return asked.Load()
	}
	expire := func(before time.Time) (n int) {
		if err := st.Update(func(tx *store.Tx) error { n = tx.ExpireCache(before); return nil }); err != nil {
			t.Fatal(err)
		}
		return n
	}
	got := fmt.Sprint(run(nil), run(st), run(st), expire(day), expire(day.Add(time.Hour)), run(st))
	if want := "6 6 0 0 6 6"; got != want {
		t.Errorf("with no store, first run, rerun, expiry too early, expiry, run: got %s, want %s", got, want)
	}
}

func TestRememberKeepsNoFailureAndSpendsNothingOnABadStore(t *testing.T) {
	c := clientOf(nil, 0, Options{})
	_, _ = c.Remember(t.Context(), c.Key("k"), func() ([]byte, error) { return nil, errors.New("failed") })
	if got, err := c.Remember(t.Context(), c.Key("k"), func() ([]byte, error) { return []byte("x"), nil }); string(got) != "x" {
		t.Errorf("after a failure got %s, %v", got, err)
	}
	path := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(path, []byte("not a database"), 0o600); err != nil {
		t.Fatal(err)
	}
	c = clientOf(nil, 0, Options{Store: store.New(path)})
	if _, err := c.Remember(t.Context(), c.Key("k"), func() ([]byte, error) { t.Error("asked"); return nil, nil }); err == nil {
		t.Error("no error from a file that is not a state file")
	}
}

func TestOpenExplainsBadSettings(t *testing.T) {
	testenv.Isolate(t)
	for want, b := range map[string]config.Backend{
		`did you mean "anthropic"`:         {Name: "antropic"},
		"use --backend openai":             {Name: "ollama"},
		"set ANTHROPIC_API_KEY":            {Name: Anthropic},
		"set XAI_API_KEY":                  {Name: XAI},
		"needs --model":                    {Name: OpenAI},
		"set OPENAI_API_KEY":               {Name: OpenAI, Model: "m"},
		"must look like http":              {Name: OpenAI, BaseURL: "localhost:11434"},
		"no use for --base-url":            {Name: ClaudeCLI, BaseURL: "http://127.0.0.1:1"},
		"variable JUDGE_UNSET is empty":    {Name: XAI, APIKey: config.Secret{Env: "JUDGE_UNSET"}},
		"api_key has a line break":         {Name: XAI, APIKey: config.Secret{Literal: "a\nb"}},
		"judge-grok configure --bot-id ID": {Name: GrokBot},
	} {
		if _, err := Open(Options{Backend: b}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", b.Name, err, want)
		}
	}
	old := config.Backend{Name: OpenAI, Model: "m", BaseURL: "http://127.0.0.1:1", APIKey: config.Secret{Literal: "k"}}
	if b := old.Named(XAI); b.APIKey.IsSet() || b.BaseURL != "" || b.Model != "" {
		t.Errorf("another backend inherited %+v", b)
	}
}

func TestRemediesNameTheFlags(t *testing.T) {
	m := &scripted{fail: func(int64) error {
		return &model.Error{Code: model.Denied, Err: errors.New("no such model"), Remedy: model.CheckModelAndURL}
	}}
	_, err := clientOf(m, config.Unlimited, Options{}).Call(t.Context(), model.Request{})
	const want = "no such model; check --model and --base-url"
	if model.CodeOf(err) != model.Denied || err.Error() != want {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestMessagesThatCrashOrHangAServerAreNoOutage(t *testing.T) {
	for _, failure := range []*model.Error{
		{Code: model.Unavailable, Status: 500, Cause: model.ThisServer, Err: errors.New("crashed")},
		{Code: model.Timeout, Err: errors.New("no reply")},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := clientOf(model.Func(func(_ context.Context, r model.Request) (model.Reply, error) {
				if r.Input == "poison" {
					return model.Reply{}, failure
				}
				return model.Reply{JSON: []byte(`{}`)}, nil
			}), config.Unlimited, Options{})
			for range 2 * outageCalls {
				if _, err := c.Call(t.Context(), model.Request{Input: "poison"}); model.CauseOf(err) != model.ThisMessage {
					t.Errorf("%v: put down to the %s", err, model.CauseOf(err))
				}
			}
			if callAll(t.Context(), 1, c) != 1 {
				t.Errorf("%v: the next message was not answered", failure)
			}
		})
	}
}

func TestARateLimitIsNeverAMessagesFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &scripted{fail: func(n int64) error {
			if isTrial := n == 2+maxRetries; isTrial {
				return nil
			}
			return &model.Error{Code: model.Unavailable, Status: 429, Cause: model.ThisQuota, Err: errors.New("slow down")}
		}}
		if _, err := clientOf(m, config.Unlimited, Options{}).Call(t.Context(), model.Request{}); model.CauseOf(err) != model.ThisQuota {
			t.Errorf("%v: put down to the %s", err, model.CauseOf(err))
		}
	})
}

func TestCallsThatFailTogetherShareTheirTrials(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &scripted{fail: func(int64) error {
			time.Sleep(time.Second)
			return model.Errorf(model.Denied, "quota")
		}}
		callAll(t.Context(), 100, clientOf(m, config.Unlimited, Options{}))
		if m.calls.Load() != 8+1 {
			t.Errorf("%d calls, want one for each job and one trial", m.calls.Load())
		}
	})
}

func TestOneSchemaThatIsRefusedLeavesTheOthersEnforced(t *testing.T) {
	var plain []bool
	c := clientOf(model.Func(func(_ context.Context, r model.Request) (model.Reply, error) {
		plain = append(plain, r.Plain)
		if r.Input == "intricate" && !r.Plain {
			return model.Reply{}, model.Errorf(model.Unsupported, "too many properties")
		}
		return model.Reply{JSON: []byte(`{}`)}, nil
	}), config.Unlimited, Options{})
	for _, input := range []string{"simple", "intricate", "simple"} {
		if _, err := c.Call(t.Context(), model.Request{Input: input}); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := fmt.Sprint(plain), "[false false true false]"; got != want {
		t.Errorf("plain: got %s, want %s", got, want)
	}
}

func TestTheEstimateAllowsForClaudesTokenizer(t *testing.T) {
	testenv.Isolate(t)
	estimate := func(name string) int64 {
		c, err := Open(Options{Backend: config.Backend{Name: name, Model: "m"}, Estimate: true})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = c.Call(t.Context(), model.Request{Input: strings.Repeat("word ", 800)})
		return *c.Estimate(1).InputTokens
	}
	if other, claude := estimate(OpenAI), estimate(Anthropic); other/100 != 10 || claude/100 != 13 {
		t.Errorf("4,000 characters: %d tokens, and %d for Claude", other, claude)
	}
}
