// Package web holds what the HTTP backends share: a client, and the reading of
// failures.
package web

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/complaint"
)

// maxResponse is the most that is read of any response.
const maxResponse = 16 << 20

// An Endpoint is the address of an API, and the headers that go with each request.
type Endpoint struct {
	address string
	header  http.Header
	secrets []string // all that is sent and may be one
	client  *http.Client
}

// New returns an Endpoint. key is the secret in the API's own headers. The user's extra
// headers replace those of the same name.
func New(address, key string, own, extra http.Header) *Endpoint {
	e := &Endpoint{address: address, header: own.Clone(), client: newClient()}
	e.header.Set("Content-Type", "application/json")
	e.secrets = append(secretsIn(address), key)
	for name, values := range extra {
		e.header[http.CanonicalHeaderKey(name)] = values
		for _, value := range values {
			e.secrets = append(e.secrets, value, value[strings.LastIndex(value, " ")+1:]) // with and without "Bearer"
		}
	}
	return e
}

// secretsIn returns the login and the query's values of an address.
func secretsIn(address string) (secrets []string) {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	if u.User != nil {
		password, _ := u.User.Password()
		login := u.User.Username() + ":" + password
		secrets = append(secrets, password, login, base64.StdEncoding.EncodeToString([]byte(login)))
	}
	for _, values := range u.Query() {
		secrets = append(secrets, values...)
	}
	return secrets
}

// newClient returns a client that keeps a connection for each parallel call, and
// follows no redirect, which would carry the key and the text somewhere else.
func newClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 256,
			IdleConnTimeout:     90 * time.Second,
			TLSHandshakeTimeout: 15 * time.Second,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Post sends body, which is the wire form of r, as JSON. It returns the body of
// a successful response.
func Post[Body any](ctx context.Context, e *Endpoint, r model.Request, body Body) ([]byte, error) {
	sent, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.address, bytes.NewReader(sent))
	if err != nil {
		return nil, unreachable(ctx, err)
	}
	req.Header = e.header.Clone()
	if host := e.header.Get("Host"); host != "" {
		req.Host = host // net/http ignores the header
	}
	res, err := e.client.Do(req)
	if err != nil {
		return nil, unreachable(ctx, err)
	}
	defer res.Body.Close()
	received, err := io.ReadAll(io.LimitReader(res.Body, maxResponse))
	var failure *model.Error
	switch {
	case res.StatusCode != http.StatusOK: // the status says enough, even if the body is cut short
		failure = e.failure(r, res.StatusCode, received)
	case err != nil:
		return nil, unreachable(ctx, err)
	default:
		failure = e.failureInside(r, received)
	}
	if failure == nil {
		return received, nil
	}
	failure.RetryAfter = transport.RetryAfter(res.Header.Get("Retry-After"))
	return nil, failure
}

// Quote gives a failure the body of the response that it was found in. It returns err.
func (e *Endpoint) Quote(err error, body []byte) error {
	if err == nil {
		return nil
	}
	return complaint.Quote(err, string(body), e.secrets...)
}
