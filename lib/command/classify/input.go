package classify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
)

// layoutFlags say where a record's fields are.
func layoutFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "layout", Usage: "read all JSON by the layout `NAME`, or by none with plain"},
		&cli.StringFlag{Name: "text-path", Usage: "find a record's text at this gjson `PATH`, or in this column"},
		&cli.StringFlag{Name: "id-path", Usage: "find a record's id at this gjson `PATH`, or in this column"},
		&cli.StringFlag{Name: "from-path", Usage: "find a record's sender at this gjson `PATH`, or in this column"},
		&cli.StringFlag{Name: "time-path", Usage: "find a record's time at this gjson `PATH`, or in this column"},
		&cli.StringFlag{Name: "records-path", Usage: "find the array of records at this gjson `PATH` in a document"},
	}
}

// readLayout returns the options of an input that is read once, from its start.
func readLayout(s *shell.Session) (source.Options, error) {
	opts := source.Options{
		Stdin: s.Stdio.In,
		Layout: record.Layout{
			Text: s.Flags.String("text-path"),
			ID:   s.Flags.String("id-path"),
			From: s.Flags.String("from-path"),
			Time: s.Flags.String("time-path"),
			Zone: s.Zone,
		},
		RecordsPath: s.Flags.String("records-path"),
		IMAP:        s.Config.IMAP,
		KeepHeaders: s.Config.KeepHeaders,
		Encoding:    s.Encoding,
		Tables:      s.Tables,
		Skipped:     new(atomic.Int64),
		Now:         s.Now,
		Warn:        s.Warn,
		Note:        func(string) {},
	}
	if shell.IsTerminal(s.Stdio.Err) {
		opts.Note = s.Warn
	}
	all, err := config.LayoutSet(s.Config)
	if err != nil {
		return opts, shell.Usage(err)
	}
	opts.Layout.Tools, err = all.Force(s.Flags.String("layout"))
	if err != nil {
		return opts, shell.Usagef("--layout: %v", err)
	}
	return opts, nil
}

// inputFlags are layoutFlags, and those that say how much of an input is read.
func inputFlags() []cli.Flag {
	return append(layoutFlags(),
		shell.Switch("lines", "take each line of plain text as a message"),
		&cli.StringFlag{Name: "since", Usage: "skip messages older than `WHEN`, such as 7d or 2027-01-14"},
		shell.Switch("resume", "start after what judge-route has committed; with no INPUT, read config inputs"),
		shell.Switch("follow", "resume, and then wait for more"),
		&cli.StringFlag{Name: "poll", Usage: "under --follow, look at files only every `SPAN`, such as 30s, and not as they change"},
		&cli.StringFlag{
			Name:  "ack",
			Usage: "say `WHEN` a message counts as read: once routed (default), or once printed, for a pipeline with no judge-route",
		},
	)
}

// readInput reads inputFlags and --source. state is nil under --no-db. Beside an
// error it returns all that cannotStart needs.
func readInput(s *shell.Session, state *store.Store) (source.Options, error) {
	ack := s.Flags.String("ack")
	opts, err := readLayout(s)
	opts.Source = s.Flags.String("source")
	opts.Lines = s.Flags.Bool("lines")
	opts.Resume = s.Flags.Bool("resume")
	opts.Follow = s.Flags.Bool("follow")
	opts.AckPrinted = ack == "printed"
	opts.State = state

	hasPaths := opts.RecordsPath != "" || opts.Layout.HasPaths() || s.Flags.IsSet("layout")
	switch {
	case err != nil:
		return opts, err
	case looksLikePath(opts.Source):
		return opts, errors.New("--source takes a name for the messages, such as mail, not a path; " +
			"give the input as an argument: judge-classify FILE")
	case ack != "" && ack != "printed" && ack != "routed":
		return opts, fmt.Errorf("--ack %q: use printed or routed", ack)
	case ack != "" && !resumes(opts):
		return opts, errors.New("--ack says when a position moves, so it needs --resume or --follow")
	case s.Flags.IsSet("poll") && !opts.Follow:
		return opts, errors.New("--poll says how often to look for more, so it needs --follow")
	case state == nil && (opts.Resume || ack != ""):
		return opts, errors.New("a position is kept in the state file; leave out --no-db")
	case opts.Lines && opts.Tables.Forced:
		return opts, errors.New("--lines reads plain text, and --table rows; leave out one or the other")
	case opts.Lines && hasPaths:
		return opts, errors.New("--lines reads plain text, which has no paths; leave out one or the other")
	}
	opts.Poll, err = s.Flags.Span("poll")
	if err != nil {
		return opts, err
	}
	if s.Flags.IsSet("since") {
		opts.Since, err = s.Past("since")
		opts.SinceSpan, _ = s.Flags.Span("since") // 0 for a date
	}
	return opts, err
}

// looksLikePath catches a --source that was mistaken for the input.
func looksLikePath(name string) bool {
	extension := filepath.Ext(name)
	if extension == ".jsonl" || extension == ".json" || table.IsNamed(name) || strings.Contains(name, "://") {
		return true
	}
	_, err := os.Stat(name)
	return err == nil && (extension != "" || strings.ContainsAny(name, `/\`))
}

// readsConfigured reports whether the config's inputs stand in for arguments.
func readsConfigured(s *shell.Session, opts source.Options) bool {
	return len(s.Args) == 0 && resumes(opts) && len(s.Config.Inputs) > 0
}

// openInput returns the messages of the arguments, or else of the config's inputs.
func openInput(s *shell.Session, opts source.Options) (*source.Set, error) {
	inputs := source.Args(s.Args)
	var err error
	switch {
	case readsConfigured(s, opts):
		inputs, err = source.Configured(s.Config)
		err = shell.Usage(err)
	case len(s.Args) > 0 && unattended(s, opts):
		// For a job that nobody watches, a missing file is an outage to record.
	default:
		var args []string
		args, err = s.Inputs(s.Args)
		inputs = source.Args(args)
	}
	if err != nil {
		return nil, err
	}
	set, err := source.Open(inputs, opts)
	return set, shell.Usage(err)
}

func resumes(opts source.Options) bool { return opts.Resume || opts.Follow }

func unattended(s *shell.Session, opts source.Options) bool {
	return resumes(opts) && !shell.IsTerminal(s.Stdio.Err)
}

// cannotStart returns cause. A job that worked and now stops before it reads,
// as when a key is gone, must not look like a quiet inbox either.
func cannotStart(s *shell.Session, opts source.Options, cause error) error {
	if opts.State != nil && unattended(s, opts) {
		inputs := source.Args(s.Args)
		if readsConfigured(s, opts) {
			inputs, _ = source.Configured(s.Config) // any error is the cause
		}
		_ = source.RecordFailure(opts.State, inputs, opts.Source, s.Now(), cause) // cause is the thing to report
	}
	return cause
}
