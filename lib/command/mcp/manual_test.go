package mcp

import (
	"os"
	"path"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestManual(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Path("docs", "reference", "mcp.md"))
	must(t, err)
	a := newUser(t, "").connect("judge-mcp", weekly())
	prompts, err := a.ListPrompts(t.Context(), nil)
	must(t, err)
	if documented := strings.Count(string(page), "\n> "); documented != len(prompts.Prompts) {
		t.Errorf("the manual has %d prompts, and the server %d", documented, len(prompts.Prompts))
	}
	for _, p := range prompts.Prompts {
		const added = "the user's own words"
		got, err := a.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: p.Name, Arguments: map[string]string{p.Arguments[0].Name: added}})
		must(t, err)
		text, rest, _ := strings.Cut(got.Messages[0].Content.(*sdk.TextContent).Text, "\n")
		if !strings.Contains(string(page), "`"+p.Name+"`:\n\n> "+text+"\n") || !strings.HasSuffix(rest, added) {
			t.Errorf("the prompt %s is not the manual's: %s%s", p.Name, text, rest)
		}
	}
	for _, tool := range a.tools {
		if !strings.Contains(string(page), "`"+tool.Name+"`") {
			t.Errorf("the manual lacks %s", tool.Name)
		}
	}
	var offered []string
	for _, rest := range strings.Split(string(page), "```json\n")[1:] {
		settings, _, _ := strings.Cut(rest, "```")
		if !gjson.Valid(settings) {
			t.Errorf("not JSON: %s", settings)
		}
		for _, server := range gjson.Get(settings, "mcpServers").ForEach {
			argv := []string{path.Base(server.Get("command").Str)}
			for _, arg := range server.Get("args").Array() {
				argv = append(argv, arg.Str)
			}
			offered = append(offered, newUser(t, "").connect(argv...).names())
		}
	}
	if len(offered) != 4 || strings.Join(offered[1:], " ") != triageNames+" "+scoreNames+" "+questionNames {
		t.Errorf("the manual's servers offer %q", offered)
	}
}
