package modelclient

import (
	"context"
	"encoding/json"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/grokbot"
)

func TestMain(m *testing.M) { testscript.Main(m, modeltest.Programs()) }

// private stands for a message's text, which no error may repeat.
const private = "zebra-marmalade"

func request(t testing.TB, notes string) model.Request {
	t.Helper()
	state, _ := json.Marshal(private + " [p=0.75]" + notes)
	input, err := model.Document(state)
	if err != nil {
		t.Fatal(err)
	}
	return model.Request{Instructions: "Is it so?", Input: input, Schema: model.Schema{
		Type: model.Object, Fields: []model.Field{{Name: "yes", Schema: model.Schema{Type: model.Probability}}},
	}}
}

// A rig is a Client of one backend in front of that backend's fake.
type rig struct {
	*Client
	dir string
}

func (r rig) calls() int { return len(modeltest.Calls(r.dir)) }

func newRig(t *testing.T, name string, timeout time.Duration) rig {
	t.Helper()
	dir := t.TempDir()
	b := config.Backend{Name: name, Timeout: clock.Span(timeout), ClaudeCommand: []string{"fake-claude", dir}}
	if name != ClaudeCLI && name != GrokBot {
		server := httptest.NewServer(modeltest.API{Dir: dir})
		t.Cleanup(server.Close)
		b.BaseURL, b.APIKey.Literal = server.URL, modeltest.Key
	}
	b, err := WithDefaults(b)
	if err != nil {
		t.Fatal(err)
	}
	var m model.Model
	if name == GrokBot {
		m, err = grokbot.New(grokbot.Options{
			BotID: modeltest.BotID, Command: []string{"fake-gbot", dir}, StateDir: filepath.Join(dir, "state"), Timeout: timeout, Poll: 5 * time.Millisecond,
		})
	} else {
		m, err = connect(t.Context(), b, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	client := newClient(m, Options{Backend: b})
	t.Cleanup(func() { client.Close() })
	return rig{client, dir}
}

func eachBackend(t *testing.T, test func(t *testing.T, name string)) {
	testenv.Isolate(t)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Setenv("ANTHROPIC_API_KEY", "must-not-reach-claude")
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

func TestContract(t *testing.T) {
	type want struct {
		code  model.Code // "" for the answer
		calls int
	}
	cases := []struct {
		notes     string
		want, bot want // a Bot is never asked twice
	}{
		{"", want{"", 1}, want{"", 1}},
		{"[fault=fenced]", want{"", 1}, want{"", 1}},
		{"[fault=prefaced]", want{"", 1}, want{"", 1}},
		{"[fault=thinking]", want{"", 1}, want{"", 1}},
		{"[fault=cut]", want{model.CutOff, 2}, want{model.CutOff, 1}},
		{"[fault=cut-but-whole]", want{"", 1}, want{"", 1}},
		{"[fault=refused]", want{model.Refused, 2}, want{model.Malformed, 1}},
		{"[fault=out-of-schema]", want{model.Malformed, 2}, want{model.Malformed, 1}},
		{"[fault=out-of-range]", want{model.Malformed, 2}, want{model.Malformed, 1}},
		{"[fault=out-of-schema][once=]", want{"", 2}, want{model.Malformed, 1}},
		{"[fault=limited][once=]", want{"", 2}, want{model.Rejected, 1}},
		{"[fault=down][once=]", want{"", 2}, want{model.Timeout, 1}},
		// A trial shows that these are about the input. Where the words point elsewhere, it is sent once more.
		{"[fault=rejected]", want{model.Rejected, 2}, want{model.Rejected, 1}},
		{"[fault=bad-key]", want{model.Rejected, 3}, want{model.Rejected, 1}},
		{"[fault=quota]", want{model.Denied, 3}, want{model.Rejected, 1}},
	}
	eachBackend(t, func(t *testing.T, name string) {
		for _, c := range cases {
			if name == GrokBot {
				c.want = c.bot
			}
			if c.want.code == model.Timeout {
				continue // grokbot's own tests wait for it
			}
			r := newRig(t, name, time.Minute)
			out, err := r.Call(t.Context(), request(t, c.notes))
			if got := (want{model.CodeOf(err), r.calls()}); got != c.want {
				t.Errorf("%s: got %v (%v), want %v", c.notes, got, err, c.want)
			}
			if err == nil && string(out.JSON) != `{"yes":0.75}` || err != nil && out.JSON != nil {
				t.Errorf("%s: answer %s with error %v", c.notes, out.JSON, err)
			}
			if err != nil && (strings.Contains(err.Error(), private) || strings.Contains(err.Error(), modeltest.Key)) {
				t.Errorf("%s: the error leaks: %v", c.notes, err)
			}
			for _, call := range modeltest.Calls(r.dir) {
				if strings.Contains(call.Instructions+strings.Join(call.Args, " "), private) {
					t.Errorf("%s: the input reached the instructions or the arguments: %+v", c.notes, call)
				}
			}
			r.Close()
		}
	})
}

func TestContractUsage(t *testing.T) {
	eachBackend(t, func(t *testing.T, name string) {
		r := newRig(t, name, time.Minute)
		if name == GrokBot {
			out, err := r.Call(t.Context(), request(t, ""))
			if err != nil || out.Usage != nil || out.Total != nil || r.Stats().InputTokens != nil {
				t.Fatalf("a Bot reports no tokens, got %+v, %v", out, err)
			}
			return
		}
		out, err := r.Call(t.Context(), request(t, "[fault=cut][once=]"))
		if err != nil {
			t.Fatal(err)
		}
		last, total := model.Usage{InputTokens: 100, OutputTokens: 10}, model.Usage{InputTokens: 200, OutputTokens: 20}
		if *out.Usage != last || *out.Total != total || out.Repairs != 1 || out.Model != "fake-1" {
			t.Errorf("got %+v, last %v, total %v", out, out.Usage, out.Total)
		}
		if repair := modeltest.Calls(r.dir)[1].Instructions; !strings.Contains(repair, "cut off") {
			t.Errorf("the repair does not say what was wrong: %s", repair)
		}
	})
}

func TestContractRetryAfterAndBadKey(t *testing.T) {
	eachBackend(t, func(t *testing.T, name string) {
		if name == GrokBot {
			return // TestContract shows that it is never asked again
		}
		r, start := newRig(t, name, time.Minute), time.Now()
		out, err := r.Call(t.Context(), request(t, "[fault=limited][once=]"))
		if waited := time.Since(start); err != nil || out.Retries != 1 || waited < time.Second && name != ClaudeCLI {
			t.Errorf("after Retry-After: 1, got %d retries in %v, %v", out.Retries, waited, err)
		}
		if err := os.WriteFile(filepath.Join(r.dir, modeltest.OutageFile), []byte("bad-key"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, first := r.Call(t.Context(), request(t, ""))
		_, second := r.Call(t.Context(), request(t, ""))
		if Halted(first) || !Halted(second) || model.CodeOf(second) != model.Denied || r.calls() != 4 {
			t.Errorf("a bad key must stop the calls: %v; then %v; %d calls", first, second, r.calls())
		}
	})
}

func TestContractHang(t *testing.T) {
	eachBackend(t, func(t *testing.T, name string) {
		out, err := newRig(t, name, 400*time.Millisecond).Call(t.Context(), request(t, "[fault=hang]"))
		if model.CodeOf(err) != model.Timeout || out.JSON != nil {
			t.Errorf("got %s, %v", out.JSON, err)
		}
	})
}

func TestContractCancel(t *testing.T) {
	eachBackend(t, func(t *testing.T, name string) {
		r := newRig(t, name, time.Hour)
		ctx, cancel := context.WithCancel(t.Context())
		failed, req := make(chan error), request(t, "[fault=hang]")
		go func() {
			_, err := r.Call(ctx, req)
			failed <- err
		}()
		testenv.Eventually(t, "the call", func() bool { return r.calls() == 1 })
		cancel()
		if err := <-failed; !errors.Is(err, context.Canceled) || r.calls() != 1 {
			t.Errorf("got %v after %d calls", err, r.calls())
		}
	})
}

func TestAThrottleOfClaudeIsNoSpentQuota(t *testing.T) {
	testenv.Isolate(t)
	r := newRig(t, ClaudeCLI, time.Minute)
	if out, err := r.Call(t.Context(), request(t, "[fault=limited][once=]")); err != nil || out.Retries != 1 {
		t.Errorf("got %d retries, %v", out.Retries, err)
	}
	if err := os.WriteFile(filepath.Join(r.dir, modeltest.OutageFile), []byte("quota"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Call(t.Context(), request(t, "")); model.CauseOf(err) != model.ThisQuota || model.CodeOf(err) != model.Denied {
		t.Errorf("a spent quota: got %v", err)
	}
}
