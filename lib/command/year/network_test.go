//go:build unix

package year

import (
	"context"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/judge/judge/lib/internal/delivery/transport"
)

// Nothing can listen on port 0, so a request that missed this network would reach nobody.
const (
	webhookAddress  = "127.0.0.1:0"
	ntfyAddress     = "127.0.0.2:0"
	calendarAddress = "127.0.0.3:0"
)

// latency is how long a request is on its way, and then its answer. So the model hears of
// a mishap, which takes no time, before it sees any push that follows from it.
const latency = 150 * time.Millisecond

// An outage is a way for a server to fail. The zero outage is none.
type outage struct {
	name        string
	unreachable bool
	// status, if set, is given in place of the answer. With hangs there is none at all.
	status     int
	retryAfter string
	hangs      bool
	// acts says that the server does what it is asked all the same.
	acts bool
}

var outages = []outage{
	{name: "is unreachable", unreachable: true},
	{name: "answers 503", status: http.StatusServiceUnavailable},
	{name: "answers 429", status: http.StatusTooManyRequests, retryAfter: "120"},
	{name: "answers 401", status: http.StatusUnauthorized},
	{name: "answers 502", status: http.StatusBadGateway},
	{name: "acts, but answers 504", status: http.StatusGatewayTimeout, acts: true},
	{name: "hangs", hangs: true},
	{name: "acts, but hangs", hangs: true, acts: true},
}

// A service is what a server does. answered says whether the client will hear of it.
type service interface {
	serve(w http.ResponseWriter, r *http.Request, answered bool)
}

// A server is a service with its outages.
type server struct {
	name    string
	service service
	outage  atomic.Pointer[outage]
	// fuse is set off by each request that would change something, while it is in flight.
	fuse fuse
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(latency)
	outage := s.outage.Load()
	works := outage.name == ""
	answer := httptest.NewRecorder()
	if works || outage.acts {
		s.service.serve(answer, r, works)
	}
	if r.Method != http.MethodGet {
		s.fuse.step()
	}
	time.Sleep(latency)
	switch {
	case works:
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes()) // the client may have been killed
	case outage.hangs:
		time.Sleep(time.Minute)
		panic(http.ErrAbortHandler)
	default:
		w.Header().Set("Retry-After", outage.retryAfter)
		w.WriteHeader(outage.status)
	}
}

// A network carries real HTTP over pipes in memory, which virtual time can wait for.
type network struct {
	servers  map[string]*server // by address
	ntfy     *ntfy
	calendar *calendar

	http        http.Server
	connections listener
}

func newNetwork(m *model) *network {
	n := &network{ntfy: newNtfy(m, m.clock), calendar: newCalendar(), connections: make(listener)}
	n.servers = map[string]*server{
		webhookAddress:  {name: "webhook", service: webhook{model: m}},
		ntfyAddress:     {name: "ntfy", service: n.ntfy},
		calendarAddress: {name: "calendar", service: n.calendar},
	}
	for _, s := range n.servers {
		s.outage.Store(new(outage))
	}
	n.http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { n.servers[r.Host].ServeHTTP(w, r) })
	go func() { _ = n.http.Serve(n.connections) }() // it ends with an error, at close
	return n
}

// dialer connects a process to the servers until it is killed.
func (n *network) dialer(killed *atomic.Bool) transport.Dialer {
	return func(_ context.Context, _, address string) (net.Conn, error) {
		if killed.Load() || n.servers[address].outage.Load().unreachable {
			return nil, syscall.ECONNREFUSED
		}
		near, far := net.Pipe()
		n.connections <- far
		return mortalConn{Conn: near, killed: killed}, nil
	}
}

func (n *network) close() {
	_ = n.http.Close()      // a listener closes without error
	time.Sleep(time.Minute) // for the servers that hang
}

// A mortalConn sends nothing once its process is killed.
type mortalConn struct {
	net.Conn
	killed *atomic.Bool
}

func (c mortalConn) Write(p []byte) (int, error) {
	if c.killed.Load() {
		return 0, syscall.ECONNRESET
	}
	return c.Conn.Write(p)
}

type listener chan net.Conn

func (l listener) Accept() (net.Conn, error) {
	conn, open := <-l
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l listener) Close() error {
	close(l)
	return nil
}

func (l listener) Addr() net.Addr { return &net.TCPAddr{} }
