package notify

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

func TestSettingsAreChecked(t *testing.T) {
	secret := config.Secret{Literal: token}
	for _, c := range []struct {
		name     string
		settings config.Channels
		want     string
	}{
		{"telegarm", config.Channels{}, `did you mean "telegram"`},
		{"telegram", config.Channels{}, "channels.telegram.token is missing; set token, token_env, token_file or token_command"},
		{"telegram", config.Channels{Telegram: config.Telegram{Token: secret}}, "channels.telegram.chat_id is missing"},
		{"telegram", config.Channels{Telegram: config.Telegram{Token: secret, ChatID: "Ana"}}, "the chat's number"},
		{"telegram", config.Channels{Telegram: config.Telegram{Token: config.Secret{Env: "JUDGE_UNSET"}}}, "JUDGE_UNSET is empty"},
		{"telegram", settings("https://t.example", token+"/sendMessage"), "give only the token"},
		{"telegram", settings("t.example", token), "channels.telegram.base_url"},
		{"ntfy", config.Channels{}, "channels.ntfy.url is missing"},
		{"ntfy", settings("https://ntfy.example", ""), "must end in a topic"},
		{"ntfy", settings("https://ntfy.example", token+"!"), "must end in a topic"},
		{"slack", settings("hooks.example", token), "channels.slack.url: this is not a web address"},
		{"discord", settings("https://bad host", token), "channels.discord.url: this is not a web address"},
		{"webhook", config.Channels{}, "channels.webhook.url is missing"},
		{"exec", config.Channels{}, "channels.exec.command is missing"},
		{"exec", config.Channels{Exec: config.Exec{Command: config.Command{"apprise " + token}}}, "without a shell"},
	} {
		if _, err := New(c.name, c.settings); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), token) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestTelegramFollowsAMigratedGroup(t *testing.T) {
	in := new(inbox)
	var requests atomic.Int32
	c := settings(serve(t, func(w http.ResponseWriter, r *http.Request) { requests.Add(1); in.fakeTelegram(w, r) }), token)
	c.Telegram.ChatID = "-7"
	channel := open(t, "telegram", c)
	for range 2 {
		if _, err := channel.Notifier.Notify(t.Context(), notification("a", "b")); err != nil {
			t.Fatal(err)
		}
	}
	if len(in.all(t)) != 2 || requests.Load() != 3 {
		t.Errorf("%d arrived after %d requests, want 2 after 3", len(in.all(t)), requests.Load())
	}
	if err := channel.Probe(t.Context()); err == nil || !strings.Contains(err.Error(), "chat_id to -1009876543210") {
		t.Errorf("probing gave %v", err)
	}
}

func TestWaitsThatServicesPutInTheBody(t *testing.T) {
	for _, c := range []struct {
		name, body string
		want       time.Duration
	}{
		{"telegram", `{"ok":false,"error_code":429,"parameters":{"retry_after":31}}`, 31 * time.Second},
		{"discord", `{"message":"You are being rate limited.","retry_after":0.25}`, 250 * time.Millisecond},
		{"ntfy", `{"code":42908,"http":429,"error":"limit reached: daily message quota reached"}`, time.Hour},
	} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) { answer(w, 429, "%s", c.body) })
		if f := fail(t.Context(), t, open(t, c.name, settings(server, token))); f.RetryAfter != c.want || f.Permanent || f.Unknown {
			t.Errorf("%s: got %+v", c.name, f)
		}
	}
}

func TestNtfyRateLimit(t *testing.T) {
	server := testenv.StartNtfy(t, "--visitor-request-limit-burst", "2", "--visitor-request-limit-replenish", "1h")
	channel := open(t, "ntfy", settings(server.URL, token))
	for range 2 {
		_, _ = channel.Notifier.Notify(t.Context(), notification("a", "b"))
	}
	if f := fail(t.Context(), t, channel); f.RetryAfter != 5*time.Second || f.Permanent || f.Unknown {
		t.Errorf("got %+v", f)
	}
}

func TestNtfyWithATokenAndUrgency(t *testing.T) {
	const (
		access = "tk_0123456789abcdefghijklmnopqrs"
		// The hash of a password that nobody uses.
		user = "alice:$2a$10$cHxFP6i6QhhWyiq0XqWDDOypH6c6ByIGYezrsZNFBbReExvdbQuNC:admin"
	)
	server := testenv.StartNtfy(t, "--auth-file", filepath.Join(t.TempDir(), "auth.db"), "--auth-default-access", "read-only",
		"--auth-users", user, "--auth-tokens", "alice:"+access)
	withToken := func(value string) Channel {
		c := settings(server.URL, token)
		c.Ntfy.Token.Literal = value
		return open(t, "ntfy", c)
	}
	revoked := withToken(strings.Replace(access, "0", "1", 1))
	for _, channel := range []Channel{withToken(""), revoked} {
		if f := fail(t.Context(), t, channel); !f.Permanent || !strings.Contains(f.Error(), "channels.ntfy.token") {
			t.Errorf("got %+v", f)
		}
	}
	channel := withToken(access)
	if revoked.Probe(t.Context()) == nil || channel.Probe(t.Context()) != nil || channel.Target != revoked.Target {
		t.Error("the probe does not tell the tokens apart, or the target does")
	}
	if _, err := channel.Notifier.Notify(t.Context(), triage.Notification{Title: strings.Repeat("긴", 5000), Body: "b", Urgent: true}); err != nil {
		t.Fatal(err)
	}
	if got := server.Messages(t, token); len(got) != 1 || got[0].Priority != 4 || len(got[0].Title) > 250 {
		t.Errorf("got %+v", got)
	}
}

func TestWebhookKeyIsTheSameOnEveryTry(t *testing.T) {
	keys := make(chan string, 4)
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) { keys <- r.Header.Get("Idempotency-Key") })
	for _, key := range []string{"k3f9a", "두 줄\n", "두 줄\n", "두 줄"} {
		if _, err := open(t, "webhook", settings(server, token)).Notifier.Notify(t.Context(), triage.Notification{Key: key}); err != nil {
			t.Fatal(err)
		}
	}
	if plain, first, again, other := <-keys, <-keys, <-keys, <-keys; plain != "k3f9a" || first != again || first == other {
		t.Errorf("got %q, %q, %q and %q", plain, first, again, other)
	}
}

func TestCommandGetsTheTextInItsEnvironment(t *testing.T) {
	command := config.Command{testenv.Need(t, "sh"), "-c", `printf '%s|%s|%s' "$JUDGE_NOTIFY_TITLE" "$JUDGE_NOTIFY_BODY" "$JUDGE_NOTIFY_KEY"`}
	channel := open(t, "exec", config.Channels{Exec: config.Exec{Command: command}})
	got, err := channel.Notifier.Notify(t.Context(), triage.Notification{Key: "k", Title: "$(echo hi)", Body: "a\x00; b"})
	if got != "$(echo hi)|a; b|k" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	command[2] = "cat >&2; exit 1"
	if f := fail(t.Context(), t, channel); f.Permanent || f.Unknown {
		t.Errorf("got %+v", f)
	}
	command[0] = filepath.Join(t.TempDir(), "absent")
	if channel := open(t, "exec", config.Channels{Exec: config.Exec{Command: command}}); channel.Probe(t.Context()) == nil {
		t.Error("the probe found a program that is not there")
	}
}

func TestFit(t *testing.T) {
	f := format{32, inBytes, verbatim}
	for text, want := range map[string]string{
		strings.Repeat("x", 32):                                   strings.Repeat("x", 32),
		strings.Repeat("x", 33) + "\nk3f9a":                       strings.Repeat("x", 23) + "…\nk3f9a",
		"abcdef👩\u200d👩\u200d👧\u200d👦 family\nk3f9a":              "abcdef…\nk3f9a",
		strings.Repeat("e\u0301", 20) + "\nk3f9a":                 strings.Repeat("e\u0301", 7) + "…\nk3f9a",
		strings.Repeat("🇰🇷", 5) + "\nk3f9a":                       "🇰🇷🇰🇷…\nk3f9a",
		"a" + strings.Repeat("\u1112\u1161\u11ab", 4) + "\nk3f9a": "a\u1112\u1161\u11ab\u1112\u1161\u11ab…\nk3f9a",
		"Title\n" + strings.Repeat("x", 40) + "k3f9a":             "Title\n" + strings.Repeat("x", 21) + "…9a",
	} {
		if got := f.fit(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzFit(f *testing.F) {
	f.Add("*한\u200d😀 @a\n1.", uint8(50))
	f.Fuzz(func(t *testing.T, piece string, times uint8) {
		text := titleAndBody(notification(piece, strings.Repeat(piece, int(times))+"\nk3f9a"))
		for _, f := range []format{{100, inBytes, verbatim}, {100, inUTF16, escapeDiscord}, {100, inUTF16, escapeTelegram}} {
			if got := f.fit(text); f.size(got) > f.limit || !utf8.ValidString(got) || !strings.HasSuffix(got, "k3f9a") {
				t.Errorf("%q became %q", text, got)
			}
		}
	})
}
