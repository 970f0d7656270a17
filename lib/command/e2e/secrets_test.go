package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/oauthtest"
	"github.com/judge/judge/lib/internal/dev/terminal"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// spy is every child of the test below. It notes its arguments and environment, and prints a file.
const spy = `#!/bin/sh
{ echo "run: $*"; env; } >> "$HOME_OF_SPY/children"
[ -z "$1" ] || { cat "$HOME_OF_SPY/$1"; cat "$HOME_OF_SPY/$1" >&2; }
`

// Every secret is set in each of its forms, and every server refuses it with all that it was sent.
func TestNoSecretGetsOut(t *testing.T) {
	t.Parallel()
	const mark = "s3cret" // it is in each of them
	blabbing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		said := fmt.Sprint(r.URL, " ", r.Header.Get("Authorization"), " ", r.Header.Get("X-Gate"), " ", password, " ", len(body))
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"ok": false, "description": %q, "error": %[1]q, "message": %[1]q}`, said)
	}))
	t.Cleanup(blabbing.Close)
	provider := oauthtest.Start(t, oauthtest.Google)
	imap := provider.Dovecot("xoauth2")
	imap.Append("INBOX", time.Now(), mailOf("budget", "Could you send me the budget?"))

	for _, form := range []string{"", "_env", "_file", "_command"} {
		t.Run("key"+form, func(t *testing.T) {
			t.Parallel()
			a := &account{user: newUser(t, ""), provider: provider, imap: imap}
			a.check(os.WriteFile(a.path("spy"), []byte(spy), 0o700))
			a.env = append(a.env, "HOME_OF_SPY="+a.dir, "PASSWORD_STORE_DIR=needed", "OPENAI_API_KEY=sk-"+mark,
				"JUDGE_MCP_TOKEN="+mark, "GROK_JUDGE_HTTP_API_KEY="+mark, "NATS_PASSWORD="+mark)
			count := 0
			secret := func(key, value string) string {
				count++
				name := fmt.Sprint("KEPT_", count)
				a.append(name, value)
				if form == "_env" {
					a.env = append(a.env, name+"="+value)
				}
				given := map[string]string{"": `"` + value + `"`, "_env": `"` + name + `"`, "_file": `"` + name + `"`, "_command": `["./spy", "` + name + `"]`}
				return fmt.Sprintf("%q: %s", key+form, given[form])
			}
			client := provider.Client()
			a.append("config.json", `{
				"backend": "openai", "model": "m", "base_url": "`+blabbing.URL+`", `+secret("api_key", "key-"+mark)+`,
				"headers": {`+secret("X-Gate", "gate-"+mark)+`}, "model_log": "model.log",
				`+secret("heartbeat_url", blabbing.URL+"/ping/beat-"+mark)+`,
				"oauth": {"work": {"provider": "google", "client_id": "`+client.ClientID+`", `+secret("client_secret", oauthtest.ClientSecret)+`,
					"auth_url": "`+client.AuthURL+`", "token_url": "`+client.TokenURL+`"}},
				"imap": {"accounts": [{"user": "`+testenv.IMAPUser+`", "oauth": "work"},
					{"user": "bo", `+secret("password", "bo-"+mark)+`}, {"user": "cy", `+secret("token", "cy-"+mark)+`}]},
				"inputs": ["`+imap.URL("INBOX")+`", "imap://bo@`+imap.Addr+`", "imap://cy@`+imap.Addr+`", "events.jsonl"],
				"rules": [{"text": "check-up", "category": "event"}],
				"server": {`+secret("mcp_token", "mcp-"+mark)+`, `+secret("grok_key", "grok-"+mark)+`},
				"channels": {"notifier": ["telegram", "ntfy", "slack", "discord", "webhook", "exec"], "calendar": "caldav", "retry_for": "0s",
					"telegram": {"chat_id": "1", "base_url": "`+blabbing.URL+`", `+secret("token", "1:bot-"+mark)+`},
					"ntfy": {`+secret("url", blabbing.URL+"/topic-"+mark)+`, `+secret("token", "tk_"+mark)+`,
						"buttons": true, `+secret("reply_topic", "reply-"+mark)+`},
					"slack": {`+secret("url", blabbing.URL+"/services/slack-"+mark)+`},
					"discord": {`+secret("url", blabbing.URL+"/webhooks/discord-"+mark)+`},
					"webhook": {`+secret("url", blabbing.URL+"/hook?key=hook-"+mark)+`},
					"exec": {"command": ["./spy"]},
					"caldav": {"url": "`+blabbing.URL+`/cal", "user": "ann", `+secret("password", "dav-"+mark)+`}}}`)
			a.append("events.jsonl", `{"text": "Your check-up is tomorrow at 3pm."}`+"\n")

			a.mustLogIn()
			a.expectFailure("refused the login", "--resume")
			for _, command := range []string{"deliver", "pending", "health", "doctor"} {
				route := a.stage("judge-route", command)
				stdout, _ := route.Output() // most of them fail
				a.said.WriteString(string(stdout) + route.stderr.String())
			}
			// Only a run that goes well calls the monitor.
			a.append("beat.json", "{"+secret("heartbeat_url", blabbing.URL+"/ping/beat-"+mark)+"}")
			const good = "--config beat.json --db beat.db"
			stderr, _ := a.try("judge-classify " + good + " events.jsonl | judge-route " + good)
			if !strings.Contains(stderr, "heartbeat") {
				t.Errorf("the monitor's refusal is not in: %s", stderr)
			}
			a.said.WriteString(stderr)
			children, err := os.ReadFile(a.path("children"))
			a.check(err)
			state, err := os.ReadFile(a.path("judge.db"))
			a.check(err)
			log, err := os.ReadFile(a.path("model.log"))
			a.check(err)
			places := map[string]string{
				"the output": a.said.String(), "a child": string(children), "the state file": string(state), "the model's log": string(log),
			}
			for place, text := range places {
				for _, part := range []string{mark, testenv.IMAPPassword} {
					if at := strings.Index(text, part); at >= 0 {
						t.Errorf("a secret is in %s: %q", place, text[max(0, at-200):at+len(part)])
					}
				}
			}
			a.expectNoSecret(string(children))
			for _, tried := range []string{"telegram", "ntfy", "slack", "discord", "webhook", "caldav", "imap://bo@", "imap://cy@", "HTTP 401"} {
				if !strings.Contains(a.said.String(), tried) {
					t.Errorf("no failure of %s is in: %s", tried, &a.said)
				}
			}
			if !strings.Contains(string(children), "PASSWORD_STORE_DIR=needed") {
				t.Error("a child lost what its own login needs")
			}
		})
	}
}

func TestIdleRunRunsNoCommand(t *testing.T) {
	t.Parallel()
	const command = `["./spy", "config.json"]`
	u := newUser(t, `{"backend": "openai", "model": "m", "base_url": "http://`+testenv.FreeAddr(t)+`", "api_key_command": `+command+`,
		"headers": {"X-Token_command": `+command+`}, "inputs": ["empty.jsonl"], "imap": {"password_command": `+command+`},
		"channels": {"notifier": "ntfy", "ntfy": {"url_command": `+command+`}, "calendar": "caldav",
			"caldav": {"url": "http://`+testenv.FreeAddr(t)+`", "user": "ann", "password_command": `+command+`}}}`)
	u.check(os.WriteFile(u.path("spy"), []byte(spy), 0o700))
	u.env = append(u.env, "HOME_OF_SPY="+u.dir)
	u.append("empty.jsonl", "")
	u.run("--resume")
	u.check(u.stage("judge-route", "health").Run())
	if children, err := os.ReadFile(u.path("children")); err == nil {
		t.Errorf("a command ran: %.100s", children)
	}
}

func TestCommandMayAskForAPassphrase(t *testing.T) {
	t.Parallel()
	imap := testenv.Dovecot(t)
	imap.Append("INBOX", time.Now(), mailOf("budget", "Could you send me the budget?"))
	u := newUser(t, `{"imap": {"accounts": [{"user": "`+testenv.IMAPUser+`",
		"password_command": ["sh", "-c", "printf Passphrase: > /dev/tty; head -n 1 /dev/tty"]}]}}`)
	term := terminal.Start(t, u.dir, u.env, "judge-classify", imap.URL("INBOX"))
	term.WaitFor("Passphrase:")
	term.Type(testenv.IMAPPassword)
	term.Press("Enter")
	if code := term.Wait(); code != 0 || !strings.Contains(term.Transcript(), "budget") {
		t.Errorf("exit %d:\n%s", code, term.Transcript())
	}
}
