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
		calls:    map[jsonrpc.ID]int64{},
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

	writing sync.Mutex
	out     io.Writer

	mu       sync.Mutex
	calls    map[jsonrpc.ID]int64 // in flight, with their weights
	inFlight atomic.Int64         // the total of those
	answered chan struct{}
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
		msg, refusal := l.decode()
		switch {
		case refusal != nil:
			err = c.refuse(l.id(), refusal)
		case !c.admit(msg, len(l.text)):
			err = c.refuse(nil, invalid("a call with this id is still running; give each call its own"))
		default:
			return msg, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (c *stdio) next() (line, error) {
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
func (c *stdio) admit(msg jsonrpc.Message, size int) bool {
	req, ok := msg.(*jsonrpc.Request)
	if !ok || !req.IsCall() {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, taken := c.calls[req.ID]; taken {
		return false
	}
	weight := int64(max(size, leastWeight))
	if req.Method == listen {
		weight = 0
	}
	c.calls[req.ID] = weight
	c.inFlight.Add(weight)
	return true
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
	if response, ok := msg.(*jsonrpc.Response); ok {
		c.settle(response.ID) // first, as the client may use the id again at once
	}
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	return c.writeLine(data)
}

func (c *stdio) settle(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlight.Add(-c.calls[id])
	delete(c.calls, id)
	select {
	case c.answered <- struct{}{}:
	default:
	}
}

func (c *stdio) refuse(id json.RawMessage, cause *jsonrpc.Error) error {
	data, err := jsonl.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   *jsonrpc.Error  `json:"error"`
	}{Version: "2.0", ID: id, Error: cause})
	if err != nil {
		return err
	}
	return c.writeLine(data)
}

func (c *stdio) writeLine(data []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(data, '\n'))
	return err
}

func (c *stdio) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return nil
}

func (c *stdio) SessionID() string { return "" }
