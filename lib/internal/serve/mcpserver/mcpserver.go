// Package mcpserver serves groups of tools over the Model Context Protocol. Each
// group is a package below this one, so that a program links only its own.
//
// Arguments and results stay raw JSON all the way. The SDK's typed tools pass
// them through maps, which would reorder labels and round large integers.
package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

// A Group is the tools for one job.
type Group struct {
	// Instructions tell an agent how the tools fit together.
	Instructions string
	Tools        []Tool
	Resources    []Resource
	Prompts      []Prompt
	// Withheld says, by name, why a tool is not offered under these settings.
	Withheld map[string]string
	// IsHealthy, if set, has a say in /healthz.
	IsHealthy func() bool
}

// A Resource is a JSON document that does not change.
type Resource struct {
	URI, Name, Description string
	JSON                   []byte
}

// A Prompt is a request that a user can pick, in place of typing it.
type Prompt struct {
	Name, Title, Text string
	// Argument names what the user may add to the text, and Help describes that.
	Argument, Help string
}

// Options set up a Server.
type Options struct {
	Name, Version string
	// Room is the most tokens of a result whose caller has not asked for more. The
	// default is DefaultRoom.
	Room int
}

// A Server offers groups of tools, over stdio or HTTP.
type Server struct {
	sdk      *mcp.Server
	groups   []Group
	room     int
	offered  []string
	withheld map[string]string
	counts   counts
}

// NewServer returns a Server that offers the groups.
func NewServer(o Options, groups ...Group) *Server {
	s := &Server{groups: groups, room: min(cmp.Or(o.Room, DefaultRoom), MaxRoom), withheld: map[string]string{}}
	s.counts.Tools = map[string]int{}
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: o.Name, Version: o.Version}, sdkOptions(groups))
	s.sdk.AddReceivingMiddleware(s.explainAbsentTools)
	for _, g := range groups {
		maps.Copy(s.withheld, g.Withheld)
		for _, t := range g.Tools {
			h := &handler{Tool: t, input: ParseSchema(t.Input), server: s}
			s.sdk.AddTool(t.definition(), h.handle)
			s.offered = append(s.offered, t.Name)
		}
		for _, r := range g.Resources {
			resource := &mcp.Resource{URI: r.URI, Name: r.Name, Description: r.Description, MIMEType: jsonType}
			s.sdk.AddResource(resource, r.read)
		}
		for _, p := range g.Prompts {
			arguments := []*mcp.PromptArgument{{Name: p.Argument, Description: p.Help}}
			s.sdk.AddPrompt(&mcp.Prompt{Name: p.Name, Title: p.Title, Description: p.Title, Arguments: arguments}, p.get)
		}
	}
	return s
}

// sdkOptions names the capabilities itself, to say that the lists never change.
func sdkOptions(groups []Group) *mcp.ServerOptions {
	var instructions []string
	offers := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	for _, g := range groups {
		if g.Instructions != "" {
			instructions = append(instructions, g.Instructions)
		}
		if len(g.Resources) > 0 {
			offers.Resources = &mcp.ResourceCapabilities{}
		}
		if len(g.Prompts) > 0 {
			offers.Prompts = &mcp.PromptCapabilities{}
		}
	}
	return &mcp.ServerOptions{Instructions: strings.Join(instructions, "\n\n"), Capabilities: offers}
}

// explainAbsentTools adds a remedy to the SDK's bare "unknown tool".
func (s *Server) explainAbsentTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		call, isCall := req.(*mcp.CallToolRequest)
		if !isCall || call.Params == nil || slices.Contains(s.offered, call.Params.Name) {
			return next(ctx, method, req)
		}
		name := call.Params.Name
		remedy := cmp.Or(s.withheld[name], suggest.Hint(name, s.offered))
		s.counts.add("unknown", true)
		cause := fmt.Sprintf("unknown tool %.60q; %s", name, remedy)
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: cause}
	}
}

const jsonType = "application/json"

func (r Resource) read(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	contents := &mcp.ResourceContents{URI: r.URI, MIMEType: jsonType, Text: string(r.JSON)}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}

func (p Prompt) get(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := p.Text
	added := strings.TrimSpace(req.Params.Arguments[p.Argument])
	if added != "" {
		text += "\n\n" + p.Help + ":\n" + added
	}
	message := &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: text}}
	return &mcp.GetPromptResult{Description: p.Title, Messages: []*mcp.PromptMessage{message}}, nil
}
