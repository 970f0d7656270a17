package mcp

import (
	"os"
	"path"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestManual(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Path("docs", "mcp.md"))
	must(t, err)
	for _, tool := range newUser(t, "").connect("judge-mcp", weekly()).tools {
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
