package notify

import (
	"context"
	"net/http"
	"strings"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/triage"
)

type slack struct{ endpoint }

// Slack takes 40,000 characters, but splits a message after 4,000.
var slackText = format{limit: 4000, size: inUTF16, escape: escapeSlack}

func escapeSlack(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s)
}

func newSlack(c config.Hook) (Channel, error) {
	e, err := newEndpoint("slack", c.URL, "the address of an incoming webhook, from your Slack app's settings")
	if err != nil {
		return Channel{}, err
	}
	s := slack{endpoint: e}
	return Channel{
		Name:     "slack",
		Target:   e.withoutToken(),
		Where:    e.url.Host,
		Chat:     true,
		Notifier: s,
		Probe:    s.probe,
	}, nil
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
	reply, err := postJSON(ctx, s.endpoint, slackMessage{Text: slackText.fit(titleAndBody(n))})
	if err != nil {
		return "", err
	}
	if reply.OK() && slackCode(reply) == "ok" {
		return "", nil
	}
	return "", s.refusal(reply)
}

// probe posts a message with no text, which is never shown. A live webhook
// complains of the missing text, and a revoked one gives some other error.
func (s slack) probe(ctx context.Context) error {
	reply, err := postJSON(ctx, s.endpoint, struct{}{})
	if err != nil {
		return err
	}
	code := slackCode(reply)
	wantsText := strings.Contains(code, "_text") || code == "invalid_payload"
	if reply.Status == http.StatusBadRequest && wantsText {
		return nil
	}
	return s.refusal(reply)
}

func (s slack) refusal(r transport.Reply) error {
	if r.OK() {
		return foreignReply("Slack", "slack.url")
	}
	return s.Refusal(r, slackCode(r), "make a new incoming webhook and set channels.slack.url to it")
}

// slackCode returns an answer such as "ok" or "no_service". Any other body
// gives "", since it may quote the message.
func slackCode(r transport.Reply) string {
	code := strings.TrimSpace(string(r.Body))
	if strings.Trim(code, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return ""
	}
	return code
}
