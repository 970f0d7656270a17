package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

// A push is a notification as a phone shows it.
type push struct {
	text, link string
	labels     []string
	tokens     map[string]string // by label
}

func (p *push) add(label, token string) {
	if p.tokens == nil {
		p.tokens = map[string]string{}
	}
	p.labels = append(p.labels, label)
	p.tokens[label] = token
}

// A phone is the user's end of a channel with buttons.
type phone struct {
	// channel is its part of the config's channels.
	channel string
	// showing returns the notifications that are neither cleared nor marked as dealt with.
	showing func() []push
	// send sends what a button would.
	send func(token string)
}

func ntfyPhone(t *testing.T, server testenv.Ntfy) phone {
	return phone{
		channel: fmt.Sprintf(`"notifier": "ntfy", "ntfy": {"url": "%s/inbox", "buttons": true}`, server.URL),
		showing: func() (all []push) {
			for _, m := range server.Showing(t, "inbox") {
				p := push{text: m.Title + "\n" + m.Message, link: m.Click}
				for _, action := range m.Actions {
					p.add(action.Label, action.Body)
				}
				all = append(all, p)
			}
			return all
		},
		send: func(token string) { server.Publish(t, "inbox-reply", token) },
	}
}

func telegramPhone(server *testenv.Telegram, chat int64) phone {
	return phone{
		channel: fmt.Sprintf(`"notifier": "telegram", "telegram": {"token": %q, "chat_id": "%d", "base_url": %q, "buttons": true}`,
			testenv.TelegramToken, chat, server.URL),
		showing: func() (all []push) {
			for _, m := range server.Messages() {
				p := push{text: m.Text}
				for _, b := range m.Buttons() {
					if b.URL != "" {
						p.link = b.URL
					} else {
						p.add(b.Text, b.Data)
					}
				}
				isDealtWith := strings.HasPrefix(m.Text, "✓") || strings.HasPrefix(m.Text, "Snoozed")
				if !isDealtWith || len(p.labels) > 0 {
					all = append(all, p)
				}
			}
			return all
		},
		send: func(token string) { server.Press(testenv.TelegramUser, token) },
	}
}

// An owner is a user with a phone.
type owner struct {
	*user
	phone
	now string // the clock of each run
}

// newOwner takes every message for a request, unless it says otherwise.
func newOwner(t *testing.T, p phone, moreChannels string) *owner {
	config := fmt.Sprintf(`{"me": "sam@studio.example", "timezone": "Asia/Seoul",
		"rules": [{"from": "ana|ben", "category": "request"}], "channels": {%s %s}}`, p.channel, moreChannels)
	return &owner{user: newUser(t, config), phone: p, now: "2027-03-01T15:00:00+09:00"}
}

func onEachPhone(t *testing.T, test func(*owner)) {
	t.Parallel()
	t.Run("ntfy", func(t *testing.T) {
		t.Parallel()
		test(newOwner(t, ntfyPhone(t, testenv.StartNtfy(t)), ""))
	})
	t.Run("telegram", func(t *testing.T) {
		t.Parallel()
		test(newOwner(t, telegramPhone(testenv.StartTelegram(t), testenv.TelegramUser), ""))
	})
}

const (
	slides  = `{"id":"slides","from":"ana@client.example","subject":"Slides","text":"Could you send me the slides?"}`
	budget  = `{"id":"budget","in_reply_to":"slides","from":"ana@client.example","text":"Also, please approve the budget of $4,200."}`
	parking = `{"id":"parking","from":"ben@other.example","subject":"Parking","text":"Please move your car."}`
)

// receive runs the pipeline on some messages.
func (o *owner) receive(messages ...string) {
	o.Helper()
	o.finish(o.startReceiving(messages...))
}

func (o *owner) startReceiving(messages ...string) *pipeline {
	o.Helper()
	o.check(os.WriteFile(o.path("new.jsonl"), []byte(strings.Join(messages, "\n")), 0o600))
	return o.start("--now="+o.now, "new.jsonl")
}

// tryRoute runs judge-route alone. With no command that is an idle run.
func (o *owner) tryRoute(args ...string) (stdout, stderr string, err error) {
	s := o.stage("judge-route", append(args, "--now="+o.now)...)
	out, err := s.Output()
	return string(out), s.stderr.String(), err
}

func (o *owner) route(args ...string) (stdout string) {
	o.Helper()
	stdout, stderr, err := o.tryRoute(args...)
	if err != nil || stderr != "" {
		o.Fatalf("judge-route %q: %v: %s", args, err, stderr)
	}
	return stdout
}

func (o *owner) idle() {
	o.Helper()
	o.route()
}

func (o *owner) routeOf(id string) triage.Route {
	o.Helper()
	var r struct {
		Route triage.Route `json:"route"`
	}
	o.check(json.Unmarshal([]byte(o.route("get", id)), &r))
	return r.Route
}

func (o *owner) expectStatus(id string, want triage.Status) {
	o.Helper()
	if got := o.routeOf(id).Status; got != want {
		o.Fatalf("%s is %s, want %s", id, got, want)
	}
}

// expectPushes checks that the phone shows one notification with each of these words, in order.
func (o *owner) expectPushes(words ...string) []push {
	o.Helper()
	pushes := o.showing()
	if !slices.EqualFunc(pushes, words, func(p push, word string) bool { return strings.Contains(p.text, word) }) {
		o.Fatalf("the phone shows %+v, want %q", pushes, words)
	}
	return pushes
}

// pushOf has a message arrive, and returns its notification.
func (o *owner) pushOf(message string) push {
	o.Helper()
	before := len(o.showing())
	o.receive(message)
	pushes := o.showing()
	if len(pushes) != before+1 {
		o.Fatalf("the phone shows %+v, want one more than %d", pushes, before)
	}
	return pushes[before]
}
