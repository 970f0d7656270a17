// Package cron writes the lines that run judge, and adds them to the user's crontab.
package cron

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Plan is what the jobs need, since cron gives them no PATH, directory or variable of the user's.
type Plan struct {
	// Classify, Route and Config are absolute paths.
	Classify, Route, Config string
	// State is set if the config does not name the state file.
	State string
	// Env has variables as NAME=value.
	Env []string
	// ByMail leaves the output to cron, whose mail is then the notification.
	ByMail bool
	// Digest is the time of day for the digest, in the zone of cron.
	Digest time.Time
}

// A Job is one line of a crontab.
type Job struct {
	Schedule, Command string
	// mark is the part of Command that tells this job from others, wherever the programs are.
	mark string
}

func (j Job) String() string { return j.Schedule + " " + j.Command }

// Jobs returns the pipeline and the daily digest. Runs that overlap take turns by
// themselves, so neither needs a lock.
func (p Plan) Jobs() ([]Job, error) {
	everything := slices.Concat([]string{p.Classify, p.Route, p.Config, p.State}, p.Env)
	if strings.ContainsAny(strings.Join(everything, ""), "\r\n") {
		return nil, errors.New("a crontab cannot hold a path with a line break in it; rename the directory")
	}
	settings := []string{"--config", p.Config}
	if p.State != "" {
		settings = append(settings, "--db", p.State)
	}
	ending := " >/dev/null"
	if p.ByMail {
		ending = " --format text"
	}
	pipeline := p.command(p.Classify, "--resume") + " " + words(settings...) + " | " + p.command(p.Route)
	return []Job{
		{
			Schedule: "*/5 * * * *",
			Command:  pipeline + " " + words(settings...) + ending,
			mark:     " " + words("--resume", "--config", p.Config) + " ",
		},
		{
			Schedule: fmt.Sprintf("%d %d * * *", p.Digest.Minute(), p.Digest.Hour()),
			Command:  p.command(p.Route, "digest") + " " + words(settings...) + ending,
			mark:     " " + words("digest", "--config", p.Config) + " ",
		},
	}, nil
}

func (p Plan) command(args ...string) string {
	if len(p.Env) == 0 {
		return words(args...)
	}
	return "/usr/bin/env " + words(p.Env...) + " " + words(args...)
}

func words(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = Quote(arg)
	}
	return strings.Join(quoted, " ")
}

// Quote spells a word so that it is the same to a shell and in any crontab. Most crons end a
// command at "%" and take the backslash off "\%", some leave both alone, and Debian's also
// halves "\\". So "\%" stands outside the quotes, and no two backslashes meet.
func Quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+=:,@"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.NewReplacer(`'`, `'\''`, `%`, `'\%'`, `\`, `\''`).Replace(word) + "'"
}
