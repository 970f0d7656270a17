// Package transport makes one try at an HTTP request or a command, and says how
// it failed in the terms that the outbox acts on: wait, give up, or "it may
// have arrived". Its errors hold no secret and none of what was sent.
package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/triage"
)

const (
	httpTimeout = 20 * time.Second
	// maxReply is the most that is read of any answer.
	maxReply = 1 << 20
	// maxWait bounds a Retry-After that is out of all reason.
	maxWait = 24 * time.Hour
)

// client follows no redirect, which could carry a token elsewhere or turn a
// POST into a GET that "succeeds". It reuses no connection either: net/http
// resends on its own when an idle one has died, and such a death would look
// like an unknown outcome.
var client = sync.OnceValue(func() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: dial, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
})

// A Service is a server that is reached with secrets.
type Service struct {
	// Secrets are blanked in every error.
	Secrets []string
	// UserAgent is for a service that wants one of a certain form.
	UserAgent string
	// Patience is added to the usual timeout, for a request that asks the server to wait.
	Patience time.Duration
}

// A Reply is a server's answer, whatever its status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// OK reports whether the status is a success.
func (r Reply) OK() bool { return r.Status/100 == 2 }

// IsCut reports whether the answer was too long to be read whole.
func (r Reply) IsCut() bool { return len(r.Body) == maxReply }

// Do sends one request. It fails only when there is no answer.
func (s Service) Do(ctx context.Context, method string, u *url.URL, header http.Header, body []byte) (Reply, error) {
	return s.do(ctx, method, u, header, body, io.ReadAll)
}

func (s Service) do(
	ctx context.Context, method string, u *url.URL, header http.Header, body []byte, read func(io.Reader) ([]byte, error),
) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, httpTimeout+s.Patience)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	req, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return Reply{}, &triage.DeliveryError{Err: s.cause(err), Permanent: true}
	}
	if header != nil {
		req.Header = header.Clone()
	}
	req.Header.Set("User-Agent", cmp.Or(s.UserAgent, "judge"))

	resp, err := client().Do(req)
	if err != nil && !connected.Load() {
		return Reply{}, &triage.DeliveryError{Err: fmt.Errorf("cannot reach %s: %w", u.Host, s.cause(err))}
	}
	if err != nil {
		return Reply{}, s.unanswered(u, err)
	}
	defer resp.Body.Close()
	reply := Reply{Status: resp.StatusCode, Header: resp.Header}
	reply.Body, err = read(io.LimitReader(resp.Body, maxReply))
	if err != nil && reply.OK() { // a refusal is known from its status alone
		return Reply{}, s.unanswered(u, err)
	}
	return reply, nil
}

func (s Service) unanswered(u *url.URL, err error) error {
	return &triage.DeliveryError{Err: fmt.Errorf("no answer from %s: %w", u.Host, s.cause(err)), Unknown: true}
}

// cause drops the URL that net/http puts in its errors, and the whole chain
// with it, so that no caller can unwrap a token.
func (s Service) cause(err error) error {
	for _, known := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, known) {
			return known
		}
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return errors.New(s.Scrub(err.Error()))
}

// Scrub makes a server's words fit for an error.
func (s Service) Scrub(text string) string { return secret.Scrub(text, s.Secrets...) }

// Refusal classifies a reply that is not a success. reason is the server's own
// explanation, if it is known not to quote the request; remedy is what to do
// when trying again will not help.
func (s Service) Refusal(r Reply, reason, remedy string) *triage.DeliveryError {
	failure := &triage.DeliveryError{RetryAfter: RetryAfter(r.Header.Get("Retry-After"))}
	switch r.Status {
	case http.StatusRequestTimeout, http.StatusTooEarly, http.StatusLocked, http.StatusTooManyRequests:
		failure.Permanent = false // unlike other 4xx, these pass with time
	case http.StatusBadGateway, http.StatusGatewayTimeout:
		failure.Unknown = true // the gateway may have passed it on
	default:
		failure.Permanent = r.Status < http.StatusInternalServerError
	}
	text := fmt.Sprintf("HTTP %d: %s", r.Status, cmp.Or(s.Scrub(reason), http.StatusText(r.Status), "refused"))
	if r.Status/100 == 3 {
		remedy = "redirects are not followed, so set the final address"
	}
	if failure.Permanent {
		text += "; " + remedy
	}
	failure.Err = errors.New(text)
	return failure
}

// RetryAfter reads both forms of the header: seconds, and a date.
func RetryAfter(value string) time.Duration {
	if at, err := http.ParseTime(value); err == nil {
		return Seconds(time.Until(at).Seconds())
	}
	seconds, _ := strconv.ParseFloat(value, 64)
	return Seconds(seconds)
}

// Seconds turns a wait that a server asks for into one from zero to a day.
func Seconds(n float64) time.Duration {
	if n > 0 {
		return time.Duration(min(n, maxWait.Seconds()) * float64(time.Second))
	}
	return 0
}

// ParseURL reads a web address without quoting it in the error.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	isWeb := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	if !isWeb || u.Hostname() == "" {
		return nil, errors.New("this is not a web address; give all of it, from https://")
	}
	u.Host = strings.ToLower(u.Host)
	u.Fragment = ""
	return u, nil
}

// SecretsOf lists the parts of an address that could be credentials.
func SecretsOf(u *url.URL) []string {
	password, _ := u.User.Password()
	lastSegment := u.Path[strings.LastIndexByte(u.Path, '/')+1:]
	secrets := []string{u.Path, u.RawQuery, password, lastSegment}
	for _, values := range u.Query() {
		secrets = append(secrets, values...)
	}
	return secrets
}
