package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/child"
	"github.com/judge/judge/lib/triage"
)

const (
	commandTimeout = 30 * time.Second
	// maxID is the most that is kept of a command's output.
	maxID = 256
	// tempFail is EX_TEMPFAIL of sysexits.h.
	tempFail = 75
)

// A Command is a program and its arguments, run without a shell.
type Command struct {
	Args []string
	// Repeatable says that any failure is worth another try. Otherwise only
	// exit status 75 is.
	Repeatable bool
}

// Run gives the command one line on stdin and env as more variables, and
// returns the first line that it prints. Its stderr is dropped, since it may
// quote the input.
func (c Command) Run(ctx context.Context, line []byte, env ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var out prefixWriter
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Stdin = strings.NewReader(string(bytes.TrimSpace(line)) + "\n")
	cmd.Stdout = &out
	cmd.Env = append(child.Environ(), env...)
	cmd.WaitDelay = time.Second // a child left in the background may hold the pipes
	child.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return "", c.unstarted(err)
	}
	err := cmd.Wait()
	state := cmd.ProcessState
	switch {
	case state != nil && state.Success():
		return out.firstLine(), nil
	case ctx.Err() != nil:
		err = fmt.Errorf("%s was stopped before it finished: %w", c.Args[0], ctx.Err())
		return "", &triage.DeliveryError{Err: err, Unknown: true}
	case state == nil || !state.Exited(): // a signal ended it, perhaps after it had acted
		return "", &triage.DeliveryError{Err: fmt.Errorf("%s: %w", c.Args[0], err), Unknown: true}
	default:
		return "", &triage.DeliveryError{
			Err:       fmt.Errorf("%s: %w; run it by hand to see its error output", c.Args[0], err),
			Permanent: !c.Repeatable && state.ExitCode() != tempFail,
		}
	}
}

// Probe checks that the program is there, without running it.
func (c Command) Probe(context.Context) error {
	if _, err := exec.LookPath(c.Args[0]); err != nil {
		return c.unstarted(err)
	}
	return nil
}

func (c Command) unstarted(err error) error {
	missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, exec.ErrDot) ||
		errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission)
	if missing {
		err = fmt.Errorf("cannot run %s; give the full path of an executable file (cron has a short PATH)", c.Args[0])
	}
	return &triage.DeliveryError{Err: err, Permanent: missing}
}

// NewCommand checks the value of a config key.
func NewCommand(key string, args []string) (Command, error) {
	if len(args) == 0 || args[0] == "" {
		const example = `["/usr/local/bin/my-hook", "--quiet"]`
		return Command{}, fmt.Errorf("%s is missing; give the program and its arguments, as in %s", key, example)
	}
	looksLikeShellLine := len(args) == 1 && strings.Contains(args[0], " ")
	if _, err := exec.LookPath(args[0]); err != nil && looksLikeShellLine {
		return Command{}, fmt.Errorf("%s is run without a shell; "+
			`give each argument as a string of its own, or use ["sh", "-c", "…"]`, key)
	}
	return Command{Args: args}, nil
}

// A prefixWriter keeps the first maxID bytes that are written to it.
type prefixWriter []byte

func (w *prefixWriter) Write(p []byte) (int, error) {
	room := maxID - len(*w)
	*w = append(*w, p[:min(len(p), room)]...)
	return len(p), nil
}

func (w prefixWriter) firstLine() string {
	line, _, _ := strings.Cut(strings.TrimSpace(string(w)), "\n")
	return strings.ToValidUTF8(strings.TrimSpace(line), "")
}
