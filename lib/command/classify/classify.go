// Package classify is the program judge-classify.
package classify

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/busflags"
	"github.com/judge/judge/lib/command/internal/judgeflags"
	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/shell"
)

// Main runs judge-classify as this process, and returns its exit code.
func Main() int { return Program().Main() }

// Program is judge-classify, for running inside another process.
func Program() shell.Program {
	return shell.Program{
		Command: shell.Command{
			Name:    "judge-classify",
			Summary: "add a verdict to each message: does it need me to act?",
			Args:    "[INPUT…]",
			Help: `Reads messages and writes each with a "verdict". An input is JSON (lines or an
array; only "text" is required), CSV or TSV, an mbox, an .eml file, a Maildir or
an imaps:// address; with none, it reads stdin. The JSON of common monitoring, chat
and ticket tools is known by its keys. The embedded classifier needs no key and no
network.

Examples:
  echo '{"text":"Can you send me the slides?"}' | judge-classify
  judge-classify inbox.jsonl | judge-route
  judge-classify tickets.csv --format csv > judged.csv
  judge-classify --resume ~/Maildir | judge-route
  journalctl -o json --since today | judge-classify | judge-route
  judge-classify --backend claude-cli --only-unsure inbox.jsonl | judge-route
  judge-classify --from nats://localhost/judge.inbox \
    --to nats://localhost/judge.judged`,
			Flags: slices.Concat([]cli.Flag{
				&cli.StringFlag{
					Name:  "source",
					Usage: "give the source `NAME` to messages that have none (default: default)",
				},
				noDBFlag(),
			}, inputFlags(), busflags.Flags(), judgeflags.Flags(), []cli.Flag{modelflags.Estimate()}),
			ReadsText:   true,
			ReadsTables: true,
			Run:         filter,
		},
		Elsewhere: map[string]string{"init": "judge-route", "pending": "judge-route", "resolve": "judge-route", "doctor": "judge-route"},
		Commands: []shell.Command{
			evalCommand(), correctCommand(), correctionsCommand(), trainCommand(), encoderCommand(), layoutsCommand(),
			loginCommand(),
		},
		GCPercent: 300,
	}
}

func noDBFlag() cli.Flag {
	return shell.Switch("no-db", "use no state file: no corrections, no stored model verdicts")
}
