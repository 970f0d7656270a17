// Package busflags is --from and --to, which put a stage on NATS JetStream.
package busflags

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/serve/natsio"
)

// Flags returns the flags.
func Flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "from", Usage: "work on the records at `nats://HOST/SUBJECT` until stopped, in place of stdin"},
		&cli.StringFlag{Name: "to", Usage: "publish to `nats://HOST/SUBJECT` in place of stdout"},
	}
}

// Given reports whether the command line speaks of NATS, rightly or not.
func Given(s *shell.Session) bool {
	return s.Flags.IsSet("from") || s.Flags.IsSet("to") || slices.ContainsFunc(s.Args, natsio.IsAddress)
}

// Exclude makes it wrong usage to give flag together with any of the others.
func Exclude(s *shell.Session, flag string, others ...string) error {
	if i := slices.IndexFunc(others, s.Flags.IsSet); i >= 0 && s.Flags.IsSet(flag) {
		return shell.Usagef("--%s does not go with --%s; leave out one or the other", others[i], flag)
	}
	return nil
}

// Options reads the flags, and contacts nothing.
func Options(s *shell.Session) (opts natsio.Options, err error) {
	opts = natsio.Options{Program: s.Flags.App.Name, Fail: s.Fail, Warn: s.Warn}
	if slices.ContainsFunc(s.Args, natsio.IsAddress) {
		return opts, shell.Usagef("a NATS address goes after --from or --to")
	}
	if s.Flags.IsSet("from") {
		if len(s.Args) > 0 {
			return opts, shell.Usagef("--from takes the place of files and stdin; leave out one or the other")
		}
		if opts.From, err = natsio.ParseFrom(s.Flags.String("from")); err != nil {
			return opts, shell.Usagef("--from: %w", err)
		}
	}
	if s.Flags.IsSet("to") {
		if s.Flags.String("format") == "text" {
			return opts, shell.Usagef("--to publishes JSON; leave out --format text")
		}
		if opts.To, err = natsio.ParseTo(s.Flags.String("to")); err != nil {
			return opts, shell.Usagef("--to: %w", err)
		}
	}
	return opts, nil
}

// Usage marks an error of natsio.Open as wrong usage if trying again cannot help.
func Usage(err error) error {
	if natsio.IsRefusal(err) {
		return shell.Usage(err)
	}
	return err
}
