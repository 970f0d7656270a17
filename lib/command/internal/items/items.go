// Package items opens the stored items from flags and config.
package items

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/inbox"
	"github.com/judge/judge/lib/internal/store"
)

// PresetFlag is --preset.
func PresetFlag() cli.Flag {
	return &cli.StringFlag{Name: "preset", Usage: "use the preset `NAME`: schedule-en (default), schedule-ko or a JSON file", TakesFile: true}
}

// SourceFlag is --source, for the commands that look at stored items.
func SourceFlag() cli.Flag {
	return &cli.StringFlag{Name: "source", Usage: "look only at items of the source `NAME`"}
}

// Open returns the session's inbox. It touches no file yet.
func Open(s *shell.Session) (inbox.Inbox, error) {
	preset, err := s.Config.LoadPreset(s.Flags.String("preset"))
	if err != nil {
		return inbox.Inbox{}, shell.Usage(err)
	}
	path, err := s.StatePath()
	return inbox.Inbox{
		State: store.New(path), Preset: preset, Now: s.Now,
		ReviewLapse: time.Duration(s.Config.ReviewLapse), NotifiedLapse: time.Duration(s.Config.NotifiedLapse),
	}, err
}

// Ref names the item that an argument stands for.
func Ref(s *shell.Session, arg string) inbox.Ref {
	return inbox.Ref{Item: arg, Source: s.Flags.String("source")}
}

// Command makes the Run function of a command that works on the inbox.
func Command(run func(*shell.Session, inbox.Inbox) error) func(*shell.Session) error {
	return func(s *shell.Session) error {
		in, err := Open(s)
		if err != nil {
			return err
		}
		return run(s, in)
	}
}
