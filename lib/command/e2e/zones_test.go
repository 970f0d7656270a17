package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// A small container has no zone database. A test cannot hide the machine's, so
// this one sees that each program brings its own.
func TestProgramsCarryTheirZones(t *testing.T) {
	list := exec.Command(testenv.Need(t, "go"), "list", "-f", "{{.ImportPath}} {{.Deps}}", "./cmd/...")
	list.Dir = testenv.Path()
	out, err := list.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		if program, deps, _ := strings.Cut(line, " "); !strings.Contains(deps, "time/tzdata") {
			t.Errorf("%s has no zone database", program)
		}
	}
}
