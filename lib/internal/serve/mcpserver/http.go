package mcpserver

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/judge/judge/lib/internal/serve/webserver"
)

// Path is where Streamable HTTP is served.
const Path = "/mcp"

// sessionTimeout is how long a session is kept for a client that has gone quiet.
const sessionTimeout = 24 * time.Hour

// ServeListener speaks Streamable HTTP on l until ctx ends, and then finishes
// the calls in flight. With a token, requests must carry it. Without one, l must
// be on loopback, and requests must be addressed to a loopback name.
func (s *Server) ServeListener(ctx context.Context, l net.Listener, token string) error {
	err := webserver.Serve(ctx, l, webserver.WithHealthz(&endpoint{
		token:     token,
		large:     semaphore.NewWeighted(maxMessage),
		ending:    ctx,
		sessions:  s.handler(false),
		stateless: s.handler(true),
	}, s.isHealthy))
	for session := range s.sdk.Sessions() {
		_ = session.Close() // it waits for any call whose client has left
	}
	return err
}

func (s *Server) isHealthy() bool {
	return !slices.ContainsFunc(s.groups, func(g Group) bool { return g.IsHealthy != nil && !g.IsHealthy() })
}

func (s *Server) handler(stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.sdk }, &mcp.StreamableHTTPOptions{
		Stateless:                    stateless,
		PropagateRequestCancellation: true,
		SessionTimeout:               sessionTimeout,
		MaxRequestBodyBytes:          maxMessage,
		DisableLocalhostProtection:   true, // the endpoint has its own, which takes LOCALHOST too
	})
}

// An endpoint serves both eras of the protocol. The older needs sessions, or a
// call could not be cancelled; the newer has none.
type endpoint struct {
	token               string
	ending              context.Context
	sessions, stateless http.Handler
	large               *semaphore.Weighted // the bytes of the large requests in flight
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const firstStateless = "2026-07-28"
	// A stream stays open for as long as its client likes, and would hold up the shutdown.
	isStream := r.Method == http.MethodGet || r.Header.Get("Mcp-Method") == listen
	if isStream {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(e.ending, cancel)()
		r = r.WithContext(ctx)
	}
	switch {
	case e.token == "" && !webserver.ToLoopback(r): // with a token, a proxy may pass on its own Host
		http.Error(w, "with no token set, requests must be addressed to 127.0.0.1 or localhost", http.StatusForbidden)
	case webserver.FromPage(r):
		http.Error(w, "requests from web pages are not accepted", http.StatusForbidden)
	case r.URL.Path != Path && r.URL.Path != Path+"/":
		http.Error(w, "MCP is served at "+Path, http.StatusNotFound)
	case e.token != "" && !webserver.HasToken(r, e.token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "send the server's token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
	case r.Header.Get("Mcp-Protocol-Version") >= firstStateless:
		e.serveInTurn(e.stateless, w, r)
	default:
		e.serveInTurn(e.sessions, w, r)
	}
}

// smallRequest is the most bytes of one that never waits, as a cancellation must not.
const smallRequest = 256 << 10

// serveInTurn has a large request wait, unread, for those before it. Each takes many
// times its size in memory on its way through the SDK and the stages.
func (e *endpoint) serveInTurn(next http.Handler, w http.ResponseWriter, r *http.Request) {
	size := r.ContentLength
	if size < 0 { // it comes in chunks
		start, _ := io.ReadAll(io.LimitReader(r.Body, smallRequest+1)) // the next read reports an error
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body))
		size = int64(len(start))
		if size > smallRequest {
			size = maxMessage
		}
	}
	if size <= smallRequest {
		next.ServeHTTP(w, r)
		return
	}
	size = min(size, maxMessage)
	if err := e.large.Acquire(r.Context(), size); err != nil {
		return // the client has left
	}
	defer e.large.Release(size)
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(webserver.ReadTimeout)) // the wait was not its fault
	next.ServeHTTP(w, r)
}
