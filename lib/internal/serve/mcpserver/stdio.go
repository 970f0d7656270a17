package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/lines"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
)

// The calls in flight are bounded in size and in number, and so is the memory.
// More wait in the pipe.
const (
	maxInFlight = 32 << 20           // bytes of their messages
	leastWeight = maxInFlight / 1024 // what even a short one counts for
)

// ServeStdio answers the messages of in on out. When in or ctx ends, it finishes
// the calls that it has read.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	c := &stdio{
		in:       lines.NewReader(textenc.Encoding{}.NewReader(in), lines.Options{Limit: maxMessage}),
		out:      out,
		stop:     ctx.Done(),
		lines:    make(chan line),
		closed:   make(chan struct{}),
		calls:    map[jsonrpc.ID]flight{},
		answered: make(chan struct{}, 1),
	}
	return s.sdk.Run(context.WithoutCancel(ctx), c)
}

// stdio is a Transport and its one Connection. The SDK's own ends the session at
// the first bad or long line, and drops the calls in flight when the input ends;
// libraries_test.go shows both.
type stdio struct {
	in      *lines.Reader
	lines   chan line
	readErr error // set before lines is closed
	stop    <-chan struct{}
	closed  chan struct{}
	closing sync.Once

	// Only Read uses these.
	takesBatches bool
	unread       []line // the rest of a batch

	writing sync.Mutex // also guards each batchReply
	out     io.Writer

	mu       sync.Mutex
	calls    map[jsonrpc.ID]flight
	inFlight atomic.Int64 // the total of their weights
	answered chan struct{}
}

// A flight is a call that has been read and not yet answered.
type flight struct {
	weight int64
	batch  *batchReply
	// cancelled says that its client wants no answer, and would report one as a fault.
	cancelled bool
}

func (c *stdio) Connect(context.Context) (mcp.Connection, error) {
	go c.scan() // apart from Read, since nothing interrupts a read of stdin
	return c, nil
}

func (c *stdio) scan() {
	defer close(c.lines)
	for {
		read, err := c.in.Next()
		if err != nil {
			c.readErr = err
			return
		}
		l := newLine(read)
		if len(l.text) == 0 && !l.cut {
			continue
		}
		select {
		case c.lines <- l:
		case <-c.closed:
			return
		}
	}
}

func (c *stdio) Read(context.Context) (jsonrpc.Message, error) {
	for {
		c.awaitInFlightUnder(maxInFlight)
		l, err := c.next()
		if err != nil {
			c.awaitInFlightUnder(1)
			return nil, err
		}
		msg, err := c.accept(l)
		if msg != nil || err != nil {
			return msg, err
		}
	}
}

// accept returns a line's message, or else refuses it and returns nil.
func (c *stdio) accept(l line) (jsonrpc.Message, error) {
	msg, refusal := l.decode()
	if refusal != nil {
		return nil, c.refuse(l.id(), refusal, l.batch)
	}
	req, isRequest := msg.(*jsonrpc.Request)
	if isRequest && req.Method == "notifications/cancelled" {
		c.cancel(gjson.GetBytes(req.Params, "requestId"))
	}
	if !isRequest || !req.IsCall() {
		return msg, c.answer(nil, l.batch)
	}
	if !c.admit(req, l) {
		return nil, c.refuse(nil, invalid("a call with this id is still running; give each call its own"), l.batch)
	}
	if req.Method == "initialize" {
		c.takesBatches = allowsBatches(req)
	}
	return msg, nil
}

// next returns the next message, each of a batch by itself.
func (c *stdio) next() (line, error) {
	if len(c.unread) == 0 {
		l, err := c.nextLine()
		if err != nil || !c.takesBatches {
			return l, err
		}
		c.unread = l.split()
		if c.unread == nil {
			return l, nil
		}
	}
	l := c.unread[0]
	c.unread = c.unread[1:]
	return l, nil
}

func (c *stdio) nextLine() (line, error) {
	select {
	case l, ok := <-c.lines:
		if ok {
			return l, nil
		}
		if c.readErr != nil && !errors.Is(c.readErr, io.EOF) {
			return line{}, c.readErr
		}
	case <-c.stop:
	case <-c.closed:
	}
	return line{}, io.EOF
}

// admit notes a call as in flight, unless its id already is.
func (c *stdio) admit(req *jsonrpc.Request, l line) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, taken := c.calls[req.ID]; taken {
		return false
	}
	weight := int64(max(len(l.text), leastWeight))
	if req.Method == listen {
		weight = 0
	}
	c.calls[req.ID] = flight{weight: weight, batch: l.batch}
	c.inFlight.Add(weight)
	return true
}

func (c *stdio) cancel(requestID gjson.Result) {
	id, err := jsonrpc.MakeID(requestID.Value())
	c.mu.Lock()
	defer c.mu.Unlock()
	if call, found := c.calls[id]; found && err == nil {
		call.cancelled = true
		c.calls[id] = call
	}
}

// listen is the one call that is not meant to be answered while the client lives.
const listen = "subscriptions/listen"

// awaitInFlightUnder waits until the calls in flight weigh less than limit.
func (c *stdio) awaitInFlightUnder(limit int64) {
	for c.inFlight.Load() >= limit {
		select {
		case <-c.answered:
		case <-c.closed:
			return
		}
	}
}

func (c *stdio) Write(_ context.Context, msg jsonrpc.Message) error {
	var call flight
	if response, ok := msg.(*jsonrpc.Response); ok {
		call = c.settle(response.ID) // first, as the client may use the id again at once
	}
	if call.cancelled {
		return c.answer(nil, call.batch)
	}
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	return c.answer(data, call.batch)
}

func (c *stdio) settle(id jsonrpc.ID) flight {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := c.calls[id]
	c.inFlight.Add(-call.weight)
	delete(c.calls, id)
	select {
	case c.answered <- struct{}{}:
	default:
	}
	return call
}

// refuse leaves out an id that it does not know. JSON-RPC would have null, but MCP allows none.
func (c *stdio) refuse(id json.RawMessage, cause *jsonrpc.Error, batch *batchReply) error {
	data, err := jsonl.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"`
		Error   *jsonrpc.Error  `json:"error"`
	}{Version: "2.0", ID: id, Error: cause})
	if err != nil {
		return err
	}
	return c.answer(data, batch)
}

// answer writes a message, if there is one. That of a batch waits for the others.
func (c *stdio) answer(data []byte, batch *batchReply) error {
	if data == nil && batch == nil {
		return nil
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if batch != nil {
		data = batch.add(data)
	}
	if data == nil {
		return nil
	}
	_, err := c.out.Write(append(data, '\n'))
	return err
}

func (c *stdio) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return nil
}

func (c *stdio) SessionID() string { return "" }
