package manual

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// claude stands first on PATH, so that no example can reach the real one.
func claude() {
	os.Args = slices.Insert(os.Args, 1, os.Getenv("HOME")) // where the fake keeps its calls
	modeltest.Claude()
}

// cannotRun has the commands that a test must not or cannot run as they are shown.
var cannotRun = regexp.MustCompile(strings.Join([]string{
	`://`,                      // they need a server
	`encoder (install|status)`, // they need the download
	`^(make|go|claude|nats|nats-server|systemctl|loginctl) `, // they are other programs' work
	`judge-route init|fzf`, // they need a terminal, and have tests in one
	`--follow|&( +#.*)?$`,  // they never end
}, "|"))

// commands splits a script into its commands, each on one line.
func commands(script string) []string {
	script = strings.NewReplacer("\\\n", "", "|\n", "|").Replace(script)
	return strings.Split(strings.TrimSpace(script), "\n")
}

// The sh blocks of a page run in order, in one directory and on one state file.
func TestScriptsSucceed(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "bash")
	eachPage(t, func(t *testing.T, _, text string) {
		r := newReader(t)
		r.env = append(r.env, "HOME="+r.dir, "HTTPS_PROXY=http://"+testenv.FreeAddr(t)) // no hosted model can be reached
		r.write(t, "Maildir/new/1", string(read(t, testenv.Path("testdata", "mail", "request.eml"))))
		r.write(t, "Maildir/cur/2", string(read(t, testenv.Path("testdata", "mail", "invitation.eml"))))
		for _, block := range blocks(text, "sh") {
			if strings.HasPrefix(block, "#!") {
				continue // a file to save
			}
			script := strings.Join(slices.DeleteFunc(commands(block), cannotRun.MatchString), "\n")
			r.write(t, ".script", script)
			if out, err := r.run("bash -e -o pipefail .script"); err != nil {
				t.Errorf("%s\n--- prints\n%s%v", script, out, err)
			}
		}
	})
}
