package mcpserver

import (
	"context"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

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
	err := webserver.Serve(ctx, l, &endpoint{
		token:     token,
		ending:    ctx,
		sessions:  s.handler(token, false),
		stateless: s.handler(token, true),
	})
	for session := range s.sdk.Sessions() {
		_ = session.Close() // it waits for any call whose client has left
	}
	return err
}

func (s *Server) handler(token string, stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.sdk }, &mcp.StreamableHTTPOptions{
		Stateless:                    stateless,
		PropagateRequestCancellation: true,
		SessionTimeout:               sessionTimeout,
		MaxRequestBodyBytes:          maxMessage,
		DisableLocalhostProtection:   token != "", // a proxy may then pass on its own Host
	})
}

// An endpoint serves both eras of the protocol. The older needs sessions, or a
// call could not be cancelled; the newer has none.
type endpoint struct {
	token               string
	ending              context.Context
	sessions, stateless http.Handler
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
	case webserver.FromPage(r):
		http.Error(w, "requests from web pages are not accepted", http.StatusForbidden)
	case r.URL.Path != Path && r.URL.Path != Path+"/":
		http.Error(w, "MCP is served at "+Path, http.StatusNotFound)
	case e.token != "" && !hasToken(r, e.token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "send the server's token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
	case r.Header.Get("Mcp-Protocol-Version") >= firstStateless:
		e.stateless.ServeHTTP(w, r)
	default:
		e.sessions.ServeHTTP(w, r)
	}
}

func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return webserver.SameSecret(given, token) && strings.EqualFold(scheme, "Bearer")
}
