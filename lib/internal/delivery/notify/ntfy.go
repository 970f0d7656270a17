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

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/triage"
)

type ntfy struct {
	endpoint
	token string
}

func newNtfy(c config.Ntfy) (Channel, error) {
	e, err := newEndpoint("ntfy", c.URL, `the address of your topic, such as "https://ntfy.sh/a-name-nobody-can-guess"`)
	if err != nil {
		return Channel{}, err
	}
	e.url.Path, e.url.RawPath = strings.TrimRight(e.url.Path, "/"), ""
	_, topic := path.Split(e.url.Path)
	if topic == "" || len(topic) > 64 || strings.ContainsFunc(topic, func(r rune) bool { return r != '-' && (r > 'z' || !isWordByte(byte(r))) }) {
		return Channel{}, errors.New("channels.ntfy.url must end in a topic: up to 64 letters, digits, - and _")
	}
	token, err := c.Token.Value()
	if token = strings.TrimSpace(token); err == nil && !isHeaderSafe(token) {
		err = errors.New("give only the token, which starts with tk_")
	}
	if err != nil {
		return Channel{}, fmt.Errorf("channels.ntfy.token: %w", err)
	}
	e.Secrets = append(e.Secrets, topic, token)
	n := ntfy{e, token}
	return Channel{Name: "ntfy", Target: e.url.Host + e.url.Path, Where: e.url.Host, Chat: true, Notifier: n, Probe: n.probe}, nil
}

func (s ntfy) Notify(ctx context.Context, n triage.Notification) (string, error) {
	header := s.header()
	header.Set("Content-Type", "text/plain; charset=utf-8")
	body := printable(n.Body)
	if title := oneLine(n.Title); title != "" && body != "" {
		// ntfy decodes RFC 2047 in headers. Encoding every title keeps one that
		// only looks encoded as it is.
		title = format{250, inBytes, verbatim}.fit(title)
		header.Set("Title", "=?UTF-8?B?"+base64.StdEncoding.EncodeToString([]byte(title))+"?=")
	}
	if n.Urgent {
		header.Set("Priority", "high")
	}
	// One byte more, and ntfy takes the text for an attachment.
	body = format{4095, inBytes, verbatim}.fit(cmp.Or(body, whole(n)))
	reply, err := s.Do(ctx, http.MethodPost, s.url, header, []byte(body))
	if err = cmp.Or(err, s.check(reply, "id")); err != nil {
		return "", err
	}
	return gjson.GetBytes(reply.Body, "id").Str, nil
}

// probe reaches the server, which also tries the token.
func (s ntfy) probe(ctx context.Context) error {
	reply, err := s.Do(ctx, http.MethodGet, s.url.JoinPath("../v1/health"), s.header(), nil)
	return cmp.Or(err, s.check(reply, "healthy"))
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
			return strangeReply("ntfy", "ntfy.url")
		}
		return nil
	}
	remedy := "check channels.ntfy.url"
	if r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden {
		remedy = "set channels.ntfy.token to one that may write to this topic"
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
