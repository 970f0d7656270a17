// Package e2e tests judge-classify and judge-route together, as real processes
// between real servers.
package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/judge/judge/lib/command/classify"
	"github.com/judge/judge/lib/command/route"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"judge-classify": func() { os.Exit(classify.Main()) },
		"judge-route":    func() { os.Exit(route.Main()) },
	})
}

func TestSources(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testenv.Scripts("sources"))
}

func TestTriage(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testenv.Scripts("triage"))
}

// A user has a home, a config file and a state file.
type user struct {
	*testing.T
	dir string
	env []string
}

func newUser(t *testing.T, config string) *user {
	u := &user{T: t, dir: t.TempDir()}
	u.env = append(testenv.Env(t), "JUDGE_CONFIG="+u.path("config.json"), "JUDGE_DB="+u.path("judge.db"), "JUDGE_IMAP_PASSWORD="+testenv.IMAPPassword)
	u.append("config.json", config)
	return u
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) path(name string) string { return filepath.Join(u.dir, name) }

func (u *user) append(name, text string) {
	u.Helper()
	f, err := os.OpenFile(u.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	u.check(err)
	_, err = f.WriteString(text)
	u.check(errors.Join(err, f.Close()))
}

// A stage is one running program.
type stage struct {
	*exec.Cmd
	stderr bytes.Buffer
}

func (u *user) stage(program string, args ...string) *stage {
	s := &stage{Cmd: exec.CommandContext(u.Context(), program, args...)}
	s.Dir, s.Env, s.Stderr = u.dir, u.env, &s.stderr
	return s
}

// A pipeline is judge-classify | judge-route.
type pipeline struct {
	classify, route *stage
	stdout          bytes.Buffer
}

// start gives judge-classify these arguments, and both stages any --now among them.
func (u *user) start(args ...string) *pipeline {
	u.Helper()
	routeArgs := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !strings.HasPrefix(arg, "--now=") })
	p := &pipeline{classify: u.stage("judge-classify", args...), route: u.stage("judge-route", routeArgs...)}
	r, w, err := os.Pipe()
	u.check(err)
	defer r.Close()
	defer w.Close()
	p.classify.Stdout, p.route.Stdin, p.route.Stdout = w, r, &p.stdout
	u.check(errors.Join(p.classify.Start(), p.route.Start()))
	return p
}

// wait returns what the stages said on stderr, and whether either failed.
func (p *pipeline) wait() (stderr string, err error) {
	err = errors.Join(p.classify.Wait(), p.route.Wait())
	return p.classify.stderr.String() + p.route.stderr.String(), err
}

// finish expects the silent success that cron needs.
func (u *user) finish(p *pipeline) (stdout string) {
	u.Helper()
	if stderr, err := p.wait(); err != nil || stderr != "" {
		u.Fatalf("%v: %s", err, stderr)
	}
	return p.stdout.String()
}

func (u *user) run(args ...string) (stdout string) {
	u.Helper()
	return u.finish(u.start(args...))
}

// A delivery is what a webhook is told.
type delivery struct {
	Text  string `json:"text"`
	Route struct {
		MaybeRepeat bool `json:"maybe_repeat"`
	} `json:"route"`
	query string // of the address that it was posted to
}

// A webhook keeps all that it is sent.
type webhook struct {
	url string
	mu  sync.Mutex
	got []delivery
}

func newWebhook(t *testing.T) *webhook {
	w := new(webhook)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		d := delivery{query: r.URL.RawQuery}
		if json.NewDecoder(r.Body).Decode(&d) == nil { // a killed sender may not have finished
			w.mu.Lock()
			defer w.mu.Unlock()
			w.got = append(w.got, d)
		}
	}))
	t.Cleanup(server.Close)
	w.url = server.URL
	return w
}

func (w *webhook) deliveries() []delivery {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.got)
}

// config sends every message to the webhook, unless it is chatter.
func (w *webhook) config(moreChannels string) string {
	return fmt.Sprintf(`{"rules": [{"text": "^chatter", "category": "noise"}, {"text": "^task", "category": "request"}, {"text": "^Your check-up", "category": "event"}],
		"channels": {"notifier": "webhook", "webhook": {"url": %q} %s}}`, w.url, moreChannels)
}

// expect waits for these texts, and checks that no others came.
func (w *webhook) expect(t *testing.T, want []string) {
	t.Helper()
	testenv.Eventually(t, "deliveries", func() bool { return len(w.deliveries()) >= len(want) })
	var got []string
	for _, d := range w.deliveries() {
		got = append(got, d.Text)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Fatalf("delivered %q\nwant      %q", got, want)
	}
}

func mailOf(id, text string) string {
	return fmt.Sprintf("Message-ID: <%s@mail.example>\nFrom: Front desk <desk@mail.example>\nTo: %s\n\n%s\n", id, testenv.IMAPUser, text)
}
