package imap

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// An encryption is how a connection is kept private.
type encryption int

const (
	tlsAtOnce encryption = iota // imaps://
	startTLS                    // imap://
	// unencrypted is imap:// within this machine, where a bridge or a tunnel seldom has a
	// certificate that can be checked.
	unencrypted
)

// connect returns a session that has been greeted, and on which a secret may be sent.
func (a account) connect(ctx context.Context, settings Settings) (*session, error) {
	s, err := a.dial(ctx, settings)
	if err != nil || a.encryption != unencrypted {
		return s, err
	}
	caps := s.capabilities()
	insistsOnTLS := caps.Has(imap.CapLoginDisabled) && caps.Has(imap.CapStartTLS)
	if !insistsOnTLS {
		return s, nil
	}
	s.close() // the client library can start TLS only on a new connection
	a.encryption = startTLS
	return a.dial(ctx, settings)
}

func (a account) dial(ctx context.Context, settings Settings) (*session, error) {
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
	if a.encryption == unencrypted && !isLoopback {
		a.encryption = startTLS
	}
	s := &session{conn: watchConn(conn, dialer.Timeout), changed: make(chan struct{}, 1)}
	s.unbind = context.AfterFunc(ctx, func() { s.conn.Close() })
	if err := s.conn.await(func() error { return s.greet(a.encryption, tlsConfig) }); err != nil {
		s.close()
		return nil, explainGreeting(err)
	}
	return s, nil
}

func (s *session) greet(how encryption, tlsConfig *tls.Config) (err error) {
	handler := &imapclient.UnilateralDataHandler{Mailbox: s.onMailbox, Expunge: func(uint32) { s.wake() }, Fetch: s.onFlags}
	options := &imapclient.Options{UnilateralDataHandler: handler, TLSConfig: tlsConfig}
	switch how {
	case startTLS:
		s.Client, err = imapclient.NewStartTLS(s.conn, options)
		if isRefusal(err) {
			return errNoStartTLS
		}
		return err
	case tlsAtOnce:
		s.Client = imapclient.New(tls.Client(s.conn, tlsConfig), options)
	case unencrypted:
		s.Client = imapclient.New(s.conn, options)
	}
	return s.WaitGreeting()
}

var errNoStartTLS = errors.New("the server refuses STARTTLS, and a login is never sent in the clear; use imaps://")

func explainGreeting(err error) error {
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; if the server has a certificate of its own making, name that in imap.ca_file", cause)
	}
	if errors.As(err, new(tls.RecordHeaderError)) {
		return errors.New("the server does not speak TLS on this port; imaps:// is usually 993, and imap:// uses STARTTLS")
	}
	if errors.Is(err, errNoStartTLS) {
		return err
	}
	return fmt.Errorf("no IMAP greeting: %w", err)
}
