package backlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/child"
)

// A Run is one pass of judge-classify into judge-route --mark-seen.
type Run struct {
	Ledger
	Input config.Location
	// Classify and Route are the programs, and Config is a file whose only input is Input.
	Classify, Route, Config string
	// Flags are for both programs.
	Flags []string
	// Since, if set, skips older messages.
	Since time.Time
	// Progress is told how many messages have been judged so far.
	Progress func(done int)
}

// A Result is what a Run did.
type Result struct {
	Messages int
	// Complaints are the last things that the programs said, as of bad records.
	Complaints string
}

// TakeIn marks all that is unread as seen.
func (r Run) TakeIn(ctx context.Context) (Result, error) {
	const mostComplaints = 2000
	// Nobody will see these verdicts, so neither the encoder's time nor a model's fee is spent on them.
	reading := []string{"--resume", "--no-encoder", "--backend", "local"}
	if !r.Since.IsZero() {
		reading = append(reading, "--since", r.Since.Format(time.RFC3339))
	}
	complaints := &child.Tail{Limit: mostComplaints}
	classify := r.command(ctx, complaints, r.Classify, reading...)
	route := r.command(ctx, complaints, r.Route, "--mark-seen")
	judged := &lineCounter{tell: r.Progress}
	err := pipe(classify, route, judged)
	if err == nil {
		err = r.checkRead(r.Input)
	}
	return Result{Messages: judged.lines, Complaints: strings.TrimSpace(string(complaints.Bytes()))}, err
}

func (r Run) command(ctx context.Context, stderr io.Writer, program string, args ...string) *exec.Cmd {
	args = slices.Concat(args, []string{"--config", r.Config, "--db", r.StatePath}, r.Flags)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = child.Environ()
	cmd.Stderr = stderr
	// Ctrl-C then kills them by way of ctx. Had they got it too, they could end early and with success.
	child.Detach(cmd)
	return cmd
}

// pipe runs classify into route, with a copy to watcher.
func pipe(classify, route *exec.Cmd, watcher io.Writer) error {
	toRoute, err := route.StdinPipe()
	if err != nil {
		return err
	}
	if err := route.Start(); err != nil {
		return err
	}
	classify.Stdout = io.MultiWriter(toRoute, watcher)
	classifyErr := classify.Run()
	toRoute.Close()
	if err := route.Wait(); err != nil {
		return fmt.Errorf("judge-route: %w", err)
	}
	const someFailed = 1 // perhaps only a record, which the Ledger can tell
	exit, exited := errors.AsType[*exec.ExitError](classifyErr)
	if classifyErr == nil || (exited && exit.ExitCode() == someFailed) {
		return nil
	}
	return fmt.Errorf("judge-classify: %w", classifyErr)
}

type lineCounter struct {
	lines int
	tell  func(lines int)
}

func (c *lineCounter) Write(p []byte) (int, error) {
	c.lines += bytes.Count(p, []byte("\n"))
	c.tell(c.lines)
	return len(p), nil
}
