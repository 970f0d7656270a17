package grok

import (
	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/serving"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/serve/mcpserver/questiontools"
)

func mcpCommand() shell.Command {
	return shell.Command{
		Name: "mcp", Summary: "offer questions to agents, as MCP tools",
		Help: `The tools are judge_evaluate and judge_status, and the same as jev_evaluate and
jev_status. It starts even when no model is set up, and the tools then say so.

` + serving.Help + `

Example:
  claude mcp add questions -- judge-grok mcp`,
		Flags: append([]cli.Flag{serving.Flag()}, backendFlags()...),
		Run: func(s *shell.Session) error {
			service, err := dailyService(s)
			if err != nil {
				return err
			}
			defer service.Close()
			return serving.Serve(s, "judge-grok", questiontools.New(service))
		},
	}
}
