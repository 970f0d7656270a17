package grokbot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/child"
	"github.com/judge/judge/lib/internal/plumbing/durable"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/complaint"
)

// A server is a running MCP server.
type server struct {
	session *mcp.ClientSession
	stderr  *child.Tail
}

// A toolError is the server's own refusal of a call. Its text may quote the
// task or a token, so it goes to the log file and not into an error.
type toolError struct {
	text string
	// notRun says that the call was turned down before the tool ran.
	notRun bool
}

func (*toolError) Error() string { return "the MCP server reported an error" }

func (b *Bot) connect(ctx context.Context) error {
	if b.server != nil {
		return nil
	}
	const maxStderr = 16 << 10
	stderr := &child.Tail{Limit: maxStderr}
	cmd := exec.Command(b.opts.Command[0], b.opts.Command[1:]...)
	cmd.Env = child.Environ("GROK_BOT_GATEWAY_TOKEN")
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second
	child.Detach(cmd)
	// The server hides gbot_send from clients whose name starts like a Bot's.
	client := mcp.NewClient(&mcp.Implementation{Name: "judge", Version: "1"}, nil)
	// Naming a version skips the discovery call, which older servers do not know.
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second},
		&mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	switch {
	case err == nil:
		b.server = &server{session: session, stderr: stderr}
		return nil
	case cmd.Process == nil:
		return model.Errorf(model.Denied, "cannot start the Bot's MCP server: %w; check mcp_command", err)
	}
	return model.Errorf(model.Unavailable, "the Bot's MCP server did not start%s", b.log(stderr, err.Error()))
}

func (b *Bot) disconnect() {
	if b.server != nil {
		_ = b.server.session.Close() // how it exits does not matter
		b.server = nil
	}
}

// log saves what the server said, and returns the words that point to it.
func (b *Bot) log(stderr *child.Tail, last string) string {
	path := b.file(b.foldedKey(), ".log")
	if durable.WriteFile(path, fmt.Appendf(stderr.Bytes(), "\n%.2000s\n", last)) != nil {
		return ""
	}
	return " (what it said is in " + path + ")"
}

// call runs a tool and returns its data. A broken connection is dropped, so
// that the next call starts the server again.
func call[Args any](ctx context.Context, b *Bot, tool string, args Args) (gjson.Result, error) {
	if err := b.connect(ctx); err != nil {
		return gjson.Result{}, err
	}
	stderr := b.server.stderr
	res, err := b.server.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	var refusal *toolError
	rpc, _ := errors.AsType[*jsonrpc.Error](err)
	switch {
	case rpc != nil && (rpc.Code == jsonrpc.CodeInvalidParams || rpc.Code == jsonrpc.CodeMethodNotFound):
		refusal = &toolError{text: rpc.Message, notRun: true}
	case err != nil:
		b.disconnect()
		if ctx.Err() != nil {
			return gjson.Result{}, ctx.Err()
		}
		return gjson.Result{}, model.Errorf(model.Unavailable,
			"the Bot's MCP server failed%s", b.log(stderr, err.Error()))
	default:
		data, text := contents(res)
		if !res.IsError && data.IsObject() && !isTruthy(data.Get("error")) {
			return data, nil
		}
		refusal = &toolError{text: text + "\n" + data.Get("error").Raw}
	}
	return gjson.Result{}, model.Errorf(model.Unavailable, "%w%s", refusal, b.log(stderr, refusal.text))
}

// contents returns a result's data, which is structured or else is its text.
func contents(res *mcp.CallToolResult) (data gjson.Result, text string) {
	var blocks []string
	for _, c := range res.Content {
		if t, ok := c.(*mcp.TextContent); ok {
			blocks = append(blocks, t.Text)
		}
	}
	text = strings.Join(blocks, "\n")
	if structured, err := json.Marshal(res.StructuredContent); err == nil && structured[0] == '{' {
		return gjson.ParseBytes(structured), text
	}
	if gjson.Valid(text) {
		data = gjson.Parse(text)
	}
	return data, text
}

func isTruthy(v gjson.Result) bool { return v.Type == gjson.JSON || v.Str != "" || v.Bool() }

// refusalOf returns the server's words, if err is its refusal of a call about r.
func refusalOf(r model.Request, err error) (words complaint.Text) {
	if refusal, ok := errors.AsType[*toolError](err); ok {
		words = complaint.About(r, refusal.text)
	}
	return words
}

func isUnknownBot(words complaint.Text) bool { return words.Says("no bot or group named", "ambiguous") }

// send delivers the task, once. Unless it is either accepted or refused, it may
// have arrived, and only the thread can tell.
func (b *Bot) send(ctx context.Context, id string, r model.Request) (accepted bool, refusal error) {
	res, err := call(ctx, b, "gbot_send", struct {
		Target    string `json:"target"`
		Message   string `json:"message"`
		RequestID string `json:"requestId"`
		ReplyMode string `json:"replyMode"`
	}{Target: b.opts.BotID, Message: taskMessage(id, r), RequestID: id, ReplyMode: "manual"})
	tool, _ := errors.AsType[*toolError](err)
	// These words count even if the server only quotes them, since doubt is the safe side.
	if tool != nil && strings.Contains(strings.ToLower(tool.text), "delivery unknown") {
		return false, nil
	}
	words := refusalOf(r, err)
	notRun := tool != nil && tool.notRun
	if notRun || words.Says("sendprompt failed: 4") || isUnknownBot(words) {
		return false, model.Errorf(model.Rejected, "the task was refused and the Bot has not seen it: %w", err)
	}
	for _, outcome := range [...]string{res.Get("delivery").Str, res.Get("status").Str} {
		if outcome == "rejected" || outcome == "failed" {
			return false, model.Errorf(model.Rejected, "the task was refused and the Bot has not seen it (%s)", outcome)
		}
	}
	return res.Get("delivery").Str == "accepted", nil
}
