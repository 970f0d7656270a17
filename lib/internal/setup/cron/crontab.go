package cron

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/child"
)

// A Table is the text of the user's crontab.
type Table string

// Available reports whether this machine has a crontab program.
func Available() bool {
	_, err := exec.LookPath("crontab")
	return err == nil
}

// Read returns the user's crontab. One that cannot be read is never taken for an
// empty one, since writing that back would delete the user's jobs.
func Read(ctx context.Context) (Table, error) {
	text, complaint, err := crontab(ctx, "", "-l")
	isAbsent := strings.Contains(complaint, "no crontab for") ||
		(strings.Contains(complaint, "can't open") && strings.Contains(complaint, "No such file")) // BusyBox
	if err != nil && !isAbsent {
		return "", fmt.Errorf("crontab -l: %w: %s", err, complaint)
	}
	return Table(text), nil
}

// Write makes t the user's crontab.
func (t Table) Write(ctx context.Context) error {
	_, complaint, err := crontab(ctx, string(t), "-")
	if err != nil {
		return fmt.Errorf("crontab: %w: %s", err, complaint)
	}
	return nil
}

func crontab(ctx context.Context, input, arg string) (output, complaint string, err error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "crontab", arg)
	cmd.Env = append(child.Environ(), "LC_ALL=C") // Read knows its complaints in English
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	return string(stdout), strings.TrimSpace(stderr.String()), err
}

// With returns the table with each job in it once. A job that is there keeps the schedule
// that the user gave it, and one for the same config that has changed is replaced.
func (t Table) With(jobs []Job) Table {
	for _, job := range jobs {
		t = t.with(job)
	}
	return t
}

func (t Table) with(job Job) Table {
	var kept strings.Builder
	for line := range strings.Lines(string(t)) {
		isComment := strings.HasPrefix(strings.TrimSpace(line), "#")
		if !isComment && strings.Contains(line, job.Command) {
			return t
		}
		if isComment || !strings.Contains(line, job.mark) {
			kept.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return Table(kept.String() + job.String() + "\n")
}
