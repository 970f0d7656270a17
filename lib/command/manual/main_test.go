// Package manual tests what the README and docs promise, with all five programs.
package manual

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/judge/judge/lib/command/classify"
	"github.com/judge/judge/lib/command/grok"
	"github.com/judge/judge/lib/command/mcp"
	"github.com/judge/judge/lib/command/route"
	"github.com/judge/judge/lib/command/score"
	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"claude":         claude,
		"fake-claude":    modeltest.Claude,
		"judge-classify": func() { os.Exit(classify.Main()) },
		"judge-route":    func() { os.Exit(route.Main()) },
		"judge-score":    func() { os.Exit(score.Main()) },
		"judge-grok":     func() { os.Exit(grok.Main()) },
		"judge-mcp":      func() { os.Exit(mcp.Main()) },
	})
}

// A reader is a new user in a directory that has the checkout's testdata.
type reader struct {
	dir string
	env []string
}

func newReader(t *testing.T) reader {
	testenv.Need(t, "sh")
	r := reader{t.TempDir(), testenv.Env(t)}
	if err := os.Symlink(testenv.Path("testdata"), r.dir+"/testdata"); err != nil {
		t.Skip(err)
	}
	return r
}

// run returns what a terminal would show, and how the command ended.
func (r reader) run(script string) (string, error) {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (r reader) write(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join(r.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
