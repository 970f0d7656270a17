package notify

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/triage"
)

var (
	ntfyTitle = format{limit: 250, size: inBytes, escape: verbatim}
	// One byte more, and ntfy takes the text for an attachment.
	ntfyBody = format{limit: 4095, size: inBytes, escape: verbatim}
)

type ntfy struct {
	endpoint
	token string
}

func newNtfy(c config.Ntfy) (Channel, error) {
	const example = `the address of your topic, such as "https://ntfy.sh/a-name-nobody-can-guess"`
	e, err := newEndpoint("ntfy", c.URL, example)
	if err != nil {
		return Channel{}, err
	}
	e.url.Path = strings.TrimRight(e.url.Path, "/")
	e.url.RawPath = ""
	_, topic := path.Split(e.url.Path)
	if !isTopic(topic) {
		return Channel{}, errors.New("channels.ntfy.url must end in a topic: up to 64 letters, digits, - and _")
	}
	token, err := secret.Value(context.Background(), c.Token)
	if err != nil {
		return Channel{}, fmt.Errorf("channels.ntfy.token: %w", err)
	}
	token = strings.TrimSpace(token)
	if !isHeaderSafe(token) {
		return Channel{}, errors.New("channels.ntfy.token: give only the token, which starts with tk_")
	}
	e.Secrets = append(e.Secrets, topic, token)
	n := ntfy{endpoint: e, token: token}
	channel := Channel{
		Name:     "ntfy",
		Target:   e.url.Host + e.url.Path,
		Where:    e.url.Host,
		Chat:     true,
		Notifier: n,
		Probe:    n.probe,
	}
	if !c.Buttons {
		return channel, nil
	}
	buttons, err := newNtfyButtons(n, c.ReplyTopic)
	if err != nil {
		return Channel{}, err
	}
	channel.Notifier = buttons
	channel.Probe = buttons.probe
	return channel, nil
}

const maxTopic = 64

func isTopic(name string) bool {
	for _, c := range []byte(name) {
		if c != '-' && !isWordByte(c) {
			return false
		}
	}
	return name != "" && len(name) <= maxTopic
}

func (s ntfy) Notify(ctx context.Context, n triage.Notification) (string, error) {
	return s.publish(ctx, n, s.header())
}

func (s ntfy) publish(ctx context.Context, n triage.Notification, header http.Header) (string, error) {
	header.Set("Content-Type", "text/plain; charset=utf-8")
	body := printable(n.Body)
	if title := oneLine(n.Title); title != "" && body != "" {
		header.Set("Title", encodeHeader(ntfyTitle.fit(title)))
	}
	if n.Urgent {
		header.Set("Priority", "high")
	}
	body = ntfyBody.fit(cmp.Or(body, titleAndBody(n)))
	reply, err := s.Do(ctx, http.MethodPost, s.url, header, []byte(body))
	if err != nil {
		return "", err
	}
	if err := s.check(reply, "id"); err != nil {
		return "", err
	}
	return gjson.GetBytes(reply.Body, "id").Str, nil
}

// encodeHeader writes text as RFC 2047, which ntfy decodes in any header. Encoding every
// text keeps one that only looks encoded as it is.
func encodeHeader(text string) string {
	return "=?UTF-8?B?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
}

// probe reaches the server, which also tries the token.
func (s ntfy) probe(ctx context.Context) error {
	reply, err := s.Do(ctx, http.MethodGet, s.url.JoinPath("../v1/health"), s.header(), nil)
	if err != nil {
		return err
	}
	return s.check(reply, "healthy")
}

func (s ntfy) header() http.Header {
	if s.token == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + s.token}}
}

// check wants a success that has the given field.
func (s ntfy) check(r transport.Reply, field string) error {
	if r.OK() {
		if !gjson.GetBytes(r.Body, field).Exists() {
			return foreignReply("ntfy", "ntfy.url")
		}
		return nil
	}
	return s.refusal(r, "set channels.ntfy.token to one that may write to this topic")
}

// refusal explains an answer that is no success. ifDenied is the remedy for a lack of rights.
func (s ntfy) refusal(r transport.Reply, ifDenied string) error {
	remedy := "check channels.ntfy.url"
	if r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden {
		remedy = ifDenied
	}
	failure := s.Refusal(r, gjson.GetBytes(r.Body, "error").Str, remedy)
	if r.Status == http.StatusTooManyRequests {
		// ntfy names no wait. It allows a request every 5 seconds, and a quota a day.
		const dailyQuota = 42908
		wait := 5 * time.Second
		if gjson.GetBytes(r.Body, "code").Int() == dailyQuota {
			wait = time.Hour
		}
		failure.RetryAfter = cmp.Or(failure.RetryAfter, wait)
	}
	return failure
}
