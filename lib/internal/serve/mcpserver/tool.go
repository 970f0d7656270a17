package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Tool is one function that an agent can call.
type Tool struct {
	Name, Title, Description string
	// Input and Output are JSON Schemas. Input says all that is accepted, and clients
	// are shown a plainer form of it. Output describes success alone.
	Input, Output string
	Hints         Hints
	Call          Func
	// Batch, if set, lets one call stand for several.
	Batch *Batch
}

// A Func returns a compact JSON object, which the server cuts if it passes the call's
// Room. It may be called concurrently. Its error should be a *Failure.
type Func func(context.Context, *Call) ([]byte, error)

// A Call is one use of a tool.
type Call struct {
	// Args is a compact JSON object.
	Args []byte
	// Room is how many Tokens the result may have. A tool raises it if its caller
	// has asked for more than the usual.
	Room int
	// InBatch says that the result is one row of many, and should be brief.
	InBatch bool
}

// Hints say what a call does, so that a client knows when to ask its user.
type Hints struct{ ReadOnly, Idempotent, Destructive, OpenWorld bool }

func (t Tool) definition() *mcp.Tool {
	return &mcp.Tool{
		Name:         t.Name,
		Title:        t.Title,
		Description:  t.Description,
		InputSchema:  inputSchema(t.Input),
		OutputSchema: outputSchema(t.Output, t.Batch != nil),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    t.Hints.ReadOnly,
			IdempotentHint:  t.Hints.Idempotent,
			DestructiveHint: &t.Hints.Destructive,
			OpenWorldHint:   &t.Hints.OpenWorld,
		},
	}
}

// A handler runs the calls of one tool.
type handler struct {
	Tool
	input  *Schema
	server *Server
}

// handle makes every outcome a result. An error of the protocol would be hidden
// from the agent, who is the one that can mend it.
func (h *handler) handle(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	stopReporting := reportProgress(ctx, req)
	doc, failed := h.answer(ctx, req.Params.Arguments)
	stopReporting()
	h.server.counts.add(h.Name, failed)
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: string(doc)}},
		StructuredContent: json.RawMessage(doc),
		IsError:           failed,
	}, nil
}

func (h *handler) answer(ctx context.Context, raw []byte) (doc []byte, failed bool) {
	call := &Call{Room: h.server.room}
	var err error
	call.Args, err = readArguments(raw, h.input)
	if err != nil {
		return call.fit(nil, Fail(InvalidArguments, err))
	}
	if err := call.takeFull(h.input); err != nil {
		return call.fit(nil, Fail(InvalidArguments, err))
	}
	elements, err := h.Batch.take(call)
	if err != nil {
		return call.fit(nil, Fail(InvalidArguments, err))
	}
	if elements != nil {
		return h.answerBatch(ctx, call, elements)
	}
	return h.run(ctx, h.Call, call)
}

func (h *handler) run(ctx context.Context, do Func, call *Call) (doc []byte, failed bool) {
	defer func() {
		if cause := recover(); cause != nil {
			doc, failed = call.fit(nil, fmt.Errorf("%s hit a bug (%.200v); please report it", h.Name, cause))
		}
	}()
	return call.fit(do(ctx, call))
}

// ErrTooLarge is the failure of a call whose result cannot be cut to its room.
var ErrTooLarge = Fail(ResultTooLarge, errors.New("the result is too long; give less for it to echo"))

// fit returns a tool's result, or the failure in its place, within the call's room.
func (c *Call) fit(doc []byte, err error) (_ []byte, failed bool) {
	if err != nil {
		doc = failureOf(err).document()
	}
	doc, fits := Shorten(doc, min(c.Room, MaxRoom))
	switch {
	case fits:
		return doc, err != nil
	case err != nil:
		return Fail(failureOf(err).Code, errors.New("its details are too long to show")).document(), true
	}
	return ErrTooLarge.document(), true
}
