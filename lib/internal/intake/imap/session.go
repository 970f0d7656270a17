package imap

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

// A session is a connection that has logged in.
type session struct {
	*imapclient.Client
	conn    *watchedConn
	changed chan struct{} // the server has told of new, removed or flagged mail
	unbind  func() bool   // stops the closing of conn when the context ends
}

// A watchedConn closes itself if the server stays silent while it is waited for.
// The client library would wait for ever for an answer to begin, and not long
// enough for a big mail on a slow line.
type watchedConn struct {
	net.Conn
	timeout           time.Duration
	timer             *time.Timer
	waiting, timedOut atomic.Bool
}

func watchConn(conn net.Conn, timeout time.Duration) *watchedConn {
	c := &watchedConn{Conn: conn, timeout: timeout}
	c.timer = time.AfterFunc(timeout, func() {
		if c.waiting.Load() {
			c.timedOut.Store(true)
			c.Close()
		}
	})
	return c
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.timer.Reset(c.timeout)
	}
	return n, err
}

// SetReadDeadline ignores the client library's own deadlines.
func (c *watchedConn) SetReadDeadline(time.Time) error { return nil }

// await runs an exchange with the server.
func (c *watchedConn) await(exchange func() error) error {
	c.timer.Reset(c.timeout)
	c.waiting.Store(true)
	defer c.waiting.Store(false)
	err := exchange()
	if err != nil && c.timedOut.Load() {
		return fmt.Errorf("the server has said nothing for %v; "+
			"check the network and the port (imaps:// is usually 993)", c.timeout)
	}
	return err
}

// logIn connects. The session ends when ctx does.
func (a account) logIn(ctx context.Context, settings Settings) (*session, error) {
	password, err := a.secret(settings.Config).Value()
	if err != nil {
		return nil, fmt.Errorf("imap.password: %w", place.Explain(err))
	}
	s, err := a.connect(ctx, settings)
	if err != nil {
		return nil, err
	}
	if err := s.authenticate(a.user, password); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// minRedacted is the shortest password that is blanked out of a server's reply.
// A shorter one would match inside ordinary words, and so give itself away.
const minRedacted = 4

func (s *session) authenticate(user, password string) error {
	err := s.conn.await(func() error { return s.Login(user, password).Wait() })
	refusal, ok := errors.AsType[*imap.Error](err)
	if !ok {
		return err
	}
	reason := refusal.Text
	if len(password) >= minRedacted {
		reason = strings.ReplaceAll(reason, password, "…")
	}
	return fmt.Errorf("the server refused the login (%.200s); "+
		"check the user and the password (Gmail and iCloud want an app password)", reason)
}

func (a account) connect(ctx context.Context, settings Settings) (*session, error) {
	tlsConfig, err := a.tlsConfig(settings.Config)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: settings.Timeout}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(a.host, a.port))
	if err != nil {
		return nil, fmt.Errorf("cannot connect: %w; check the host, the port and the network", err)
	}
	// The name "localhost" may resolve to anything.
	peer, ok := conn.RemoteAddr().(*net.TCPAddr)
	isLoopback := ok && peer.IP.IsLoopback()
	if !a.secure && !isLoopback {
		conn.Close()
		return nil, fmt.Errorf("%s is not loopback on this machine; use imaps://", a.host)
	}
	s := &session{conn: watchConn(conn, dialer.Timeout), changed: make(chan struct{}, 1)}
	s.unbind = context.AfterFunc(ctx, func() { s.conn.Close() })
	conn = s.conn
	if a.secure {
		conn = tls.Client(conn, tlsConfig)
	}
	handler := &imapclient.UnilateralDataHandler{Mailbox: s.onMailbox, Expunge: func(uint32) { s.wake() }, Fetch: s.onFlags}
	s.Client = imapclient.New(conn, &imapclient.Options{UnilateralDataHandler: handler})
	if err := s.conn.await(s.WaitGreeting); err != nil {
		s.close()
		return nil, explainGreeting(err)
	}
	return s, nil
}

func explainGreeting(err error) error {
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; if the server has a certificate of its own making, name that in imap.ca_file", cause)
	}
	if errors.As(err, new(tls.RecordHeaderError)) {
		return errors.New("the server does not speak TLS on this port; imaps:// is usually 993")
	}
	return fmt.Errorf("no IMAP greeting: %w", err)
}

func (s *session) onMailbox(data *imapclient.UnilateralDataMailbox) {
	if data.NumMessages != nil {
		s.wake()
	}
}

func (s *session) onFlags(data *imapclient.FetchMessageData) {
	_, _ = data.Collect() // the client waits until it is read, and the scan asks for what it needs
	s.wake()
}

func (s *session) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// examine opens a mailbox read-only, so that nothing in it can change.
func (s *session) examine(mailbox string) (status *imap.SelectData, err error) {
	select {
	case <-s.changed: // the search that follows will find that mail
	default:
	}
	err = s.conn.await(func() error {
		status, err = s.Select(mailbox, &imap.SelectOptions{ReadOnly: true}).Wait()
		refusal, ok := errors.AsType[*imap.Error](err)
		if !ok {
			return err
		}
		listed, _ := s.List("", "*", nil).Collect() // only for the hint
		var names []string
		for _, box := range listed {
			names = append(names, box.Mailbox)
		}
		if nearest := suggest.Nearest(mailbox, names); nearest != "" && nearest != mailbox {
			return fmt.Errorf("cannot open the mailbox (%.200s); did you mean %q?", refusal.Text, nearest)
		}
		all := strings.Join(names, ", ")
		return fmt.Errorf("cannot open the mailbox (%.200s); the server has: %.400s", refusal.Text, all)
	})
	return status, err
}

// searchUIDs lists the UIDs above after and up to last, where 0 is no limit, of
// the mail that was stored on or after the date since, where zero is any date.
func (s *session) searchUIDs(after int64, last imap.UID, since time.Time) ([]imap.UID, error) {
	span := imap.UIDSet{imap.UIDRange{Start: imap.UID(after + 1), Stop: last}}
	var uids []imap.UID
	err := s.conn.await(func() error {
		found, err := s.UIDSearch(&imap.SearchCriteria{UID: []imap.UIDSet{span}, Since: since}, nil).Wait()
		if err == nil {
			uids = found.AllUIDs()
		}
		return err
	})
	// "n:*" matches the last mail even when that is before n.
	return slices.DeleteFunc(uids, func(uid imap.UID) bool { return int64(uid) <= after }), err
}

// idle returns when the mailbox may have changed. If the connection is lost,
// the next command says so.
func (s *session) idle(ctx context.Context, limit time.Duration) {
	var command *imapclient.IdleCommand
	_ = s.conn.await(func() (err error) { // without IDLE, this is a poll
		if s.Caps().Has(imap.CapIdle) {
			command, err = s.Idle()
		}
		return err
	})
	select {
	case <-s.changed:
	case <-s.Closed():
	case <-time.After(limit):
	case <-ctx.Done():
	}
	if command != nil {
		_ = s.conn.await(func() error { return errors.Join(command.Close(), command.Wait()) })
	}
}

func (s *session) close() {
	s.unbind()
	s.conn.Close()
	s.Close()
	s.conn.timer.Stop()
}
