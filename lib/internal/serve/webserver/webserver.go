// Package webserver holds what judge's HTTP servers share: how they run and
// stop, and how they tell who is asking.
package webserver

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/loopback"
)

// ReadTimeout is how long a client has to send its request.
const ReadTimeout = time.Minute

// Serve answers on l until ctx ends, and then finishes the requests in flight.
// Reading has a deadline, so a client that stalls cannot hold up the end.
func Serve(ctx context.Context, l net.Listener, h http.Handler) error {
	server := &http.Server{
		Handler:           h,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       ReadTimeout,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

// ToLoopback reports whether r is addressed to this machine by name. A page whose own
// name has been rebound to loopback cannot make such a request.
func ToLoopback(r *http.Request) bool { return loopback.IsHost((&url.URL{Host: r.Host}).Hostname()) }

// FromPage reports whether r comes from a web page, which can reach loopback
// through the user's browser.
func FromPage(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	isOwn := strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
	return origin != "" && !isOwn
}

// HasToken reports whether r carries this bearer token. The scheme may be in any case.
func HasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return sameSecret(strings.TrimSpace(given), token) && strings.EqualFold(scheme, "Bearer")
}

// sameSecret compares hashes, so that not even the length shows in its timing.
func sameSecret(a, b string) bool {
	x := sha256.Sum256([]byte(a))
	y := sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}
