// Package mcpserver serves groups of tools over the Model Context Protocol. Each
// group is a package below this one, so that a program links only its own.
//
// Arguments and results stay raw JSON all the way. The SDK's typed tools pass
// them through maps, which would reorder labels and round large integers.
package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// MaxResult bounds the Weight of a result, because the TypeScript SDK hangs up on
// a message of over 10 MiB.
const MaxResult = 9 << 20

// Weight is the size of a result on the wire, where its JSON goes both as it is
// and as a string, and with more escapes.
func Weight(doc []byte) int {
	count := func(characters ...string) (n int) {
		for _, c := range characters {
			n += bytes.Count(doc, []byte(c))
		}
		return n
	}
	const copies = 2
	const escapeSize = len(`\u0000`)
	inString := count(`"`, `\`) // each gains a backslash in the string
	markup := count("<", ">", "&") * (escapeSize - len("<"))
	separators := count("\u2028", "\u2029") * (escapeSize - len("\u2028"))
	return copies*(len(doc)+markup+separators) + inString
}

// A Group is the tools for one job.
type Group struct {
	// Instructions tell an agent how the tools fit together.
	Instructions string
	Tools        []Tool
	Resources    []Resource
}

// A Tool is one function that an agent can call.
type Tool struct {
	Name, Title, Description string
	// Input and Output are JSON Schemas. Output describes success alone.
	Input, Output string
	Hints         Hints
	Call          Func
}

// A Func is given a compact JSON object and returns one. It may be called
// concurrently. Its error should be a *Failure.
type Func func(ctx context.Context, args []byte) ([]byte, error)

// Hints say what a call does, so that a client knows when to ask its user.
type Hints struct{ ReadOnly, Idempotent, Destructive, OpenWorld bool }

// A Resource is a JSON document that does not change.
type Resource struct {
	URI, Name, Description string
	JSON                   []byte
}

// A Server offers groups of tools, over stdio or HTTP.
type Server struct{ sdk *mcp.Server }

// NewServer returns a Server that introduces itself by name and version.
func NewServer(name, version string, groups ...Group) *Server {
	var instructions []string
	offers := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}} // the lists never change
	for _, g := range groups {
		instructions = append(instructions, g.Instructions)
		if len(g.Resources) > 0 {
			offers.Resources = &mcp.ResourceCapabilities{}
		}
	}
	options := &mcp.ServerOptions{Instructions: strings.Join(instructions, "\n\n"), Capabilities: offers}
	s := &Server{sdk: mcp.NewServer(&mcp.Implementation{Name: name, Version: version}, options)}
	for _, g := range groups {
		for _, t := range g.Tools {
			s.sdk.AddTool(t.definition(), t.handle)
		}
		for _, r := range g.Resources {
			resource := &mcp.Resource{URI: r.URI, Name: r.Name, Description: r.Description, MIMEType: jsonType}
			s.sdk.AddResource(resource, r.read)
		}
	}
	return s
}

const jsonType = "application/json"

func (r Resource) read(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	contents := &mcp.ResourceContents{URI: r.URI, MIMEType: jsonType, Text: string(r.JSON)}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}

func (t Tool) definition() *mcp.Tool {
	return &mcp.Tool{
		Name:         t.Name,
		Title:        t.Title,
		Description:  t.Description,
		InputSchema:  inputSchema(t.Input),
		OutputSchema: outputSchema(t.Output),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    t.Hints.ReadOnly,
			IdempotentHint:  t.Hints.Idempotent,
			DestructiveHint: &t.Hints.Destructive,
			OpenWorldHint:   &t.Hints.OpenWorld,
		},
	}
}

// handle makes every outcome a result. An error of the protocol would be hidden
// from the agent, who is the one that can mend it.
func (t Tool) handle(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	doc, err := t.call(ctx, req.Params.Arguments)
	if err != nil {
		doc = failureOf(err).document()
	}
	if Weight(doc) > MaxResult {
		tooLarge := Fail(ResultTooLarge, errors.New("the result is larger than clients accept; give less for it to echo"))
		doc = tooLarge.document()
		err = tooLarge
	}
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: string(doc)}},
		StructuredContent: json.RawMessage(doc),
		IsError:           err != nil,
	}, nil
}

func (t Tool) call(ctx context.Context, raw []byte) (doc []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s hit a bug (%.200v); please report it", t.Name, cause)
		}
	}()
	args, err := readArguments(raw)
	if err != nil {
		return nil, Fail(InvalidArguments, err)
	}
	return t.Call(ctx, args)
}

// readArguments reads them as the commands read a record, with the same limits.
func readArguments(raw []byte) ([]byte, error) {
	if len(raw) == 0 || string(raw) == "null" {
		return []byte("{}"), nil
	}
	if raw[0] != '{' || !json.Valid(raw) {
		return nil, errors.New("the arguments must be a JSON object")
	}
	record, err := jsonl.NewReader(bytes.NewReader(jsonl.Compact(raw)), "arguments", jsonl.Options{}).Next()
	if bad, ok := errors.AsType[*triage.InputError](err); ok {
		err = bad.Err
	}
	return record.Raw, err
}
