// Command judge-mcp offers triage, scoring and typed questions as MCP tools.
package main

import (
	"os"

	"github.com/judge/judge/lib/command/mcp"
)

func main() { os.Exit(mcp.Main()) }
