package route

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/store"
)

func exportCommand() shell.Command {
	return shell.Command{
		Name:    "export",
		Summary: "write every item as JSON Lines",
		Help:    "Example:\n  judge-route export > items.jsonl",
		Flags:   stageflags.ItemFlags(),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			return items.Inbox().Export(items.Source, s.Line)
		}),
	}
}

func importCommand() shell.Command {
	return shell.Command{
		Name:    "import",
		Summary: "take in an export: statuses are kept, and nothing is sent",
		Args:    "[FILE…]",
		Help: "Items that are already there are left as they are.\n\n" +
			"Example:\n  judge-route import items.jsonl --db new.db",
		Flags:     stageflags.ItemFlags(),
		ReadsText: true,
		Run:       stageflags.WithItems(importItems),
	}
}

type imported struct {
	Imported int `json:"imported"`
	Known    int `json:"already_there"`
}

func importItems(s *shell.Session, items stageflags.Items) error {
	in := items.Inbox()
	rows := table.Options{Fields: record.Layout{}.Columns()}
	read, err := s.RecordsOrRows(s.Args, jsonl.Options{MaxBytes: maxRecord + jsonl.MaxBytes}, rows)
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
				continue
			}
			im, err := in.ParseImport(rec.Raw)
			if err != nil {
				s.Fail(rec.Bad(err))
				continue
			}
			if items.Source == "" || im.Source() == items.Source {
				return im, nil
			}
		}
	}
	// A batch is one transaction.
	const batchRecords = 10_000
	const batchBytes = 32 << 20
	reader := stream.Reader[*inbox.Import]{Next: next, Size: (*inbox.Import).Size}
	queue := stream.ReadAhead(s.Ctx, reader, batchRecords, batchBytes)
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
		total.Imported += added
		total.Known += len(batch) - added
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
		Help: "Pipelines may run meanwhile. To restore, put the copy in the file's place.\n\n" +
			"Example:\n  judge-route backup judge-backup.db",
		Run: func(s *shell.Session) error {
			if len(s.Args) != 1 || s.Args[0] == "-" {
				return shell.Usagef("name one file to write: judge-route backup FILE")
			}
			path, err := s.StatePath()
			if err != nil {
				return err
			}
			size, err := store.New(path).Backup(s.Args[0])
			if err != nil {
				return fmt.Errorf("backup to %s: %w", s.Args[0], err)
			}
			shell.Summary(s, fmt.Sprintf("wrote %d KiB to %s", size>>10, s.Args[0]), backedUp{Bytes: size})
			return nil
		},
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
