package mcp

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/serving"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
)

const initialize = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func call(id int, tool, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, args)
}

// exchange pipes lines through a server, which must answer them before it ends,
// and write nothing else. It returns the answers as an array.
func (u *user) exchange(program string, lines ...string) (answers gjson.Result, stderr string) {
	u.t.Helper()
	stdout, stderr, code := u.try(initialize+"\n"+strings.Join(lines, "\n"), program)
	if code != 0 {
		u.t.Errorf("exit %d: %s", code, stderr)
	}
	for line := range strings.Lines(stdout) {
		if !gjson.Valid(line) || gjson.Get(line, "jsonrpc").Str != "2.0" {
			u.t.Errorf("stdout holds %.200q", line)
		}
	}
	return gjson.Parse("[" + strings.ReplaceAll(stdout, "\n", ",") + "]"), stderr
}

// unrulyMain serves tools that behave as a careless library might.
func unrulyMain() int {
	tool := func(name string, do func()) mcpserver.Tool {
		return mcpserver.Tool{Name: name, Input: mcpserver.NoArguments, Output: mcpserver.NoArguments, Call: func(context.Context, *mcpserver.Call) ([]byte, error) {
			do()
			return []byte("{}"), nil
		}}
	}
	return shell.Program{Command: shell.Command{Name: "unruly-mcp", Run: func(s *shell.Session) error {
		_, err := serving.Transport{}.Serve(s, "unruly", mcpserver.Group{Tools: []mcpserver.Tool{
			tool("print", func() { fmt.Println("Loading budget...") }), tool("panic", func() { panic("oops") }),
		}})
		return err
	}}}.Main()
}

func TestPrintsAndPanicsDoNotReachTheProtocol(t *testing.T) {
	t.Parallel()
	answers, stderr := newUser(t, "").exchange("unruly-mcp", call(1, "panic", `{}`), call(2, "print", `{}`))
	expect(t, answers, "[#,#(id==1).result.structuredContent.code,#(id==2).result.structuredContent]", `[3,"internal_error",{}]`)
	if stderr != "Loading budget...\n" {
		t.Errorf("stderr: %q", stderr)
	}
}

func TestWhatANotifierPrintsDoesNotReachTheProtocol(t *testing.T) {
	t.Parallel()
	u := newUser(t, `{"channels":{"notifier":["stdout","exec"],"exec":{"command":["judge-score","--help"]}}}`)
	answers, _ := u.exchange("judge-mcp", call(1, "judge_ingest", request))
	expect(t, answers, "[#,#(id==1).result.structuredContent.route.deliveries.#.status]", `[2,["sent"]]`)
}

func TestBadLinesAreRefusedOneByOne(t *testing.T) {
	t.Parallel()
	answers, _ := newUser(t, "").exchange("judge-mcp",
		"hello there", "", "\x00\xff", `[]`, `7`, `{"jsonrpc":"2.0","id":{},"method":"ping"}`,
		call(1, "judge_ingest", request)[:90],
		`{"id":2,"method":"ping"}`,
		`{"jsonrpc":"2.0","id":3,"method":"no/such"}`,
		`{"jsonrpc":"2.0","id":4,"method":"tools/call","params":"judge_get"}`,
		call(5, "judge_get", strings.Repeat(`{"a":`, 2000)+"1"+strings.Repeat("}", 2000)),
		`{"jsonrpc":"2.0","id":99,"result":{}}`, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":{}}}`,
		call(6, "judge_ingest", "{\"text\":\"Can you meet at the caf\xe9?\"}")+"\r",
		call(7, "judge_ingest", request), // with no newline
	)
	expect(t, answers, "#(id==~null)#.error.code", "[-32700,-32700,-32600,-32600,-32600]")
	expect(t, answers, "[#(id==1).error.code,#(id==2).error.code,#(id==3).error.code,#(id==4).error.code,#(id==5).error.code]", "[-32700,-32600,-32601,-32602,-32600]")
	expect(t, answers, "#(id==6).error.code", "-32700") // not UTF-8
	expect(t, answers, "#(id==7).result.structuredContent.route.status", `"notified"`)
}

func TestTheLimitOnAMessage(t *testing.T) {
	bulky(t)
	answers, _ := newUser(t, "").exchange("judge-mcp",
		call(1, "judge_ingest", attached(jsonl.MaxBytes)), call(2, "judge_ingest", attached(jsonl.MaxBytes+100)),
		call(3, "judge_ingest", attached(17<<20)), call(4, "get_message_rubric", `{}`))
	expect(t, answers, "#(id==1).result.structuredContent.[truncated,route.status]", `[true,"notified"]`)
	expect(t, answers, "#(id==2).result.structuredContent.code", `"invalid_arguments"`)
	expect(t, answers, "#(id==3).error.message", `"the message is over the limit of 16 MiB; shorten or split it"`)
	expect(t, answers, "#(id==4).result.structuredContent.rubric_version", `"0.1"`)
}

func TestMoreCallsThanMayRunAtOnce(t *testing.T) {
	t.Parallel()
	calls := make([]string, 1500)
	for i := range calls {
		calls[i] = call(i, "judge_pending", `{}`)
	}
	answers, _ := newUser(t, "").exchange("judge-mcp", calls...)
	expect(t, answers, "#.result.structuredContent.total|#", "1500")
}

// A slowHook holds a delivery until it is released.
type slowHook struct {
	config           string
	reached, release chan struct{}
}

func newSlowHook(t *testing.T) slowHook {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	h := slowHook{reached: make(chan struct{}, 10), release: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		h.reached <- struct{}{}
		select {
		case <-h.release:
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	h.config = `{` + (&hook{url: server.URL}).config() + `}`
	return h
}

func TestASignalFinishesTheCallsInFlight(t *testing.T) {
	t.Parallel()
	hook := newSlowHook(t)
	u := newUser(t, hook.config)
	server := u.command("judge-mcp")
	in, err := server.StdinPipe()
	must(t, err)
	out, err := server.StdoutPipe()
	must(t, err)
	u.start(server)
	answers := bufio.NewScanner(out)
	next := func() gjson.Result {
		answers.Scan()
		return gjson.Parse(answers.Text())
	}
	fmt.Fprintln(in, initialize+"\n"+call(1, "judge_ingest", request))
	expect(t, next(), "id", `"hello"`)
	<-hook.reached
	fmt.Fprintln(in, call(1, "judge_pending", `{}`))
	expect(t, next(), "[id,error.code]", "[-32600]") // that id is taken

	must(t, server.Process.Signal(os.Interrupt))
	close(hook.release)
	expect(t, next(), "result.structuredContent.route.status", `"notified"`)
	must(t, server.Wait())
}

func TestAClientThatLeavesEndsTheServerQuietly(t *testing.T) {
	t.Parallel()
	unread, closed, err := os.Pipe()
	must(t, err)
	must(t, unread.Close())
	defer closed.Close()
	var stderr strings.Builder
	server := newUser(t, "").command("judge-mcp")
	server.Stdin, server.Stdout, server.Stderr = strings.NewReader(initialize+"\n"+call(1, "judge_pending", `{}`)), closed, &stderr
	if err := server.Run(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v: %s", err, &stderr)
	}
}
