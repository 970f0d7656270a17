package score

import (
	"errors"
	"fmt"
	"time"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/stream"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/store"
)

// This file has what the commands that write to the ledger share.

func openLedger(s *shell.Session) (contact.Ledger, error) {
	path, err := s.StatePath()
	if err != nil {
		return contact.Ledger{}, err
	}
	return contact.Ledger{Store: store.New(path), Now: s.Now}, nil
}

// inBatches hands use all the inputs that are waiting, so that they can share a
// lease on the state file. It leaves flushing the output to use.
func inBatches(s *shell.Session, next shell.NextInput, use func([]shell.Input) error) error {
	const mostRecords = 10_000
	const mostBytes = 8 << 20
	reader := stream.Reader[shell.Input]{Next: next, Size: shell.Input.Size}
	queue := stream.ReadAhead(s.Ctx, reader, mostRecords, mostBytes)
	defer queue.Close()
	for {
		inputs, err := queue.Take(nil)
		if len(inputs) == 0 {
			return err
		}
		if err := use(inputs); err != nil {
			return err
		}
	}
}

// readRecords gives record the readable records of JSON or tables, in batches.
//
// The output is only a receipt, so it goes on recording if that cannot be written:
// under "| head" the rest of a file would otherwise be dropped, with exit 0.
func readRecords(s *shell.Session, fields []table.Field, example string, record func([]shell.Input) error) error {
	opts := jsonl.Options{TextHint: "give lines such as " + example + table.Hint}
	next, err := s.RecordsOrRows(s.Args, opts, table.Options{Fields: fields})
	if err != nil {
		return err
	}
	return inBatches(s, next, func(inputs []shell.Input) error {
		var readable []shell.Input
		for _, in := range inputs {
			if in.Err != nil {
				s.Fail(in.Err)
			} else {
				readable = append(readable, in)
			}
		}
		err := record(readable)
		if outErr := s.Out.Flush(); outErr != nil && errors.Is(err, outErr) {
			return nil // the session reports it at the end
		}
		return err
	})
}

// recordCounts are the statistics of sent and of outcome.
type recordCounts struct {
	Recorded   int `json:"recorded"`
	Duplicates int `json:"duplicates"`
	Invalid    int `json:"invalid"`
	Skipped    int `json:"skipped"`
}

// add counts a record, and returns the word for what became of it.
func (c *recordCounts) add(duplicate bool) string {
	if duplicate {
		c.Duplicates++
		return "already known"
	}
	c.Recorded++
	return "recorded"
}

// A skip is a record that was good, and had nothing for the ledger.
type skip struct {
	ID        string `json:"id,omitempty"`
	Recipient string `json:"recipient,omitempty"`
	Why       string `json:"skipped"`
}

func (c *recordCounts) printSkip(s *shell.Session, skipped skip) error {
	c.Skipped++
	if !s.Text {
		return shell.Print(s, skipped)
	}
	return s.Line(fmt.Appendf(nil, "skipped (%s): %s", skipped.Why, shell.Safe(skipped.Recipient+" "+skipped.ID)))
}

func (c *recordCounts) summarize(s *shell.Session) {
	c.Invalid = s.Failures()
	line := fmt.Sprintf("%d recorded, %d already known, %d skipped, %d invalid",
		c.Recorded, c.Duplicates, c.Skipped, c.Invalid)
	if c.Recorded+c.Duplicates+c.Skipped+c.Invalid == 1 {
		line = ""
	}
	shell.Summary(s, line, *c)
}

func printDated(s *shell.Session, at time.Time, text string) error {
	return s.Line([]byte(s.Style.Paint(shell.Dim, at.In(s.Zone).Format(timeLayout)) + "  " + shell.Safe(text)))
}
