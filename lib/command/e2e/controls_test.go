package e2e

import (
	"testing"

	"github.com/judge/judge/lib/internal/dev/terminal"
)

func TestATableCannotSteerTheTerminal(t *testing.T) {
	t.Parallel()
	u := newUser(t, "{}")
	u.append("in.jsonl", `{"text":"Call \u001b[31mme\u202e now"}`+"\n")
	term := terminal.Start(t, u.dir, append(u.env, "LANG=C.UTF-8"), "judge-classify", "--format", "csv", "in.jsonl")
	term.WaitFor("[31mme now")
}
