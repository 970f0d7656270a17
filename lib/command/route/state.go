package route

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/store"
)

// withFile makes the Run function of a command that takes the state file and one other.
func withFile(usage string, run func(s *shell.Session, state *store.Store, file string) error) func(*shell.Session) error {
	return func(s *shell.Session) error {
		if len(s.Args) != 1 || s.Args[0] == "-" {
			return shell.Usagef("%s", usage)
		}
		path, err := s.StatePath()
		if err != nil {
			return err
		}
		return run(s, store.New(path), s.Args[0])
	}
}

type written struct {
	Bytes int64 `json:"bytes"`
}

func backupCommand() shell.Command {
	return shell.Command{
		Name:    "backup",
		Summary: "write a checked copy of the state file",
		Args:    "FILE",
		Help: `Pipelines may run meanwhile. FILE is replaced only if it is an earlier backup of the
same state, and only by a copy in which every page is sound.

Example:
  judge-route backup judge-backup.db`,
		Run: withFile("name one file to write: judge-route backup FILE", backup),
	}
}

func backup(s *shell.Session, state *store.Store, file string) error {
	size, err := state.Backup(file)
	if err != nil {
		return fmt.Errorf("backup to %s: %w", file, err)
	}
	shell.Summary(s, fmt.Sprintf("wrote %d KiB to %s", size>>10, file), written{Bytes: size})
	return nil
}

func restoreCommand() shell.Command {
	return shell.Command{
		Name:    "restore",
		Summary: "put a backup in the state file's place",
		Args:    "FILE",
		Help: `Pipelines and servers may run meanwhile. Resumed inputs are read again from where the
backup had got to, so what was notified since it was made is notified again. The file
that is replaced is kept, with .replaced after its name, until the next prune.

Example:
  judge-route restore judge-backup.db`,
		Run: withFile("name one file to read: judge-route restore FILE", restore),
	}
}

func restore(s *shell.Session, state *store.Store, file string) error {
	if err := state.Restore(file); err != nil {
		return fmt.Errorf("restore from %s: %w", file, err)
	}
	shell.Summary(s, fmt.Sprintf("%s is now a copy of %s", state.Path(), file), written{Bytes: state.Size()})
	return nil
}

func salvageCommand() shell.Command {
	return shell.Command{
		Name:    "salvage",
		Summary: "copy what can be read of a damaged file into a new one",
		Args:    "FILE",
		Help: `The state file is only read. Whatever could not be copied is named on stderr, and the
exit code is then 1. FILE is sound either way, and restore puts it in the file's place.

Example:
  judge-route salvage rescued.db; judge-route restore rescued.db`,
		Run: withFile("name one new file to write: judge-route salvage FILE", salvage),
	}
}

func salvage(s *shell.Session, state *store.Store, file string) error {
	salvaged, err := inbox.Inbox{State: state, Now: s.Now}.Salvage(file)
	if err != nil {
		return fmt.Errorf("salvage to %s: %w", file, err)
	}
	const mostNamed = 5
	for _, damage := range salvaged.Damage[:min(len(salvaged.Damage), mostNamed)] {
		s.Warn("damage: " + damage)
	}
	if len(salvaged.Damage) > mostNamed {
		s.Warn(fmt.Sprintf("damage: %d more pages", len(salvaged.Damage)-mostNamed))
	}
	for _, loss := range salvaged.Losses {
		s.Fail(errors.New(loss))
	}
	done := fmt.Sprintf("wrote %d items to %s", salvaged.Items, file)
	if len(salvaged.Damage) > 0 {
		s.Warn(fmt.Sprintf("%s; to use it, run judge-route restore %s", done, file))
		done = "the state file itself was not changed"
	}
	shell.Summary(s, done, salvaged)
	return nil
}

func pruneCommand() shell.Command {
	return shell.Command{
		Name:    "prune",
		Summary: "drop the text of old finished items, and shrink the file",
		Help: `Identity, revision and status are kept, so a pruned message is still a repeat.
Cached model answers of the same age expire.

Example:
  judge-route prune --older-than 90d`,
		Flags: stageflags.ItemFlags(&cli.StringFlag{
			Name: "older-than", Value: "90d",
			Usage: "prune items routed more than `SPAN` ago",
		}),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			age, err := s.Flags.Span("older-than")
			if err != nil {
				return err
			}
			p, err := items.Inbox().Prune(items.Source, s.Now().Add(-age))
			if err != nil {
				return err
			}
			line := fmt.Sprintf("pruned %d items; the file went from %d to %d KiB",
				p.Items, p.BytesBefore>>10, p.BytesAfter>>10)
			shell.Summary(s, line, p)
			return nil
		}),
	}
}
