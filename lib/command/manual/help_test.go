package manual

import (
	"regexp"
	"strings"
	"testing"

	"github.com/judge/judge/lib/command/internal/shell"
)

func TestEveryHelpFitsATerminal(t *testing.T) {
	const columns = 80
	r := newReader(t)
	help := func(command string) string {
		out, err := r.run(command + " --help")
		if err != nil || !strings.HasPrefix(out, command+" - ") {
			t.Fatalf("%s --help: %v\n%s", command, err, out)
		}
		for line := range strings.SplitSeq(out, "\n") {
			if shell.Columns(line) > columns {
				t.Errorf("%s --help has a line of %d columns:\n%s", command, shell.Columns(line), line)
			}
		}
		return out
	}
	for _, program := range []string{"judge-classify", "judge-route", "judge-score", "judge-grok", "judge-mcp"} {
		_, list, _ := strings.Cut(help(program), "\nCommands:\n")
		list, _, _ = strings.Cut(list, "\n\n")
		commands := regexp.MustCompile(`(?m)^  [a-z]+`).FindAllString(list, -1)
		if len(commands) == 0 {
			t.Errorf("%s --help lists no command", program)
		}
		for _, command := range commands {
			help(program + " " + strings.TrimSpace(command))
		}
	}
}
