package route

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/items"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/inbox"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
)

func exportCommand() shell.Command {
	return shell.Command{
		Name:    "export",
		Summary: "write every item as JSON Lines",
		Help:    "Example:\n  judge-route export > items.jsonl",
		Flags:   itemFlags(),
		Run: items.Command(func(s *shell.Session, in inbox.Inbox) error {
			return in.Export(s.Flags.String("source"), s.Line)
		}),
	}
}

func importCommand() shell.Command {
	return shell.Command{
		Name:    "import",
		Summary: "take in an export: statuses are kept, and nothing is sent",
		Args:    "[FILE…]",
		Help:    "Items that are already there are left as they are.\n\nExample:\n  judge-route import items.jsonl --db new.db",
		Flags:   itemFlags(),
		Run:     items.Command(importItems),
	}
}

type imported struct {
	Imported int `json:"imported"`
	Known    int `json:"already_there"`
}

func importItems(s *shell.Session, in inbox.Inbox) error {
	read, err := s.Records(s.Args, jsonl.Options{MaxBytes: maxRecord + jsonl.MaxBytes})
	if err != nil {
		return err
	}
	next := func(ctx context.Context) (*inbox.Import, error) {
		for {
			rec, err := read(ctx)
			if err != nil {
				return nil, err
			}
			if rec.Err != nil {
				s.Fail(rec.Err)
			} else if im, err := in.ParseImport(rec.Raw); err != nil {
				s.Fail(rec.Bad(err))
			} else if source := s.Flags.String("source"); source == "" || im.Source() == source {
				return im, nil
			}
		}
	}
	queue := stream.ReadAhead(s.Ctx, stream.Reader[*inbox.Import]{Next: next, Size: (*inbox.Import).Size}, 10_000, 32<<20)
	defer queue.Close()
	var total imported
	for {
		batch, err := queue.Take(nil)
		if len(batch) == 0 {
			shell.Summary(s, fmt.Sprintf("%d imported, %d already there", total.Imported, total.Known), total)
			return err
		}
		added, err := in.Import(batch)
		if err != nil {
			return err
		}
		total = imported{total.Imported + added, total.Known + len(batch) - added}
		s.Progress(total.Imported + total.Known)
	}
}

type backedUp struct {
	Bytes int64 `json:"bytes"`
}

func backupCommand() shell.Command {
	return shell.Command{
		Name:    "backup",
		Summary: "write a consistent copy of the state file",
		Args:    "FILE",
		Help:    "Pipelines may run meanwhile. To restore, put the copy in the file's place.\n\nExample:\n  judge-route backup judge-backup.db",
		Run: items.Command(func(s *shell.Session, in inbox.Inbox) error {
			if len(s.Args) != 1 || s.Args[0] == "-" {
				return shell.Usagef("name one file to write: judge-route backup FILE")
			}
			size, err := in.State.Backup(s.Args[0])
			if err != nil {
				return fmt.Errorf("backup to %s: %w", s.Args[0], err)
			}
			shell.Summary(s, fmt.Sprintf("wrote %d KiB to %s", size>>10, s.Args[0]), backedUp{size})
			return nil
		}),
	}
}

func pruneCommand() shell.Command {
	return shell.Command{
		Name:    "prune",
		Summary: "drop the text of old finished items, and shrink the file",
		Help: `Identity, revision and status are kept, so a pruned message is still a repeat.
Cached model answers of the same age expire.

Example:
  judge-route prune --older-than 90d`,
		Flags: itemFlags(&cli.StringFlag{Name: "older-than", Value: "90d", Usage: "prune items routed more than `SPAN` ago"}),
		Run: items.Command(func(s *shell.Session, in inbox.Inbox) error {
			age, err := s.Span("older-than")
			if err != nil {
				return err
			}
			p, err := in.Prune(s.Flags.String("source"), s.Now().Add(-age))
			if err != nil {
				return err
			}
			shell.Summary(s, fmt.Sprintf("pruned %d items; the file went from %d to %d KiB", p.Items, p.BytesBefore>>10, p.BytesAfter>>10), p)
			return nil
		}),
	}
}
