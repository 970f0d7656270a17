package terminal_test

import (
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/dev/terminal"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestTypesAndReadsTheScreen(t *testing.T) {
	t.Parallel()
	script := `stty size; read -r name; echo "hello, $name"; printf '%0100d\n' 7; exit 3`
	term := terminal.Start(t, t.TempDir(), testenv.Env(t), "sh", "-c", script)
	term.WaitFor("24 80")
	term.Type("지민 Enter;")
	term.Press("Enter")
	term.WaitFor("hello, 지민 Enter;")
	if code := term.Wait(); code != 3 {
		t.Errorf("exit code %d, want 3", code)
	}
	long := strings.Repeat("0", 99) + "7"
	screen := term.WaitFor("07")
	if strings.Contains(screen, long) || !strings.Contains(term.Transcript(), long) {
		t.Errorf("a long line is broken on the screen, and whole in the transcript; got\n%s", term.Transcript())
	}
}
