package classify

import (
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
)

func inputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "text-path", Usage: "find a record's text at this gjson `PATH`"},
		&cli.StringFlag{Name: "id-path", Usage: "find a record's id at this gjson `PATH`"},
		&cli.StringFlag{Name: "from-path", Usage: "find a record's sender at this gjson `PATH`"},
		&cli.StringFlag{Name: "time-path", Usage: "find a record's time at this gjson `PATH`"},
		&cli.StringFlag{Name: "records-path", Usage: "find the array of records at this gjson `PATH` in a document"},
		shell.Switch("lines", "take each line of plain text as a message"),
		&cli.StringFlag{Name: "since", Usage: "skip messages older than `WHEN`, such as 7d or 2027-01-14"},
		shell.Switch("resume", "start after what judge-route has committed"),
		shell.Switch("follow", "resume, and then wait for more"),
		&cli.StringFlag{Name: "ack", Usage: "resume after what was `printed`, for a pipeline with no judge-route (default: routed)"},
	}
}

// openInput returns the messages of the arguments. state is nil under --no-db.
func openInput(s *shell.Session, state *store.Store) (*source.Set, error) {
	opts, err := inputOptions(s, state)
	if err != nil {
		return nil, shell.Usage(err)
	}
	// For a job that nobody watches, a missing file is an outage to record.
	args := s.Args
	if len(args) == 0 || !unattended(s) {
		if args, err = s.Inputs(args); err != nil {
			return nil, err
		}
	}
	set, err := source.Open(args, opts)
	return set, shell.Usage(err)
}

func unattended(s *shell.Session) bool {
	return (s.Flags.Bool("resume") || s.Flags.Bool("follow")) && !shell.IsTerminal(s.Stdio.Err)
}

// cannotStart returns cause. A job that worked and now stops before it reads,
// as when a key is gone, must not look like a quiet inbox either.
func cannotStart(s *shell.Session, state *store.Store, cause error) error {
	if state != nil && unattended(s) {
		_ = source.RecordFailure(state, s.Args, s.Flags.String("source"), s.Now(), cause) // cause is the thing to report
	}
	return cause
}

func inputOptions(s *shell.Session, state *store.Store) (opts source.Options, err error) {
	flag := s.Flags.String
	opts = source.Options{
		Stdin:       s.Stdio.In,
		Layout:      record.Layout{Text: flag("text-path"), ID: flag("id-path"), From: flag("from-path"), Time: flag("time-path"), Zone: s.Zone},
		RecordsPath: flag("records-path"), Lines: s.Flags.Bool("lines"), Source: flag("source"), IMAP: s.Config.IMAP,
		Resume: s.Flags.Bool("resume"), Follow: s.Flags.Bool("follow"), State: state, AckPrinted: flag("ack") == "printed" || s.Flags.IsSet("to"),
		Now: s.Now, Warn: s.Warn, Note: func(string) {},
	}
	if shell.IsTerminal(s.Stdio.Err) {
		opts.Note = s.Warn
	}
	switch ack := flag("ack"); {
	case ack != "" && ack != "printed" && ack != "routed":
		return opts, fmt.Errorf("--ack %q: use printed or routed", ack)
	case ack != "" && !opts.Resume && !opts.Follow:
		return opts, errors.New("--ack says when a position moves, so it needs --resume or --follow")
	case state == nil && (opts.Resume || ack != ""):
		return opts, errors.New("a position is kept in the state file; leave out --no-db")
	case opts.Lines && (opts.RecordsPath != "" || opts.Layout != record.Layout{Zone: s.Zone}):
		return opts, errors.New("--lines reads plain text, which has no paths; leave out one or the other")
	}
	if s.Flags.IsSet("since") {
		opts.Since, err = parseSince(flag("since"), s.Now(), s.Zone)
	}
	return opts, err
}

func parseSince(value string, now time.Time, zone *time.Location) (time.Time, error) {
	if span, err := clock.ParseSpan(value); err == nil {
		return now.Add(-span), nil
	}
	since, err := clock.ParseInstant(value, zone)
	if err != nil {
		return since, fmt.Errorf("--since %q: give a length of time (12h, 7d) or a date (2027-01-14, 2027-01-14T15:30:00+09:00)", value)
	}
	return since, nil
}
