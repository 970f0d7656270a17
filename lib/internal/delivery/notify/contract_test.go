package notify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

var overHTTP = []string{"telegram", "ntfy", "slack", "discord", "webhook"}

// settings points every HTTP channel at one server.
func settings(server, secret string) config.Channels {
	literal := func(s string) config.Secret { return config.Secret{Literal: s} }
	return config.Channels{
		Telegram: config.Telegram{Token: literal("1:" + secret), ChatID: "42", BaseURL: server},
		Ntfy:     config.Ntfy{URL: literal(server + "/" + secret)},
		Slack:    config.Hook{URL: literal(server + "/services/T1/B1/" + secret)},
		Discord:  config.Hook{URL: literal(server + "/api/webhooks/9/" + secret)},
		Webhook:  config.Hook{URL: literal(server + "/hook?key=" + secret)},
	}
}

// start runs the service behind a channel, and returns a way to read it.
func start(t *testing.T, name string) (config.Channels, func(*testing.T) []shown) {
	switch name {
	case "ntfy":
		server := testenv.StartNtfy(t)
		return settings(server.URL, token), func(t *testing.T) (all []shown) {
			for _, m := range server.Messages(t, token) {
				s := shown{id: m.ID, text: strings.TrimSpace(m.Title + "\n" + m.Message)}
				s.note(m.ContentType != "", "markup")
				all = append(all, s)
			}
			return all
		}
	case "exec":
		log := filepath.Join(t.TempDir(), "log")
		command := config.Command{testenv.Need(t, "sh"), "-c", `cat >> "$0"; wc -l < "$0"`, log}
		return config.Channels{Exec: config.Exec{Command: command}}, func(*testing.T) (all []shown) {
			text, _ := os.ReadFile(log)
			for line := range strings.Lines(string(text)) {
				all = append(all, shown{id: fmt.Sprint(len(all) + 1), text: strings.TrimSuffix(line, "\n")})
			}
			return all
		}
	}
	in := new(inbox)
	fakes := map[string]http.HandlerFunc{"telegram": in.fakeTelegram, "slack": in.fakeSlack, "discord": in.fakeDiscord, "webhook": in.fakeWebhook}
	return settings(serve(t, fakes[name]), token), in.all
}

func open(t *testing.T, name string, c config.Channels) Channel {
	t.Helper()
	channel, err := New(name, c)
	if err != nil {
		t.Fatal(err)
	}
	return channel
}

func notification(title, body string) triage.Notification {
	record, _ := jsonl.Marshal(map[string]string{"text": body})
	return triage.Notification{Key: `["메일","1"]`, Title: title, Body: body, Record: record}
}

func TestContract(t *testing.T) {
	const (
		handle = "\nk3f9a"
		markup = "# Ticket #12: *bold* _it_ ~x~ `code` ||spoiler|| <b>1 < 2 &amp; 3</b> C:\\*\\new\n" +
			"- [click](https://example.com/once?a=1&b=_2_) www.example.com\n> 1. @everyone <!channel> <@U1> @someone /start a@b.example {{.x}} $(id)"
	)
	for _, name := range append(overHTTP, "exec") {
		t.Run(name, func(t *testing.T) {
			c, read := start(t, name)
			channel := open(t, name, c)
			if err := channel.Probe(t.Context()); err != nil || len(read(t)) > 0 {
				t.Fatalf("probing gave %v and sent %v", err, read(t))
			}
			// send returns what the reader sees, once it has arrived, alone and inert.
			send := func(n triage.Notification) string {
				t.Helper()
				before := len(read(t))
				id, err := channel.Notifier.Notify(t.Context(), n)
				all := read(t)
				if err != nil || len(all) != before+1 {
					t.Fatalf("%.40q: %d arrived, %v", n.Body, len(all)-before, err)
				}
				got := all[before]
				if len(got.alive) > 0 || id != got.id && name != "slack" {
					t.Errorf("%.40q: id %q for %q; came alive: %v", n.Body, id, got.id, got.alive)
				}
				if !channel.Chat && got.text != string(n.Record) {
					t.Errorf("the record %.80s became %.80s", n.Record, got.text)
				}
				return got.text
			}
			for _, n := range []triage.Notification{
				notification("요청: 김민지 🙏", "내일까지 검토 부탁드립니다"+handle),
				notification("*Ana* =?UTF-8?B?aGk=?= <a@b.example>", markup+handle),
				notification("Only a title", ""),
			} {
				if got, want := send(n), strings.TrimSpace(n.Title+"\n"+n.Body); channel.Chat && got != want {
					t.Errorf("got  %q\nwant %q", got, want)
				}
			}
			send(notification("", ""))
			if got := send(notification("a\r\nX-Click: b", "c\x00\x1b\u202ed"+handle)); channel.Chat && got != "a X-Click: b\ncd"+handle {
				t.Errorf("control characters: got %q", got)
			}
			for _, filler := range []string{"x", "한", "😀", "<&>", `\*`, " @a", "\"\n"} {
				got := send(notification("Long", "Start "+strings.Repeat(filler, 50000)+handle))
				whole := strings.HasPrefix(got, "Long\nStart ") && strings.HasSuffix(got, "…"+handle) && !strings.ContainsRune(got, utf8.RuneError)
				if channel.Chat && (!whole || len(got) < 800) {
					t.Errorf("%q: got %d bytes, ending %q", filler, len(got), got[max(len(got)-30, 0):])
				}
			}
		})
	}
}

// fail sends through a channel that must fail, and must keep its secrets.
func fail(ctx context.Context, t *testing.T, channel Channel) *triage.DeliveryError {
	t.Helper()
	_, err := channel.Notifier.Notify(ctx, notification("private title", "private words"))
	failure, ok := errors.AsType[*triage.DeliveryError](err)
	if !ok {
		t.Fatalf("got %v, want a DeliveryError", err)
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if text := fmt.Sprintf("%v %#[1]v %s", err, channel.Where); strings.Contains(text, token) || strings.Contains(text, "private") {
			t.Errorf("leaked: %s", text)
		}
	}
	return failure
}

func TestContractOfFailure(t *testing.T) {
	type outcome struct {
		wait               time.Duration
		permanent, unknown bool
	}
	var cancel atomic.Pointer[context.CancelFunc]
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	faults := map[string]struct {
		handler http.HandlerFunc
		want    outcome
	}{
		"rate limit": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusTooManyRequests)
		}, outcome{wait: 7 * time.Second}},
		"outage": {func(w http.ResponseWriter, _ *http.Request) { answer(w, 503, "<html>later</html>") }, outcome{}},
		"refusal that quotes the address": {func(w http.ResponseWriter, r *http.Request) {
			answer(w, 404, `{"description":%[1]q,"error":%[1]q,"message":%[1]q}`, "no "+r.URL.String())
		}, outcome{permanent: true}},
		"redirect": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere+r.URL.String(), http.StatusTemporaryRedirect)
		}, outcome{permanent: true}},
		"accepted, then hung up": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, outcome{unknown: true}},
		"accepted, then too slow": {func(_ http.ResponseWriter, r *http.Request) {
			(*cancel.Load())()
			<-r.Context().Done()
		}, outcome{unknown: true}},
	}
	for _, name := range overHTTP {
		for fault, c := range faults {
			t.Run(name+"/"+fault, func(t *testing.T) {
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				cancel.Store(&stop)
				var requests atomic.Int32
				server := serve(t, func(w http.ResponseWriter, r *http.Request) {
					requests.Add(1)
					_, _ = io.Copy(io.Discard, r.Body)
					c.handler(w, r)
				})
				f := fail(ctx, t, open(t, name, settings(server, token)))
				if got := (outcome{f.RetryAfter, f.Permanent, f.Unknown}); got != c.want || requests.Load() != 1 {
					t.Errorf("got %+v (%v) after %d requests, want %+v", got, f, requests.Load(), c.want)
				}
			})
		}
		t.Run(name+"/down", func(t *testing.T) {
			server := httptest.NewServer(nil)
			server.Close()
			channel := open(t, name, settings(server.URL, token))
			if f := fail(t.Context(), t, channel); f.Unknown || f.Permanent || channel.Probe(t.Context()) == nil {
				t.Errorf("got %+v", f)
			}
		})
	}
}

func TestLoginPageIsNoDelivery(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { answer(w, 200, "<html>Please sign in</html>") })
	for _, name := range []string{"telegram", "ntfy", "slack", "discord"} {
		channel := open(t, name, settings(server, token))
		if f := fail(t.Context(), t, channel); f.Permanent || channel.Probe(t.Context()) == nil {
			t.Errorf("%s: got %+v", name, f)
		}
	}
}

func TestRevokedToken(t *testing.T) {
	in := new(inbox)
	for name, fake := range map[string]http.HandlerFunc{"telegram": in.fakeTelegram, "slack": in.fakeSlack, "discord": in.fakeDiscord, "webhook": in.fakeWebhook} {
		server := serve(t, fake)
		channel := open(t, name, settings(server, token+"-old"))
		if f := fail(t.Context(), t, channel); !f.Permanent || !strings.Contains(f.Error(), "channels."+name) {
			t.Errorf("%s: got %+v", name, f)
		}
		if err := channel.Probe(t.Context()); channel.Chat && err == nil {
			t.Errorf("%s: the probe passed", name)
		}
		renewed, moved := open(t, name, settings(server, token)), open(t, name, settings("https://other.example", token))
		if renewed.Target != channel.Target || moved.Target == channel.Target {
			t.Errorf("%s: the target was %q, then %q, and elsewhere %q", name, channel.Target, renewed.Target, moved.Target)
		}
	}
}
