package route

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/judge/judge/lib/command/internal/busflags"
	"github.com/judge/judge/lib/command/internal/routing"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/inbox"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// maxRecord is the most that judge-classify can write. It copies text found under
// another name, and bytes of a legacy encoding can take three as UTF-8.
const maxRecord = 7 * jsonl.MaxBytes

// filter is the program's main job.
func filter(s *shell.Session, in inbox.Inbox) error {
	setup, err := routing.Open(s, in)
	if err != nil {
		return err
	}
	opts := withOutput(s, setup.Options())
	opts.All, opts.DryRun, opts.MarkSeen = s.Flags.Bool("all"), s.Flags.Bool("dry-run"), s.Flags.Bool("mark-seen")
	if busflags.Given(s) {
		return work(s, in, opts)
	}
	next, err := readJudged(s, in.Preset)
	if err != nil {
		return err
	}
	ctx, stop := withGrace(s)
	defer stop()
	return run(ctx, s, opts, next)
}

type nextRecord func(context.Context) (triage.Record, error)

func run(ctx context.Context, s *shell.Session, opts pipeline.RouteOptions, next nextRecord) error {
	router, err := pipeline.NewRouter(opts)
	if err != nil {
		return shell.Usage(err)
	}
	defer router.Close()
	err = router.Run(ctx, next)
	summarize(s, router.Stats())
	return err
}

// withOutput makes the stage print to stdout.
func withOutput(s *shell.Session, opts pipeline.RouteOptions) pipeline.RouteOptions {
	out := view.New(s, opts.Preset)
	opts.Output = func(records []triage.Record) error {
		for i := range records {
			if err := out.Routed(&records[i]); err != nil {
				return err
			}
		}
		return s.Out.Flush()
	}
	return opts
}

func readJudged(s *shell.Session, preset triage.Preset) (nextRecord, error) {
	read, err := s.Records(s.Args, jsonl.Options{MaxBytes: maxRecord, TextHint: "pipe judge-classify's JSON Lines into judge-route"})
	layout, count := record.Layout{Zone: s.Zone}, 0
	return func(ctx context.Context) (triage.Record, error) {
		in, err := read(ctx)
		if err != nil {
			return triage.Record{}, err
		}
		if in.Err != nil {
			return triage.Record{}, in.Err
		}
		count++
		s.Progress(count)
		r, err := layout.Judged(in.Raw, preset)
		if err != nil {
			return r, in.Bad(err)
		}
		return r, nil
	}, err
}

// withGrace returns a context that ends a little after a signal when the input
// is a pipe. Ctrl-C reaches a whole pipeline at once, and what the stage before
// finishes must still be committed.
func withGrace(s *shell.Session) (context.Context, context.CancelFunc) {
	if len(s.Args) > 0 && s.Args[0] != "-" {
		return context.WithCancel(s.Ctx)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.Ctx))
	context.AfterFunc(s.Ctx, func() { time.AfterFunc(3*time.Second, cancel) })
	return ctx, cancel
}

type summary struct {
	pipeline.Stats
	Errors int `json:"errors"`
}

func summarize(s *shell.Session, stats pipeline.Stats) {
	if stats.Edits >= 3 && stats.Edits > stats.Records/2 {
		s.Warn(fmt.Sprintf("warning: %d of %d records changed the text of a known id; if two inputs share ids, give each its own judge-classify --source",
			stats.Edits, stats.Records))
	}
	parts := []string{fmt.Sprintf("%d new for you", stats.Notified+stats.Registered)}
	for _, part := range []struct {
		n    int
		what string
	}{
		{stats.Registered, "of them for the calendar"}, {stats.Review, "to review"}, {stats.Dismissed, "dismissed"},
		{stats.Seen, "marked seen"}, {stats.Repeats, "already seen"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.what))
		}
	}
	shell.Summary(s, strings.Join(parts, ", "), summary{stats, s.Failures()})
}
