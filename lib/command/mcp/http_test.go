package mcp

import (
	"bufio"
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// eachEra runs a test under the last protocol with sessions and the first without.
func eachEra(t *testing.T, test func(t *testing.T, dial func(url string) *agent)) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, func(url string) *agent {
				a := (&agent{t: t}).connect(&sdk.StreamableClientTransport{Endpoint: url, MaxRetries: -1}, version)
				if got := a.InitializeResult().ProtocolVersion; got != version {
					t.Errorf("the server speaks %s", got)
				}
				return a
			})
		})
	}
}

func TestCancellingOverHTTP(t *testing.T) {
	t.Parallel()
	eachEra(t, func(t *testing.T, dial func(string) *agent) {
		model := newModel(t)
		url, _ := newUser(t, `{`+model.config()+`,"model_timeout":"1h"}`).listen()
		dial(url).checkCancelling(model)
	})
}

func TestASignalFinishesTheCallsInFlightOverHTTP(t *testing.T) {
	t.Parallel()
	eachEra(t, func(t *testing.T, dial func(string) *agent) {
		hook := newSlowHook(t)
		u := newUser(t, hook.config)
		url, server := u.listen()
		idle, _ := post(t, url, initialize, nil)
		stream, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		must(t, err)
		stream.Header = http.Header{"Accept": {"text/event-stream"}, "Mcp-Session-Id": {idle}}
		endless, err := http.DefaultClient.Do(stream)
		must(t, err)
		defer endless.Body.Close()

		var call sync.WaitGroup
		a := (&agent{t: t}).connect(&sdk.StreamableClientTransport{Endpoint: url, DisableStandaloneSSE: true}, dial(url).InitializeResult().ProtocolVersion)
		call.Go(func() { expect(t, a.ok("judge_ingest", request), "route.status", `"notified"`) })
		<-hook.reached
		must(t, server.Process.Signal(os.Interrupt))
		testenv.Eventually(t, "the server to stop listening", func() bool {
			conn, err := net.Dial("tcp", stream.Host)
			return err != nil || conn.Close() != nil
		})
		close(hook.release)
		call.Wait()
		must(t, server.Wait())
	})
}

func post(t *testing.T, url, body string, header map[string]string) (session string, status int) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	must(t, err)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for key, value := range header {
		req.Header.Set(key, value)
	}
	req.Host = cmp.Or(header["Host"], req.Host)
	reply, err := http.DefaultClient.Do(req)
	must(t, err)
	defer reply.Body.Close()
	return reply.Header.Get("Mcp-Session-Id"), reply.StatusCode
}

func TestWhoIsLetIn(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	open, _ := u.listen()
	u.env = append(u.env, "JUDGE_MCP_TOKEN=sesame")
	guarded, _ := u.listen()
	for _, c := range []struct {
		url    string
		header map[string]string
		want   int
	}{
		{open, nil, http.StatusOK},
		{open, map[string]string{"Host": "localhost:1", "Origin": "http://localhost:1"}, http.StatusOK},
		{open, map[string]string{"Host": "LOCALHOST:1", "Origin": "http://localhost:1"}, http.StatusOK},
		{guarded, map[string]string{"Authorization": "bearer sesame"}, http.StatusOK},
		{open, map[string]string{"Host": "rebound.example"}, http.StatusForbidden},
		{open, map[string]string{"Host": "rebound.example", "Origin": "http://rebound.example", "Mcp-Protocol-Version": "2026-07-28"}, http.StatusForbidden},
		{open, map[string]string{"Origin": "https://page.example"}, http.StatusForbidden},
		{open, map[string]string{"Origin": "null"}, http.StatusForbidden},
		{open, map[string]string{"Content-Type": "text/plain"}, http.StatusUnsupportedMediaType},
		{strings.TrimSuffix(open, "mcp"), nil, http.StatusNotFound},
		{guarded, nil, http.StatusUnauthorized},
		{guarded, map[string]string{"Authorization": "Bearer sesam"}, http.StatusUnauthorized},
		{guarded, map[string]string{"Authorization": "Bearer sesame"}, http.StatusOK},
		{guarded, map[string]string{"Authorization": "Bearer sesame", "Host": "proxy.example"}, http.StatusOK},
		{guarded, map[string]string{"Authorization": "Bearer sesame", "Origin": "https://page.example"}, http.StatusForbidden},
	} {
		if _, got := post(t, c.url, initialize, c.header); got != c.want {
			t.Errorf("%s with %v: status %d, want %d", c.url, c.header, got, c.want)
		}
	}
}

func TestTokenFromACommand(t *testing.T) {
	t.Parallel()
	url, _ := newUser(t, `{"server": {"mcp_token_command": ["echo", "sesame"]}}`).listen()
	for header, want := range map[string]int{"Bearer other": http.StatusUnauthorized, "Bearer sesame": http.StatusOK} {
		if _, got := post(t, url, initialize, map[string]string{"Authorization": header}); got != want {
			t.Errorf("%s: status %d, want %d", header, got, want)
		}
	}
	_, stderr, code := newUser(t, `{"server": {"mcp_token_command": ["false"]}}`).try("", "judge-mcp", "--http", "127.0.0.1:0")
	if code != 2 || !strings.Contains(stderr, "server.mcp_token: false failed") {
		t.Errorf("with a command that fails: exit %d: %s", code, stderr)
	}
}

func TestAnOpenAddressNeedsAToken(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0") // so that nothing is exposed if the check is broken
	must(t, err)
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	for address, want := range map[string]string{"0.0.0.0:" + port: "set JUDGE_MCP_TOKEN", ":" + port: "set JUDGE_MCP_TOKEN", port: "stop what is using it"} {
		if _, stderr, code := newUser(t, "").try("", "judge-mcp", "--http", address); code == 0 || !strings.Contains(stderr, want) {
			t.Errorf("--http %s: exit %d: %s", address, code, stderr)
		}
	}
}

func TestALargeMessageOverHTTP(t *testing.T) {
	bulky(t)
	url, _ := newUser(t, "").listen()
	a := (&agent{t: t}).connect(&sdk.StreamableClientTransport{Endpoint: url}, "2025-11-25")
	expect(t, a.ok("judge_ingest", attached(5<<20)), "[truncated,route.status]", `[true,"notified"]`) // over the SDK's own limit
}

func TestLargeRequestsTakeTurnsOverHTTP(t *testing.T) {
	bulky(t)
	hook := newSlowHook(t)
	url, _ := newUser(t, hook.config).listen()
	a := (&agent{t: t}).connect(&sdk.StreamableClientTransport{Endpoint: url}, "2025-11-25")
	var first sync.WaitGroup
	first.Go(func() { a.ok("judge_ingest", attached(9<<20)) })
	<-hook.reached

	// The server asks for a body only when it is about to read it.
	conn, err := net.Dial("tcp", strings.TrimSuffix(strings.TrimPrefix(url, "http://"), "/mcp"))
	must(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"+
		"Accept: application/json, text/event-stream\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", 9<<20)
	asked := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(conn).ReadString('\n')
		asked <- line
	}()
	for range 5 {
		expect(t, a.ok("judge_pending", `{}`), "total", "1") // a small call does not wait
	}
	if len(asked) > 0 {
		t.Fatalf("the second request did not wait: %s", <-asked)
	}
	close(hook.release)
	first.Wait()
	if line := <-asked; !strings.Contains(line, "100 Continue") {
		t.Errorf("the second request got %q", line)
	}
}
