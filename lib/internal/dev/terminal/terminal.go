// Package terminal lets a test sit at a real terminal: it runs a command in tmux,
// types, and reads the screen.
package terminal

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// The size of the screen.
const (
	Columns = 80
	Rows    = 24
)

// A Terminal is a screen and a keyboard. Its tmux server is its own, and ends with the test.
type Terminal struct {
	t    testing.TB
	tmux string
	dir  string
}

// The command's exit code is kept in a file and the shell stays, so that the last screen can be read.
// The shell outlives Ctrl-C; a trap that does something is not inherited by the command.
const supervisor = `exit_file=$1; shift; trap : INT; "$@"; echo $? >"$exit_file"; exec sleep 3600`

// Start runs a command in the directory dir. env is its whole environment, as from
// testenv.Env; TERM and a UTF-8 locale are added.
func Start(t testing.TB, dir string, env []string, command ...string) *Terminal {
	t.Helper()
	term := &Terminal{t: t, tmux: testenv.Need(t, "tmux")}
	var err error
	term.dir, err = os.MkdirTemp("", "tmux") // not t.TempDir: a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = term.command("kill-server").Run() // it may not have started
		os.RemoveAll(term.dir)
	})

	// The words go through a script, since tmux gives a meaning of its own to some arguments.
	words := slices.Concat(
		[]string{"env", "-i", "TERM=screen", "LANG=C.UTF-8"}, env,
		[]string{"/bin/sh", "-c", supervisor, "sh", term.exitFile()}, command)
	script := "cd " + quote(dir) + " && exec"
	for _, word := range words {
		script += " " + quote(word)
	}
	path := filepath.Join(term.dir, "start")
	if err := os.WriteFile(path, []byte(script+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	term.run("new-session", "-d", "-x", strconv.Itoa(Columns), "-y", strconv.Itoa(Rows), "/bin/sh", path)
	return term
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (term *Terminal) exitFile() string { return filepath.Join(term.dir, "exit") }

func (term *Terminal) command(args ...string) *exec.Cmd {
	private := []string{"-u", "-f", os.DevNull, "-S", filepath.Join(term.dir, "socket")}
	cmd := exec.Command(term.tmux, append(private, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + term.dir, "LANG=C.UTF-8", "SHELL=/bin/sh"}
	return cmd
}

func (term *Terminal) run(args ...string) string {
	term.t.Helper()
	out, err := term.command(args...).CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

// Type types text, and no Enter.
func (term *Terminal) Type(text string) {
	term.t.Helper()
	if text == "" {
		return
	}
	args := []string{"send-keys", "-H"} // as bytes, so that none is taken for a key's name
	for _, b := range []byte(text) {
		args = append(args, fmt.Sprintf("%02x", b))
	}
	term.run(args...)
}

// Press presses keys by their names in tmux, such as Enter, Down, BSpace, C-c or M-d.
func (term *Terminal) Press(keys ...string) {
	term.t.Helper()
	term.run(append([]string{"send-keys"}, keys...)...)
}

// Screen returns what is shown now, without colours, a row to a line.
func (term *Terminal) Screen() string {
	term.t.Helper()
	return strings.TrimRight(term.run("capture-pane", "-p"), "\n")
}

// Transcript returns all that was shown, with what has scrolled away. A line that the
// terminal had to break is whole again, so it is wider than Columns.
func (term *Terminal) Transcript() string {
	term.t.Helper()
	return strings.TrimRight(term.run("capture-pane", "-p", "-J", "-S", "-"), " \n")
}

// PaintedTranscript is Transcript with the escape sequences of its colours.
func (term *Terminal) PaintedTranscript() string {
	term.t.Helper()
	return strings.TrimRight(term.run("capture-pane", "-p", "-e", "-S", "-"), " \n")
}

// WaitFor returns the screen once it shows text.
func (term *Terminal) WaitFor(text string) string {
	term.t.Helper()
	return term.WaitUntil(strconv.Quote(text), func(screen string) bool { return strings.Contains(screen, text) })
}

// WaitUntil returns the first screen that is ready. The test fails if the command ends without one.
func (term *Terminal) WaitUntil(what string, ready func(screen string) bool) string {
	term.t.Helper()
	const (
		hang  = 2 * time.Minute
		drawn = time.Second // for tmux to read what the command wrote last
		pause = 20 * time.Millisecond
	)
	deadline := time.Now().Add(hang)
	ended := false
	for {
		late := time.Now().After(deadline)
		screen := term.Screen()
		if ready(screen) {
			return screen
		}
		if late {
			term.t.Fatalf("gave up waiting for %s; the terminal showed:\n%s", what, term.Transcript())
		}
		if !ended && term.exitCode() != "" {
			ended = true
			deadline = time.Now().Add(drawn)
		}
		time.Sleep(pause)
	}
}

func (term *Terminal) exitCode() string {
	text, _ := os.ReadFile(term.exitFile()) // it is not there while the command runs
	return strings.TrimSpace(string(text))
}

// Wait returns the command's exit code once it has ended.
func (term *Terminal) Wait() int {
	term.t.Helper()
	term.WaitUntil("the command to end", func(string) bool { return term.exitCode() != "" })
	code, err := strconv.Atoi(term.exitCode())
	if err != nil {
		term.t.Fatal(err)
	}
	return code
}
