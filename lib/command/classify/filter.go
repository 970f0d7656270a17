package classify

import (
	"cmp"
	"errors"

	"github.com/judge/judge/lib/command/internal/busflags"
	"github.com/judge/judge/lib/command/internal/judgeflags"
	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/routing/heartbeat"
	"github.com/judge/judge/lib/internal/serve/natsio"
	"github.com/judge/judge/lib/internal/service/judging"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// filterSettings are those of the program's main job.
type filterSettings struct {
	stage judging.Settings
	input source.Options
	ends  *natsio.Options // nil unless an end is on NATS
	// askAgain says to start with the items that the model failed on before.
	askAgain bool
}

// readStage reads --no-db and --preset.
func readStage(s *shell.Session) (judging.Settings, error) {
	read := stageflags.Read
	if s.Flags.Bool("no-db") {
		read = stageflags.ReadStateless
	}
	settings, err := read(s)
	return judging.Settings{Settings: settings, Live: s.FixedClock}, err
}

// readFilter returns the input's options even beside an error, for cannotStart.
func readFilter(s *shell.Session) (set filterSettings, err error) {
	var stageErr, inputErr error
	set.stage, stageErr = readStage(s)
	set.input, inputErr = readInput(s, set.stage.State)
	set.ends, err = busflags.Read(s)
	if err != nil {
		return set, err
	}
	err = cmp.Or(
		s.Flags.Exclude("from", "resume", "follow", "ack", "since", "lines", "records-path", "estimate"),
		s.Flags.Exclude("to", "ack", "estimate"),
		stageErr,
		judgeflags.Apply(s.Flags, &set.stage.Config),
		shell.Usage(inputErr),
	)
	if err != nil {
		return set, err
	}
	set.stage.Estimate = s.Flags.Bool("estimate")
	if set.stage.Estimate && set.input.Follow {
		return set, shell.Usagef("--estimate needs an input that ends; use --resume in place of --follow")
	}

	set.input.Trial = set.stage.Estimate
	if !set.stage.Estimate {
		set.input.Close = set.stage.Inbox().Close
	}

	fromBus := set.ends != nil && set.ends.From != nil
	s.Endless = fromBus || set.input.Follow
	set.stage.Source = set.input.Source
	set.stage.Live = set.stage.Live || s.Endless
	set.stage.Daily = s.Endless
	set.stage.Drain = fromBus // a worker that is stopped still publishes what it has paid for
	// With --ack printed no judge-route follows, so the items are another pipeline's.
	set.askAgain = resumes(set.input) && !set.input.AckPrinted
	if set.ends != nil && set.ends.To != nil {
		set.input.AckPrinted = true // the stream's acknowledgement moves the position
	}
	return set, nil
}

func (set filterSettings) writesStdout() bool { return set.ends == nil || set.ends.To == nil }

// messages returns what the stage is to judge.
func (set filterSettings) messages(stage judging.Stage, input *source.Set) triage.Source {
	if set.askAgain && set.input.Follow {
		return stage.FallbacksAgain(input)
	}
	if set.askAgain {
		return stage.FallbacksFirst(input)
	}
	return input
}

// filter is the program's main job.
func filter(s *shell.Session) error {
	set, err := readFilter(s)
	if state := set.stage.State; state != nil {
		defer state.Close()
	}
	if set.writesStdout() {
		stopWatching := s.EndWithReader()
		defer stopWatching()
	}
	return reportingRun(s, set, func() error {
		if err != nil {
			return cannotStart(s, set.input, err)
		}
		return judgeInput(s, set)
	})
}

// reportingRun tells the judge-route that reads the output how the run ended, if it needs
// that for its heartbeat.
func reportingRun(s *shell.Session, set filterSettings, run func() error) error {
	isRead := !set.stage.Estimate && !shell.IsTerminal(s.Stdio.Out) && set.writesStdout()
	if !s.Config.HeartbeatURL.IsSet() || set.stage.State == nil || !isRead {
		return run()
	}
	end, err := heartbeat.Begin(set.stage.State, s.Endless)
	if err != nil {
		return err
	}
	err = run()
	endErr := end(err == nil && s.Failures() == 0)
	return cmp.Or(err, endErr)
}

func judgeInput(s *shell.Session, set filterSettings) error {
	makeRoomForEncoder()
	if set.ends != nil {
		return work(s, set)
	}
	stage, err := openStage(set.stage)
	if err != nil {
		return cannotStart(s, set.input, err)
	}
	defer stage.Close()
	input, err := openInput(s, set.input)
	if err != nil {
		return cannotStart(s, set.input, err)
	}
	defer input.Close()

	if set.stage.Estimate {
		return estimate(s, set, stage, input)
	}
	return write(s, set, stage, input)
}

// openStage counts a fault in the settings as wrong usage.
func openStage(settings judging.Settings) (judging.Stage, error) {
	stage, err := judging.Open(settings)
	if store.IsFault(err) {
		return stage, err
	}
	return stage, shell.Usage(err)
}

// write judges the input to stdout, and tells it how far that has got.
func write(s *shell.Session, set filterSettings, stage judging.Stage, input *source.Set) error {
	out := view.New(s, set.stage.Preset)
	counts := tally{s: s, skipped: set.input.Skipped}
	paths := watchPaths(set.input.Layout)
	defer paths.warn(s)
	var r triage.Record // one for all, as each would be copied to the heap
	emit := func(next triage.Record) error {
		r = next
		counts.add(&r.Verdict)
		paths.see(r.Raw)
		if err := out.Judged(&r); err != nil {
			return err
		}
		input.Wrote(r.Cursor)
		return nil
	}
	flush := func() error {
		if err := s.Out.Flush(); err != nil {
			return err
		}
		return input.Flushed()
	}
	err := stage.Run(s.Ctx, set.messages(stage, input), emit, flush)
	if flushErr := flush(); !errors.Is(err, flushErr) {
		err = errors.Join(err, flushErr)
	}
	counts.summarize(stage.Model)
	return err
}

// estimate counts the calls that a run would make. It writes no record, so no
// position moves.
func estimate(s *shell.Session, set filterSettings, stage judging.Stage, input *source.Set) error {
	records := 0
	count := func(triage.Record) error {
		records++
		return nil
	}
	if err := stage.Run(s.Ctx, set.messages(stage, input), count, nil); err != nil {
		return err
	}
	if stage.Model != nil {
		return modelflags.PrintEstimate(s, stage.Model.Estimate(records))
	}
	return modelflags.PrintEstimate(s, modelclient.Estimate{
		Backend: set.stage.Backend().Name, Records: records, Stats: noCalls(), MaxCalls: config.Unlimited,
	})
}

// noCalls is the embedded backend's use of a model. Nil tokens would mean unknown.
func noCalls() modelclient.Stats {
	return modelclient.Stats{InputTokens: new(int64), OutputTokens: new(int64)}
}
