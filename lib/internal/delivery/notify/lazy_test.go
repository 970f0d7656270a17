package notify

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

// A vault is a command that prints a secret, and counts its runs.
type vault struct {
	t    *testing.T
	path string
}

func newVault(t *testing.T, value string) vault {
	v := vault{t: t, path: filepath.Join(t.TempDir(), "secret")}
	v.put(value)
	return v
}

func (v vault) put(value string) {
	if err := os.WriteFile(v.path, []byte(value), 0o600); err != nil {
		v.t.Fatal(err)
	}
}

func (v vault) secret() config.Secret {
	return config.Secret{Command: config.Command{testenv.Need(v.t, "sh"), "-c", `echo >> "$0.runs"; cat "$0"`, v.path}}
}

func (v vault) runs() int {
	lines, _ := os.ReadFile(v.path + ".runs") // there is none before the first
	return len(lines)
}

func TestNoChannelRunsACommandToBeSetUp(t *testing.T) {
	v := newVault(t, "unused")
	c := config.Channels{Telegram: config.Telegram{ChatID: "1", Buttons: true}, Ntfy: config.Ntfy{Buttons: true}}
	for _, name := range []string{"Telegram", "Ntfy", "Slack", "Discord", "Webhook"} {
		// By reflection, so that a secret which is added later is not forgotten.
		for field, value := range reflect.ValueOf(&c).Elem().FieldByName(name).Fields() {
			if field.Type == reflect.TypeFor[config.Secret]() {
				value.Set(reflect.ValueOf(v.secret()))
			}
		}
		channel, err := New(strings.ToLower(name), c)
		_, hasButtons := channel.Notifier.(triage.ButtonNotifier)
		wantsButtons := name == "Telegram" || name == "Ntfy"
		if err != nil || v.runs() != 0 || hasButtons != wantsButtons || strings.Contains(channel.Where, "invalid") {
			t.Errorf("%s: %+v, %v, after %d runs", name, channel, err, v.runs())
		}
	}
}

func TestCommandRunsAgainOnlyWhenItsSecretIsRefused(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/new" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	v := newVault(t, server.URL+"/old")
	channel, err := New("webhook", config.Channels{Webhook: config.Hook{URL: v.secret()}})
	if err != nil {
		t.Fatal(err)
	}
	send := func() error {
		_, err := channel.Notifier.Notify(t.Context(), triage.Notification{Record: []byte("{}")})
		return err
	}
	if send() == nil {
		t.Error("the old address was not refused")
	}
	v.put(server.URL + "/new")
	if err := errors.Join(send(), send()); err != nil || v.runs() != 2 {
		t.Errorf("%v, after %d runs", err, v.runs())
	}
}

func TestButtonsWithAnAddressFromACommand(t *testing.T) {
	ntfy := testenv.StartNtfy(t)
	channel, err := New("ntfy", config.Channels{Ntfy: config.Ntfy{URL: newVault(t, ntfy.URL+"/phone").secret(), Buttons: true}})
	if err != nil {
		t.Fatal(err)
	}
	buttons := channel.Notifier.(triage.ButtonNotifier)
	n := triage.Notification{Body: "hello", Slot: "a", Buttons: []triage.Button{{Label: "Done", Token: "done"}}}
	id, err := buttons.Notify(t.Context(), n)
	if got := ntfy.Messages(t, "phone"); err != nil || len(got) != 1 {
		t.Fatalf("got %v, %v", got, err)
	}
	reply, err := http.Post(ntfy.URL+"/phone-reply", "text/plain", strings.NewReader("done"))
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	var pressed []triage.Press
	err = buttons.Collect(t.Context(), "", 0, func(page triage.PressPage) ([]string, error) {
		pressed = append(pressed, page.Presses...)
		return nil, nil
	})
	if err := errors.Join(err, buttons.Withdraw(t.Context(), id, n), channel.Probe(t.Context())); err != nil || len(pressed) != 1 {
		t.Errorf("got %v, %v", pressed, err)
	}
}
