package notify

import (
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/triage"
)

type slack struct{ endpoint }

func newSlack(c config.Hook) (Channel, error) {
	e, err := newEndpoint("slack", c.URL, "the address of an incoming webhook, from your Slack app's settings")
	if err != nil {
		return Channel{}, err
	}
	s := slack{e}
	return Channel{Name: "slack", Target: e.withoutToken(), Where: e.url.Host, Chat: true, Notifier: s, Probe: s.probe}, nil
}

// withoutToken is a webhook's address up to its last part, the secret.
func (e endpoint) withoutToken() string {
	return e.url.Host + path.Dir(path.Clean(e.url.Path))
}

// A slackMessage says false to each thing that Slack could make of the text.
type slackMessage struct {
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	LinkNames   bool   `json:"link_names"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// Notify returns no id, since a webhook gives none.
func (s slack) Notify(ctx context.Context, n triage.Notification) (string, error) {
	// Slack takes 40,000 characters, but splits a message after 4,000.
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	reply, err := postJSON(ctx, s.endpoint, slackMessage{Text: format{4000, inUTF16, escape}.fit(whole(n))})
	if err != nil || reply.OK() && slackWord(reply) == "ok" {
		return "", err
	}
	return "", s.refusal(reply)
}

// probe posts no text. A live webhook objects to that; a dead one, to itself.
func (s slack) probe(ctx context.Context) error {
	reply, err := postJSON(ctx, s.endpoint, struct{}{})
	word := slackWord(reply)
	if err != nil || reply.Status == http.StatusBadRequest && (strings.Contains(word, "_text") || word == "invalid_payload") {
		return err
	}
	return s.refusal(reply)
}

func (s slack) refusal(r transport.Reply) error {
	if r.OK() {
		return strangeReply("Slack", "slack.url")
	}
	return s.Refusal(r, slackWord(r), "make a new incoming webhook and set channels.slack.url to it")
}

// slackWord returns an answer such as "ok" or "no_service", and nothing else.
func slackWord(r transport.Reply) string {
	word := strings.TrimSpace(string(r.Body))
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return ""
	}
	return word
}
