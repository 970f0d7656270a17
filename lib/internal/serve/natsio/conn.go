package natsio

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// requestTimeout is how long a server may take to answer one request.
	requestTimeout = 10 * time.Second
	pingInterval   = 20 * time.Second
	// retryEvery is the wait before another try at anything that failed.
	retryEvery = 500 * time.Millisecond
)

// A conn is a connection that comes back by itself, however long that takes.
type conn struct {
	nc    *nats.Conn
	js    jetstream.JetStream
	hosts string
	warn  func(string)

	mu      sync.Mutex
	link    context.Context // ends when the connection is lost or comes back
	endLink context.CancelFunc
	warned  map[string]time.Time
}

// dial fails if the server is not there now, which is more often a typing
// mistake than an outage.
func dial(a *Address, opts Options) (*conn, error) {
	c := &conn{hosts: a.hosts, warn: opts.Warn, warned: map[string]time.Time{}}
	c.link, c.endLink = context.WithCancel(context.Background())
	options, err := a.security()
	if err != nil {
		return nil, refusal{err}
	}
	options = append(options,
		nats.Name(opts.Program),
		nats.Timeout(requestTimeout),
		nats.PingInterval(pingInterval),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(retryEvery),
		nats.IgnoreAuthErrorAbort(),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) {
			c.relink("the connection is lost; trying until it is back")
		}),
		nats.ReconnectHandler(func(*nats.Conn) { c.relink("the connection is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.warnOnce(err) }),
	)
	c.nc, err = nats.Connect(a.urls(), options...)
	if err != nil {
		return nil, c.explainDial(err)
	}
	c.js, err = jetstream.New(c.nc,
		jetstream.WithDefaultTimeout(requestTimeout),
		jetstream.WithPublishAsyncTimeout(requestTimeout))
	return c, err
}

// security reads the variables that the nats command does. Credentials in the
// address come first.
func (s server) security() (options []nats.Option, err error) {
	env := os.Getenv
	for _, name := range []string{"NATS_CREDS", "NATS_NKEY", "NATS_CERT", "NATS_KEY", "NATS_CA"} {
		if env(name) == "" {
			continue
		}
		// The value is not shown, as it may be the secret in place of its file.
		if _, err := os.ReadFile(env(name)); err != nil {
			return nil, fmt.Errorf("%s must name a file: %w", name, errors.Unwrap(err))
		}
	}
	switch {
	case s.user != "" || s.token != "":
		password := cmp.Or(s.password, env("NATS_PASSWORD"))
		options = append(options, nats.UserInfo(s.user, password), nats.Token(s.token))
	case env("NATS_CREDS") != "":
		options = append(options, nats.UserCredentials(env("NATS_CREDS")))
	case env("NATS_NKEY") != "":
		nkey, err := nats.NkeyOptionFromSeed(env("NATS_NKEY"))
		if err != nil {
			return nil, fmt.Errorf("NATS_NKEY: %w; name a file with a user's seed", err)
		}
		options = append(options, nkey)
	case env("NATS_PASSWORD") != "":
		options = append(options, nats.UserInfo(env("NATS_USER"), env("NATS_PASSWORD")))
	default:
		options = append(options, nats.Token(cmp.Or(env("NATS_TOKEN"), env("NATS_USER"))))
	}
	if (env("NATS_CERT") == "") != (env("NATS_KEY") == "") {
		return nil, errors.New("a client certificate needs both NATS_CERT and NATS_KEY")
	}
	if env("NATS_CERT") != "" {
		options = append(options, nats.ClientCert(env("NATS_CERT"), env("NATS_KEY")))
	}
	if env("NATS_CA") != "" {
		options = append(options, nats.RootCAs(env("NATS_CA")))
	}
	return options, nil
}

func (c *conn) explainDial(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	text := strings.ToLower(err.Error())
	switch {
	case untrusted:
		return refusef("%s: %w; set NATS_CA to the file of the authority that signed it", c.hosts, err)
	case strings.Contains(text, "authoriz"), strings.Contains(text, "authentic"), strings.Contains(text, "nkey"):
		return refusef("%s: %w; give USER:PASSWORD@ or TOKEN@ in the address, "+
			"or set NATS_CREDS, NATS_NKEY, NATS_TOKEN, or NATS_USER and NATS_PASSWORD", c.hosts, err)
	case strings.Contains(text, "certificate"), errors.Is(err, nats.ErrSecureConnWanted):
		return refusef("%s: %w; check the server's TLS settings against NATS_CERT, NATS_KEY and NATS_CA", c.hosts, err)
	}
	return fmt.Errorf("cannot connect to %s: %w; check the address, and that nats-server runs there", c.hosts, err)
}

// relink ends the requests that wait on the old connection, and tells the user.
func (c *conn) relink(news string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endLink()
	c.link, c.endLink = context.WithCancel(context.Background())
	c.warn(c.hosts + ": " + news)
}

// request bounds a wait for the server, and ends it as soon as the connection
// changes: a server that has restarted will never answer.
func (c *conn) request(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, limit)
	forget := context.AfterFunc(c.link, cancel)
	return ctx, func() {
		forget()
		cancel()
	}
}

// warnRetrying reports a failure that will be retried, unless it only follows
// from a lost connection, which relink has reported.
func (c *conn) warnRetrying(err error) {
	if c.nc.IsConnected() && !errors.Is(err, context.Canceled) && !errors.Is(err, nats.ErrDisconnected) {
		c.warnOnce(fmt.Errorf("%w (trying again; nothing is lost)", err))
	}
}

// warnOnce gives each cause once in ten minutes.
func (c *conn) warnOnce(err error) {
	const (
		quiet      = 10 * time.Minute
		mostCauses = 100
	)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.warned) >= mostCauses {
		clear(c.warned)
	}
	if time.Since(c.warned[err.Error()]) > quiet {
		c.warned[err.Error()] = time.Now()
		c.warn(c.hosts + ": " + err.Error())
	}
}

func (c *conn) close() {
	if c == nil {
		return
	}
	if c.nc.IsConnected() {
		_ = c.nc.FlushTimeout(requestTimeout) // a lost acknowledgement only means a repeat
	}
	c.nc.Close()
}
