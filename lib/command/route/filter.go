package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/judge/judge/lib/command/internal/busflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/heartbeat"
	"github.com/judge/judge/lib/internal/serve/natsio"
	"github.com/judge/judge/lib/internal/service"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// maxRecord is the most that judge-classify can write. It copies text found under
// another name, and a byte of another --encoding can take three as UTF-8.
const maxRecord = 7 * jsonl.MaxBytes

// filterSettings are those of the program's main job.
type filterSettings struct {
	service.Settings
	all, dryRun, markSeen bool
	ends                  *natsio.Options // nil unless an end is on NATS
}

func readFilter(s *shell.Session) (set filterSettings, err error) {
	set.all = s.Flags.Bool("all")
	set.dryRun = s.Flags.Bool("dry-run")
	set.markSeen = s.Flags.Bool("mark-seen")
	set.Settings, err = stageflags.Read(s)
	if err != nil {
		return set, err
	}
	set.ends, err = busflags.Read(s)
	return set, cmp.Or(err, s.Flags.Exclude("from", "dry-run"), s.Flags.Exclude("to", "dry-run"))
}

// filter is the program's main job.
func filter(s *shell.Session) error {
	set, err := readFilter(s)
	if err != nil {
		return err
	}
	routing, err := set.OpenRouting()
	if err != nil {
		return shell.Usage(err)
	}
	opts := withOutput(s, routing.Options())
	opts.All = set.all
	opts.DryRun = set.dryRun
	opts.MarkSeen = set.markSeen
	if !set.dryRun { // which keeps all that it has read in memory
		shell.LimitHeap(heapLimit)
	}
	if set.ends != nil {
		return work(s, set, opts, newHeart(set, routing))
	}
	next, err := readJudged(s, set.Preset)
	if err != nil {
		return err
	}
	next = endWithReader(s, next)
	ctx, stop := withGrace(s)
	defer stop()
	return run(ctx, s, opts, next, newHeart(set, routing))
}

// heapLimit is for a large backlog, when Go would let the heap grow to twice what is live.
const heapLimit = 200 << 20

// endWithReader ends the stage if its reader goes while the input is still open. After the
// input's end there is only sending left, which needs no reader.
func endWithReader(s *shell.Session, next nextRecord) nextRecord {
	if !s.ReadsPipe() {
		return next
	}
	stopWatching := s.EndWithReader()
	return func(ctx context.Context) (triage.Record, error) {
		r, err := next(ctx)
		if errors.Is(err, io.EOF) {
			stopWatching()
		}
		return r, err
	}
}

// newHeart returns nil if the run is to call no heartbeat_url.
func newHeart(set filterSettings, routing service.Routing) *heartbeat.Heart {
	if !set.Config.HeartbeatURL.IsSet() || set.dryRun {
		return nil
	}
	return &heartbeat.Heart{
		URL: set.Config.HeartbeatURL, State: set.State, Now: set.Now, Warn: set.OnWarning,
		IsHealthy: func() bool {
			h, err := routing.Health("")
			return err == nil && h.OK
		},
	}
}

type nextRecord func(context.Context) (triage.Record, error)

func run(ctx context.Context, s *shell.Session, opts pipeline.RouteOptions, next nextRecord, heart *heartbeat.Heart) error {
	router, err := pipeline.NewRouter(opts)
	if err != nil {
		return shell.Usage(err)
	}
	defer router.Close()
	endBeating := func(heartbeat.Ending) {}
	if heart != nil {
		endBeating = heart.Start(s.Ctx)
	}
	err = router.Run(ctx, next)
	stats := router.Stats()
	endBeating(heartbeat.Ending{
		Good:      err == nil && s.Failures() == 0 && s.Ctx.Err() == nil,
		EmptyPipe: stats.Records == 0 && s.ReadsPipe(),
	})
	summarize(s, stats)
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
	const hint = "pipe judge-classify's JSON Lines into judge-route"
	layout := record.Layout{Zone: s.Zone}
	opts := jsonl.Options{MaxBytes: maxRecord, TextHint: hint}
	read, err := s.RecordsOrRows(s.Args, opts, table.Options{Fields: layout.Columns()})
	count := 0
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
	const grace = 3 * time.Second
	if len(s.Args) > 0 && s.Args[0] != "-" {
		return context.WithCancel(s.Ctx)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.Ctx))
	context.AfterFunc(s.Ctx, func() { time.AfterFunc(grace, cancel) })
	return ctx, cancel
}

type summary struct {
	pipeline.Stats
	Errors int `json:"errors"`
}

func summarize(s *shell.Session, stats pipeline.Stats) {
	const enoughToTell = 3
	if stats.Edits >= enoughToTell && stats.Edits > stats.Records/2 {
		s.Warn(fmt.Sprintf("warning: %d of %d records changed the text of a known id; "+
			"if two inputs share ids, give each its own judge-classify --source",
			stats.Edits, stats.Records))
	}
	parts := []string{fmt.Sprintf("%d new for you", stats.Notified+stats.Registered)}
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(stats.Registered, "of them for the calendar")
	add(stats.Review, "to review")
	add(stats.Dismissed, "dismissed")
	add(stats.Seen, "marked seen")
	add(stats.Repeats, "already seen")
	shell.Summary(s, strings.Join(parts, ", "), summary{Stats: stats, Errors: s.Failures()})
}
