package imap

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

// A session is a connection to a server.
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

// capabilities are nil if the connection is lost, which the next command says.
func (s *session) capabilities() (caps imap.CapSet) {
	_ = s.conn.await(func() error {
		caps = s.Caps()
		return nil
	})
	return caps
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
	if s.Client != nil { // it is nil after a failed STARTTLS
		s.Close()
	}
	s.conn.timer.Stop()
}
