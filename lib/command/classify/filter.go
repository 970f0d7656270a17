package classify

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/judge/judge/lib/command/internal/busflags"
	"github.com/judge/judge/lib/command/internal/judging"
	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// filter is the program's main job.
func filter(s *shell.Session) error {
	if s.Flags.Bool("estimate") && s.Flags.Bool("follow") {
		return shell.Usagef("--estimate needs an input that ends; use --resume in place of --follow")
	}
	state, err := openState(s)
	if err != nil {
		return err
	}
	if state != nil {
		defer state.Close()
	}
	if busflags.Given(s) {
		return work(s, state)
	}
	setup, judge, err := openJudge(s, state, s.Fail)
	if err != nil {
		return cannotStart(s, state, err)
	}
	defer setup.Close()
	input, err := openInput(s, state)
	if err != nil {
		return cannotStart(s, state, err)
	}
	defer input.Close()

	src := fallbacksFirst(s, judge, input)
	if s.Flags.Bool("estimate") {
		return estimate(s, setup, judge, src)
	}
	return write(s, setup, judge, src, input)
}

// openJudge sets up the stage. It starts no model yet, so an error leaves nothing
// to close.
func openJudge(s *shell.Session, state *store.Store, onError func(error)) (setup judging.Setup, judge *pipeline.Judge, err error) {
	if setup, err = judging.Open(s, state, s.Flags.Bool("follow") || s.Flags.IsSet("from")); err != nil {
		return setup, nil, err
	}
	if setup.Options.Source, err = sourceName(s); err != nil {
		return setup, nil, err
	}
	setup.Options.OnError = onError
	judge, err = setup.Judge()
	return setup, judge, err
}

// write judges src to stdout, and tells input how far that has got.
func write(s *shell.Session, setup judging.Setup, judge *pipeline.Judge, src triage.Source, input *source.Set) error {
	out, tally, paths := view.New(s, setup.Options.Preset), tally{s: s}, watchPaths(s)
	defer paths.warn()
	flush := func() error {
		if err := s.Out.Flush(); err != nil {
			return err
		}
		return input.Flushed()
	}
	err := judge.Run(s.Ctx, src, func(r triage.Record) error {
		tally.add(&r.Verdict)
		paths.see(r.Raw)
		if err := out.Judged(&r); err != nil {
			return err
		}
		input.Wrote(r.Cursor)
		return nil
	}, flush)
	if flushErr := flush(); !errors.Is(err, flushErr) {
		err = errors.Join(err, flushErr)
	}
	tally.summarize(setup.Model)
	return err
}

// estimate counts the calls that a run would make. It writes no record, so no
// position moves.
func estimate(s *shell.Session, setup judging.Setup, judge *pipeline.Judge, src triage.Source) error {
	records := 0
	if err := judge.Run(s.Ctx, src, func(triage.Record) error { records++; return nil }, nil); err != nil {
		return err
	}
	if setup.Model == nil {
		free := modelclient.Stats{InputTokens: new(int64), OutputTokens: new(int64)}
		return modelflags.PrintEstimate(s, modelclient.Estimate{Backend: judging.Local, Records: records, Stats: free, MaxCalls: config.Unlimited})
	}
	return modelflags.PrintEstimate(s, setup.Model.Estimate(records))
}

// openState returns nil under --no-db.
func openState(s *shell.Session) (*store.Store, error) {
	if s.Flags.Bool("no-db") {
		return nil, nil
	}
	path, err := s.StatePath()
	return store.New(path), err
}

// sourceName returns --source, which people mistake for the input.
func sourceName(s *shell.Session) (string, error) {
	name := s.Flags.String("source")
	_, err := os.Stat(name)
	if err == nil && (filepath.Ext(name) != "" || strings.ContainsAny(name, `/\`)) ||
		strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".json") || strings.Contains(name, "://") {
		return "", shell.Usagef("--source takes a name for the messages, such as mail, not a path; give the input as an argument: judge-classify FILE")
	}
	return name, nil
}
