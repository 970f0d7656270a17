package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

func TestButtonsAreOffUnlessSet(t *testing.T) {
	t.Parallel()
	server := testenv.StartTelegram(t)
	p := telegramPhone(server, testenv.TelegramUser)
	p.channel = strings.Replace(p.channel, `, "buttons": true`, "", 1)
	server.Write(testenv.TelegramUser, "for the bot's other program")
	got := newOwner(t, p, "").pushOf(strings.Replace(slides, "{", `{"link":"https://tracker.example/7",`, 1))
	if len(got.labels) > 0 || got.link != "" || !strings.Contains(got.text, "judge-route get") || server.Unconfirmed() != 1 {
		t.Errorf("got %+v, and %d updates are left", got, server.Unconfirmed())
	}
}

func TestTelegramStrangersMayNotPress(t *testing.T) {
	t.Parallel()
	const stranger = 666
	for _, chat := range []int64{testenv.TelegramUser, testenv.TelegramGroup} {
		server := testenv.StartTelegram(t)
		o := newOwner(t, telegramPhone(server, chat), "")
		done := o.pushOf(slides).tokens["Done"]
		server.Press(stranger, done)
		server.Press(stranger, "junk")
		o.idle()
		o.expectStatus("slides", triage.Notified)
		o.send(done) // the stranger has not used it up
		o.idle()
		o.expectStatus("slides", triage.Resolved)
		want := []string{"Only this chat's administrators can do that.", "✓ Done."}
		if got := server.Answers(); !slices.Equal(got, want) {
			t.Errorf("answers %q, want %q", got, want)
		}
		if m := server.Messages()[0]; !strings.HasPrefix(m.Text, "✓ Done.\nRequest from ana") || len(m.Buttons()) > 0 {
			t.Errorf("the message became %+v", m)
		}
	}
}

func TestTelegramNumbersAfreshAfterAnIdleWeek(t *testing.T) {
	t.Parallel()
	server := testenv.StartTelegram(t)
	o := newOwner(t, telegramPhone(server, testenv.TelegramUser), "")
	o.send(o.pushOf(slides).tokens["Done"])
	o.idle()
	later := o.pushOf(parking)
	server.IdleForAWeek()
	server.DeleteMessages() // so there is nothing to edit, which is no failure
	o.send(later.tokens["Done"])
	o.idle()
	o.expectStatus("parking", triage.Resolved)
	if n := server.Unconfirmed(); n > 0 {
		t.Errorf("%d updates were not confirmed", n)
	}
}

func TestTelegramConflictIsToldAndBlocksNothing(t *testing.T) {
	t.Parallel()
	server := testenv.StartTelegram(t)
	o := newOwner(t, telegramPhone(server, testenv.TelegramUser), "")
	server.SetWebhook("https://bot.example/hook")
	stderr, err := o.startReceiving(slides).wait()
	if err == nil || strings.Count(stderr, "a bot of its own") != 1 || strings.Contains(stderr, "s3cr3t") {
		t.Fatalf("%v: %s", err, stderr)
	}
	first := o.expectPushes("Slides")[0]
	for _, command := range []string{"doctor", "health"} {
		if out, _, err := o.tryRoute(command); err == nil || !strings.Contains(out, "a bot of its own") {
			t.Errorf("%s: %v: %s", command, err, out)
		}
	}

	for _, o.now = range []string{"2027-03-01T16:05:00+09:00", "2027-03-01T18:00:00+09:00"} {
		if _, _, err := o.tryRoute(); err == nil {
			t.Error("the run hid its failure")
		}
		o.expectPushes("Slides", "The buttons on telegram have not worked since Mon 1 Mar 2027 15:00")
	}
	server.SetWebhook("")
	o.send(first.tokens["Done"])
	o.idle()
	o.expectPushes()
	o.route("health")
}

func TestTelegramJunkCostsBoundedWork(t *testing.T) {
	t.Parallel()
	server := testenv.StartTelegram(t)
	o := newOwner(t, telegramPhone(server, testenv.TelegramUser), "")
	done := o.pushOf(slides).tokens["Done"]
	for range 300 { // more than a megabyte a page
		server.Write(666, strings.Repeat("스", 4096))
	}
	for range 400 {
		server.Write(666, "spam")
	}
	o.send(done)
	o.idle()
	o.expectStatus("slides", triage.Notified)
	o.idle()
	o.expectStatus("slides", triage.Resolved)
}

// A relay stands before a server that may be replaced, and counts the requests for presses.
type relay struct {
	testenv.Ntfy
	target atomic.Pointer[url.URL]
	polls  atomic.Int64
	// hoursAhead is added to the time of each answer, which ages what the server holds.
	hoursAhead atomic.Int64
	// hang, once set, leaves those requests unanswered until it is closed.
	hang atomic.Pointer[chan struct{}]
}

func newRelay(t *testing.T) *relay {
	r := new(relay)
	proxy := &httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) { p.SetURL(r.target.Load()) }}
	proxy.ModifyResponse = func(answer *http.Response) error {
		now := time.Now().Add(time.Duration(r.hoursAhead.Load()) * time.Hour)
		answer.Header.Set("Date", now.UTC().Format(http.TimeFormat))
		return nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if strings.HasSuffix(req.URL.Path, "-reply/json") {
			r.polls.Add(1)
			if hang := r.hang.Load(); hang != nil {
				<-*hang
			}
		}
		body, _ := io.ReadAll(req.Body) // or an early answer would close it under the proxy
		req.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, req)
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	r.restart(t)
	return r
}

// restart puts a server with an empty cache behind the relay.
func (r *relay) restart(t *testing.T) {
	target, err := url.Parse(testenv.StartNtfy(t).URL)
	if err != nil {
		t.Fatal(err)
	}
	r.target.Store(target)
}

func TestNtfyPressAfterTheCacheHasExpired(t *testing.T) {
	t.Parallel()
	server := newRelay(t)
	o := newOwner(t, ntfyPhone(t, server.Ntfy), "")
	o.send(o.pushOf(slides).tokens["Done"])
	o.idle()
	later := o.pushOf(parking)
	server.restart(t) // the message that the cursor names is gone
	o.send(later.tokens["Done"])
	o.idle()
	o.expectStatus("parking", triage.Resolved)
}

func TestNtfyTomorrowCountsFromThePress(t *testing.T) {
	t.Parallel()
	server := newRelay(t)
	o := newOwner(t, ntfyPhone(t, server.Ntfy), "")
	o.send(o.pushOf(slides).tokens["Tomorrow"])
	server.hoursAhead.Store(11) // pressed at 22:00, and the laptop slept until 09:00
	o.now = "2027-03-02T09:00:00+09:00"
	o.idle()
	o.expectPushes("Reminder")
}

func TestNtfyJunkIsReadOnce(t *testing.T) {
	t.Parallel()
	server := newRelay(t)
	o := newOwner(t, ntfyPhone(t, server.Ntfy), "")
	done := o.pushOf(slides).tokens["Done"]
	for range 260 { // six megabytes, as JSON writes six bytes for each
		o.send(strings.Repeat("<", 4000))
	}
	o.send(done)
	for _, want := range []triage.Status{triage.Notified, triage.Resolved} {
		server.polls.Store(0)
		o.idle()
		o.expectStatus("slides", want)
		if n := server.polls.Load(); n > 6 {
			t.Errorf("one run asked %d times", n)
		}
	}
}

func TestSilentReplyTopicDelaysNoNotification(t *testing.T) {
	t.Parallel()
	server := newRelay(t)
	hang := make(chan struct{})
	server.hang.Store(&hang)
	o := newOwner(t, ntfyPhone(t, server.Ntfy), "")
	running := o.startReceiving(slides)
	testenv.Eventually(t, "the push", func() bool { return len(o.showing()) == 1 })
	close(hang)
	o.finish(running) // had the push waited for the request's timeout, this would have failed
}

func TestNtfyButtonsHoldNoLogin(t *testing.T) {
	t.Parallel()
	const (
		token = "tk_s3cr3taaaaaaaaaaaaaaaaaaaaaaa"
		// The bcrypt hash of a password that is not used.
		hash = "$2a$10$YLiO8U21sX1uhZamTLJXHuxgVC0Z/GKISibrKCLohPgtG7yIxSk4C"
	)
	start := func(access ...string) (*owner, testenv.Ntfy) {
		flags := []string{
			"--auth-file", filepath.Join(t.TempDir(), "users.db"), "--auth-default-access", "deny-all",
			"--auth-users", "sam:" + hash + ":user", "--auth-tokens", "sam:" + token,
			"--auth-access", "sam:inbox:rw", "--auth-access", "*:inbox:ro",
		}
		for _, entry := range access {
			flags = append(flags, "--auth-access", entry)
		}
		server := testenv.StartNtfy(t, flags...)
		p := ntfyPhone(t, server)
		// A token may be in the address too: as a password, or in the query.
		address := strings.Replace(server.URL, "://", "://:"+token+"@", 1) + "/inbox?mark=" + token
		p.channel = fmt.Sprintf(`"notifier": "ntfy", "ntfy": {"url": %q, "token": %q, "buttons": true, "reply_topic": "back"}`, address, token)
		return newOwner(t, p, ""), server
	}

	for remedy, access := range map[string]string{"read the reply topic": "*:back:wo", "write-only": "sam:back:ro"} {
		o, _ := start(access)
		if out, _, err := o.tryRoute("doctor", "--send"); err == nil || !strings.Contains(out, remedy) {
			t.Errorf("with only %s, doctor said: %s", access, out)
		}
	}

	o, server := start("sam:back:ro", "*:back:wo")
	o.route("doctor")
	o.receive(slides)
	m := server.Showing(t, "inbox")[0]
	server.Press(t, m, "Done")
	o.idle()
	o.expectStatus("slides", triage.Resolved)
	o.expectPushes()
	seen, err := json.Marshal(m)
	o.check(err)
	state, err := os.ReadFile(o.path("judge.db"))
	o.check(err)
	if strings.Contains(string(seen), "s3cr3t") || strings.Contains(string(state), "s3cr3t") {
		t.Errorf("the token is in the state file, or in %s", seen)
	}
}
