package notify

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/triage"
)

const (
	probeTimeout = 10 * time.Second
	// maxKey is the longest Idempotency-Key that servers commonly take.
	maxKey = 255
)

type webhook struct{ endpoint }

func newWebhook(c config.Hook) (Channel, error) {
	e, err := newEndpoint("webhook", c.URL, "the address that records are to be posted to")
	if err != nil {
		return Channel{}, err
	}
	w := webhook{endpoint: e}
	return Channel{
		Name:     "webhook",
		Target:   e.url.Host + e.url.Path,
		Where:    e.url.Host,
		Notifier: w,
		Probe:    w.probe,
	}, nil
}

// Notify returns the "id" of a JSON answer, if it has one.
func (w webhook) Notify(ctx context.Context, n triage.Notification) (string, error) {
	header := http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {idempotencyKey(n)}}
	reply, err := w.Do(ctx, http.MethodPost, w.url, header, n.Record)
	if err != nil {
		return "", err
	}
	if !reply.OK() {
		// The answer is not shown, since an unknown server may quote the record.
		return "", w.Refusal(reply, "", "check channels.webhook.url and that server's log")
	}
	return w.Scrub(gjson.GetBytes(reply.Body, "id").String()), nil
}

// probe only connects: a hook may act on a request of any method.
func (w webhook) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	u := w.url
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: u}); proxy != nil {
		u = proxy
	}
	dial := new(net.Dialer).DialContext
	if u.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
	if err != nil {
		return fmt.Errorf("cannot reach %s: %w", u.Host, err)
	}
	_ = conn.Close()
	return nil
}

// idempotencyKey is the notification's key, in a form that a header can carry.
func idempotencyKey(n triage.Notification) string {
	if n.Key == "" {
		return triage.Hash(string(n.Record))
	}
	if len(n.Key) > maxKey || !isHeaderSafe(n.Key) {
		return triage.Hash(n.Key)
	}
	return n.Key
}

func isHeaderSafe(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' })
}
