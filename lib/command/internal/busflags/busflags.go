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
		&cli.StringFlag{
			Name:  "from",
			Usage: "work on the records at `nats://HOST/SUBJECT` until stopped, in place of stdin",
		},
		&cli.StringFlag{Name: "to", Usage: "publish to `nats://HOST/SUBJECT` in place of stdout"},
	}
}

// Read returns the ends that the flags name, or nil if they name none. It contacts
// nothing. With --from, the session is endless.
func Read(s *shell.Session) (*natsio.Options, error) {
	if slices.ContainsFunc(s.Args, natsio.IsAddress) {
		return nil, shell.Usagef("a NATS address goes after --from or --to")
	}
	if !s.Flags.IsSet("from") && !s.Flags.IsSet("to") {
		return nil, nil
	}
	ends := &natsio.Options{Program: s.Program, Fail: s.Fail, Warn: s.Warn}
	var err error
	if s.Flags.IsSet("from") {
		if len(s.Args) > 0 {
			return nil, shell.Usagef("--from takes the place of files and stdin; leave out one or the other")
		}
		ends.From, err = natsio.ParseFrom(s.Flags.String("from"))
		if err != nil {
			return nil, shell.Usagef("--from: %w", err)
		}
		s.Endless = true
	}
	if s.Flags.IsSet("to") {
		if s.Format == "text" || s.Format == "csv" {
			return nil, shell.Usagef("--to publishes JSON; leave out --format %s", s.Format)
		}
		ends.To, err = natsio.ParseTo(s.Flags.String("to"))
		if err != nil {
			return nil, shell.Usagef("--to: %w", err)
		}
	}
	return ends, nil
}

// Usage marks an error of natsio.Open as wrong usage if trying again cannot help.
func Usage(err error) error {
	if natsio.IsRefusal(err) {
		return shell.Usage(err)
	}
	return err
}
