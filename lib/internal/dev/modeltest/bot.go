package modeltest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// BotID is the one Bot that the fake server knows, in any letter case.
const BotID = "test-bot"

// Files in a fake Bot's directory.
const (
	// ReleaseFile, once a test makes it, lets out the replies to [fault=hang].
	ReleaseFile = "release"
	// StartsFile has a line for each start of the server: its $GROK_BOT_GATEWAY_TOKEN.
	StartsFile = "starts"
	// OverlapFile is made if a task comes before the last one's reply was read.
	OverlapFile = "overlap"
)

// A thread is the Bot's chat. It lives in a file, as the real one lives in a
// service that every server process sees.
type thread struct {
	Entries      []entry
	FailingReads int
	Unread       bool
}

type entry struct {
	Kind, Role, Text string
	Held             bool // until ReleaseFile
	Growing          int  // reads that show only half of Text
	Cut              bool // flagged as truncated
}

// Bot is a Grok Bot's MCP server on stdio. Beyond the common faults it has
// noisy, decoys, split, flaky, crowded, oversize, unknown, lost, status-failed
// and crash.
func Bot() {
	b := bot{dir: os.Args[1]}
	token := os.Getenv("GROK_BOT_GATEWAY_TOKEN") + os.Getenv("XAI_API_KEY")
	appendLine(filepath.Join(b.dir, StartsFile), []byte("token="+token))
	server := mcp.NewServer(&mcp.Implementation{Name: "grok-bot", Version: "0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "gbot_send"}, tool(b, b.send))
	mcp.AddTool(server, &mcp.Tool{Name: "gbot_thread"}, tool(b, b.read))
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

type bot struct{ dir string }

// tool runs use on the thread under its lock. The SDK refuses unknown arguments.
func tool[In, Out any](b bot, use func(*thread, In) (Out, error)) mcp.ToolHandlerFor[In, Out] {
	return func(_ context.Context, req *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		var out Out
		if target := gjson.GetBytes(req.Params.Arguments, "target").Str; !strings.EqualFold(target, BotID) {
			//nolint:staticcheck // the real server's words
			return nil, out, fmt.Errorf("No bot or group named %q", target)
		}
		path := filepath.Join(b.dir, "thread.json")
		lock := flock.New(path + ".lock")
		must(lock.Lock())
		defer lock.Close()
		var t thread
		if text, err := os.ReadFile(path); err == nil {
			must(json.Unmarshal(text, &t))
		}
		out, err := use(&t, in)
		text, marshalErr := json.Marshal(t)
		must(marshalErr)
		must(os.WriteFile(path+".new", text, 0o600))
		must(os.Rename(path+".new", path))
		if errors.Is(err, errCrash) {
			os.Exit(3)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "a summary, not JSON"}}}, out, err
	}
}

var errCrash = errors.New("crash")

type sendArgs struct {
	Target    string `json:"target"`
	Message   string `json:"message"`
	ReplyMode string `json:"replyMode,omitempty"`
	RequestID string `json:"requestId,omitempty"`
}

type sendResult struct {
	Delivery string `json:"delivery,omitempty"`
	Status   string `json:"status,omitempty"`
}

func (b bot) send(t *thread, in sendArgs) (sendResult, error) {
	at := strings.LastIndex(in.Message, "<document>")
	c := Call{Instructions: in.Message[:at], Input: in.Message[at:], Args: os.Args}
	fmt.Fprintln(os.Stderr, "debug:", c.Input)
	fault := receive(b.dir, c)
	code := status(fault)
	switch {
	case in.ReplyMode != "manual":
		return sendResult{}, errors.New("sendPrompt failed: 400 no reply route")
	case code >= 400 && code < 500:
		return sendResult{}, fmt.Errorf("sendPrompt failed: %d %s", code, c.Input)
	case fault == "status-failed":
		return sendResult{Status: "failed"}, nil
	case fault == "lost" || fault == "down":
		return sendResult{}, errors.New("sendPrompt failed: 503 (delivery unknown)")
	}
	if t.Unread {
		appendLine(filepath.Join(b.dir, OverlapFile), nil)
	}
	t.Entries = append(t.Entries, entry{Kind: "message", Role: "user", Text: in.Message})
	t.Entries = append(t.Entries, replies(fault, in.Message, c)...)
	t.Unread = true
	switch fault {
	case "flaky":
		t.FailingReads = 3
	case "unknown":
		return sendResult{Delivery: "unknown"}, nil
	case "crash":
		return sendResult{}, errCrash
	}
	return sendResult{Delivery: "accepted"}, nil
}

func replies(fault, message string, c Call) []entry {
	id := regexp.MustCompile(`GJ_[0-9a-f]{32}`).FindString(message)
	schema := gjson.Parse(c.Instructions[strings.LastIndex(c.Instructions, `schema: {`)+len("schema: "):])
	marked := func(id, text string) string { return id + " BEGIN\n" + text + "\n" + id + " END" }
	say := func(text string) entry { return entry{Kind: "send-message", Text: text} }
	text, _ := generate(fault, c.Input, schema)
	whole := marked(id, text)
	wrong := answer("[p=0]", "", schema)
	decoys := []entry{
		say(message),
		{Kind: "message", Role: "user", Text: marked(id, wrong)},
		{Kind: "tool-call", Text: marked(id, wrong)},
		say(marked("GJ_"+strings.Repeat("0", 32), wrong)),
		say("I will answer between " + id + " BEGIN and " + id + " END."),
		{Kind: "send-message", Text: marked(id, wrong), Cut: true},
		say(id + " BEGIN\n" + wrong),
	}
	switch fault {
	case "hang":
		return []entry{{Kind: "send-message", Text: whole, Held: true}}
	case "decoys":
		return decoys
	case "noisy":
		chatty := "Here you are:\n```\n" + whole + "\n```\nDone."
		return append(decoys, entry{Kind: "send-message", Text: chatty, Growing: 3})
	case "split":
		return []entry{say(id + " BEGIN\n" + text), {Kind: "tool-call"}, say(id + " END")}
	case "crowded": // more text before it than one call returns, and many entries after
		before := slices.Repeat([]entry{say(strings.Repeat("x", maxEntry))}, maxCall/maxEntry+1)
		after := slices.Repeat([]entry{{Kind: "tool-call"}}, 50)
		return slices.Concat(before, []entry{say(whole)}, after)
	case "oversize":
		return []entry{say(marked(id, strings.Repeat(" ", maxEntry)+text))}
	}
	return []entry{{Kind: "send-message", Text: whole, Growing: 1}}
}
