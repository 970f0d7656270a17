package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

const ask = `{"id":"a","text":"Could you send me the slides?"}` + "\n"

// A monitor counts the heartbeats.
type monitor struct {
	beats   atomic.Int64
	refuses atomic.Bool
}

func newMonitoredUser(t *testing.T) (*user, *monitor) {
	m := new(monitor)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if m.refuses.Load() || r.URL.Path != "/s3cret" {
			http.Error(w, r.URL.Path, http.StatusNotFound)
			return
		}
		m.beats.Add(1)
	}))
	t.Cleanup(server.Close)
	u := newUser(t, `{"heartbeat_url_env": "BEAT"}`)
	u.env = append(u.env, "BEAT="+server.URL+"/s3cret")
	u.append("in.jsonl", ask)
	return u, m
}

func (u *user) try(line string) (stderr string, err error) {
	s := u.stage("sh", "-c", line)
	err = s.Run()
	return s.stderr.String(), err
}

func TestOnlyAGoodRunHasAHeartbeat(t *testing.T) {
	t.Parallel()
	const good = "judge-classify --resume in.jsonl | judge-route"
	const record = `echo '{"text":"x","verdict":{"category":"request"}}'`
	for name, tt := range map[string]struct {
		line  string
		beats int64
	}{
		"a run, and an idle one":     {line: good + "; " + good, beats: 2},
		"a filter drops all":         {line: "judge-classify --resume in.jsonl | grep nothing | judge-route", beats: 1},
		"by way of a file":           {line: "judge-classify in.jsonl > j; judge-route j", beats: 1},
		"another program's records":  {line: record + " | judge-route", beats: 1},
		"a good run after a bad one": {line: "judge-classify gone | judge-route; " + good, beats: 1},
		"the source has gone":        {line: "judge-classify --resume gone | judge-route"},
		"the source is unreadable":   {line: "echo nonsense > f; judge-classify --resume f; judge-classify --resume f | judge-route"},
		"a bad record":               {line: "echo { >> in.jsonl; judge-classify in.jsonl | judge-route"},
		"a bad record for routing":   {line: "(judge-classify in.jsonl; echo {) | judge-route"},
		"wrong usage":                {line: "judge-classify --nonsense in.jsonl | judge-route"},
		"no such program":            {line: "judge-classifie in.jsonl | judge-route"},
		"a failed run's file":        {line: "judge-classify gone > j; judge-route j"},
		"routing fails":              {line: "judge-classify --resume in.jsonl | judge-route --db other.db"},
		"a dry run":                  {line: good + " --dry-run"},
		"another command":            {line: "judge-route retry; judge-route doctor; judge-route digest"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, m := newMonitoredUser(t)
			stderr, _ := u.try(tt.line)
			if got := m.beats.Load(); got != tt.beats {
				t.Errorf("%d heartbeats, want %d; stderr: %s", got, tt.beats, stderr)
			}
		})
	}
}

func TestAKilledJudgeClassifyIsNoGoodRun(t *testing.T) {
	t.Parallel()
	u, m := newMonitoredUser(t)
	classify := u.stage("judge-classify")
	route := u.stage("judge-route")
	in, err := classify.StdinPipe()
	u.check(err)
	route.Stdin, err = classify.StdoutPipe()
	u.check(err)
	out, err := route.StdoutPipe()
	u.check(err)
	u.check(classify.Start())
	u.check(route.Start())
	fmt.Fprint(in, ask)
	_, err = bufio.NewReader(out).ReadString('\n')
	u.check(err)
	u.check(classify.Process.Kill())
	u.check(route.Wait())
	if classify.Wait() == nil || m.beats.Load() != 0 {
		t.Errorf("%d heartbeats", m.beats.Load())
	}
}

func TestAFailedHeartbeatFailsNoRunAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	u, m := newMonitoredUser(t)
	m.refuses.Store(true)
	stderr, err := u.try("judge-classify in.jsonl | judge-route")
	if err != nil || !strings.Contains(stderr, "heartbeat_url: HTTP 404") || strings.Contains(stderr, "s3cret") {
		t.Errorf("%v: %s", err, stderr)
	}
}

func TestAFollowedInputHasAHeartbeat(t *testing.T) {
	t.Parallel()
	u, m := newMonitoredUser(t)
	p := u.start("--follow", "in.jsonl")
	testenv.Eventually(t, "a heartbeat", func() bool { return m.beats.Load() > 0 })
	u.check(p.classify.Process.Signal(os.Interrupt))
	u.finish(p)
}

func TestAStageEndsWhenTheNextHasGone(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		"judge-route has gone": "judge-classify --follow in.jsonl | head -n 1",
		"its reader has gone":  "judge-classify --follow in.jsonl | judge-route | head -n 1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, "{}")
			u.append("in.jsonl", ask)
			var ended atomic.Bool
			s := u.stage("sh", "-c", line)
			go func() {
				_ = s.Run()
				ended.Store(true)
			}()
			testenv.Eventually(t, "the pipeline to end", ended.Load)
			if s.stderr.Len() > 0 {
				t.Errorf("it said %s", &s.stderr)
			}
		})
	}
}

func TestPromtoolTakesTheMetrics(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "promtool")
	u := newUser(t, `{"backend": "openai", "model": "m", "base_url": "http://127.0.0.1:1/v1"}`)
	u.append("odd \"name\" \\\n.jsonl", `{"text":"Could you call?","source":"a \"b\"\n\\"}`+"\n")
	stderr, err := u.try(`judge-classify --backend local --resume odd* | judge-route &&
		judge-route health --format prometheus > metrics && grep -q judge_model_calls_left metrics &&
		grep -q judge_input_failing metrics && promtool check metrics < metrics`)
	if err != nil {
		t.Errorf("%v: %s", err, stderr)
	}
}
