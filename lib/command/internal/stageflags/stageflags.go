// Package stageflags is the flags that both stages of triage have.
package stageflags

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/service"
	"github.com/judge/judge/lib/internal/store"
)

// Preset is --preset.
func Preset() cli.Flag {
	return &cli.StringFlag{
		Name: "preset", TakesFile: true,
		Usage: "use the preset `NAME`: schedule-en (default), schedule-ko or a JSON file",
	}
}

// Read returns the settings of a command that has --preset. Beside an error in the
// preset they still have the state file, where a job can record its failure.
func Read(s *shell.Session) (service.Settings, error) {
	settings, presetErr := readPreset(s)
	path, err := s.StatePath()
	if err == nil {
		settings.State = store.New(path)
	}
	return withSteadyClock(s, settings), cmp.Or(presetErr, err)
}

// ReadStateless is Read for a run that uses no state file.
func ReadStateless(s *shell.Session) (service.Settings, error) {
	settings, err := readPreset(s)
	return withSteadyClock(s, settings), err
}

// withSteadyClock gives that clock to the session too.
func withSteadyClock(s *shell.Session, settings service.Settings) service.Settings {
	settings.Now = settings.SteadyClock()
	s.Now = settings.Now
	return settings
}

func readPreset(s *shell.Session) (service.Settings, error) {
	preset, err := config.LoadPreset(s.Config, s.Flags.String("preset"))
	settings := service.Settings{Config: s.Config, Preset: preset, Zone: s.Zone, Now: s.Now, OnError: s.Fail}
	settings.OnWarning = func(err error) { s.Warn(err.Error()) }
	return settings, shell.Usage(err)
}

// ItemFlags are those of a command that works on stored items, after its own.
func ItemFlags(own ...cli.Flag) []cli.Flag {
	source := &cli.StringFlag{Name: "source", Usage: "look only at items of the source `NAME`"}
	return append(own, source, Preset())
}

// Items are the settings of such a command.
type Items struct {
	service.Settings
	// Source, if set, is the only one to look at.
	Source string
}

// Ref names the item that an argument stands for.
func (i Items) Ref(arg string) inbox.Ref { return inbox.Ref{Item: arg, Source: i.Source} }

// WithItems makes the Run function of a command that has ItemFlags.
func WithItems(run func(*shell.Session, Items) error) func(*shell.Session) error {
	return func(s *shell.Session) error {
		settings, err := Read(s)
		if err != nil {
			return err
		}
		return run(s, Items{Settings: settings, Source: s.Flags.String("source")})
	}
}
