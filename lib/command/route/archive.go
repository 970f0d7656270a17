package route

import (
	"context"
	"fmt"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/inbox"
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
