// Package judging sets up the classify stage from flags and config, the same way
// for every program that has it.
package judging

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/items"
	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/llm/llmclassifier"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/pipeline"
)

// Local is the name of the embedded backend.
const Local = "local"

// Flags choose what judges a message.
func Flags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		items.PresetFlag(),
		&cli.StringFlag{Name: "weights", Usage: "use the weights that train wrote to `FILE`", TakesFile: true},
		&cli.Float64Flag{Name: "threshold", Usage: "call a message an action from this chance `P`; lower misses fewer", DefaultText: fmt.Sprint(local.DefaultThreshold)},
		shell.Switch("only-unsure", "ask the model only where the embedded classifier is unsure"),
	}, modelflags.Flags("local, the embedded classifier"))
}

// A Setup is the classify stage's options, and the model behind them.
type Setup struct {
	Options pipeline.ClassifyOptions
	// Model is nil under the embedded backend. Close it after use.
	Model *modelclient.Client
}

// Open reads the flags and config. state is nil when there is to be none. A run
// that never ends by itself is daily: its calls are capped by the day.
func Open(s *shell.Session, state *store.Store, daily bool) (set Setup, err error) {
	preset, err := s.Config.LoadPreset(s.Flags.String("preset"))
	if err != nil {
		return set, shell.Usage(err)
	}
	if set.Options, err = items.ClassifyOptions(s, preset); err != nil {
		return set, shell.Usage(err)
	}
	set.Options.Live = daily || s.Flags.IsSet("now")
	if state != nil {
		set.Options.State = state.Path()
	}
	return set, shell.Usage(set.openModel(s, state, daily))
}

func (set *Setup) openModel(s *shell.Session, state *store.Store, daily bool) error {
	if cmp.Or(s.String("backend", s.Config.Name), Local) == Local {
		if s.Flags.IsSet("only-unsure") || s.Flags.IsSet("model") || s.Flags.IsSet("base-url") {
			return errors.New("--model, --base-url and --only-unsure are for a model; name one with --backend")
		}
		return nil
	}
	opts, err := modelflags.Options(s, s.Config.Backend)
	if err != nil {
		return err
	}
	if opts.Store = state; daily {
		opts.Daily = modelclient.Triage
	}
	opts.Drain = s.Flags.IsSet("from") // a worker that is stopped still publishes what it has paid for
	if set.Model, err = modelclient.Open(opts); err != nil {
		return err
	}
	o := &set.Options
	o.Classifier, o.Jobs = llmclassifier.New(set.Model, state, o.Preset, o.Me, o.Zone), set.Model.Workers()
	return nil
}

// Judge makes the stage. A fault in the options is wrong usage.
func (set Setup) Judge() (*pipeline.Judge, error) {
	judge, err := pipeline.NewJudge(set.Options)
	if store.IsFault(err) {
		return nil, err
	}
	return judge, shell.Usage(err)
}

// Close ends any process that the model keeps.
func (set Setup) Close() error {
	if set.Model == nil {
		return nil
	}
	return set.Model.Close()
}
