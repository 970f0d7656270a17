package score

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/sending/contact"
)

const outcomeHelp = `An outcome belongs to the recipient's last send before it, or the last with its id.
Each event counts once for a send. Without --recipient, outcomes are read as JSON
Lines or CSV, with those flags' names as keys. There, a record with no id that
followed no send is skipped, so a whole event log may be given.

Examples:
  judge-score outcome --recipient ana@example.com --id tip-41 --event adopted
  judge-score outcome events.csv
  judge-score outcome --event unsubscribed unsubscribed.csv`

func outcomeCommand() shell.Command {
	return shell.Command{
		Name: "outcome", Summary: "record what followed a send", Args: "[FILE…]", Help: outcomeHelp,
		ReadsText: true, ReadsTables: true, Run: recordOutcomes,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "recipient", Usage: "`WHO` it was, as in a packet's delivery.recipient"},
			&cli.StringFlag{Name: "id", Usage: "the `ID` of the send (default: their last)"},
			&cli.StringFlag{Name: "event", Usage: "the `NAME` of what followed; in a file, for records that have none"},
			&cli.StringFlag{Name: "at", Usage: "the `TIME` when it happened (default: now)"},
		},
	}
}

// An outcomeRecorder is one run of the outcome command.
type outcomeRecorder struct {
	*shell.Session
	ledger contact.Ledger
	event  string
	counts recordCounts
}

func recordOutcomes(s *shell.Session) error {
	ledger, err := openLedger(s)
	if err != nil {
		return err
	}
	r := &outcomeRecorder{Session: s, ledger: ledger, event: s.Flags.String("event")}
	s.Expect("id", "event", "at", "sent_at", "duplicate", "skipped")
	if slices.ContainsFunc([]string{"recipient", "id", "at"}, s.Flags.IsSet) {
		err = r.fromFlags()
	} else {
		const example = `{"recipient": "ana@example.com", "event": "adopted"}`
		err = readRecords(s, contact.OutcomeFields(), example, r.fromRecords)
	}
	if err != nil {
		return err
	}
	r.counts.summarize(s)
	if r.counts.Skipped > 0 && r.counts.Recorded+r.counts.Duplicates == 0 {
		s.Warn("none of these followed a send in the ledger; check --db, the times, and how recipients are named")
	}
	return nil
}

func (r *outcomeRecorder) fromFlags() error {
	if len(r.Args) > 0 {
		return shell.Usagef("give one outcome in flags, or a file of outcomes, but not both")
	}
	report := contact.OutcomeReport{
		Recipient: r.Flags.String("recipient"),
		ID:        r.Flags.String("id"),
		Event:     r.event,
		At:        r.Flags.String("at"),
	}
	outcome, err := report.Outcome(r.Now(), r.Zone)
	if err != nil {
		return shell.Usagef("--%w", err)
	}
	if err := r.ledger.RecordOutcomes(&outcome); err != nil {
		return err
	}
	if err := outcome.Unmatched(); err != nil {
		return err
	}
	return r.print(&outcome)
}

// fromRecords gives the inputs one lease, and then writes a line for each good one.
func (r *outcomeRecorder) fromRecords(inputs []shell.Input) error {
	var outcomes []*contact.Outcome
	var sources []shell.Input
	for _, in := range inputs {
		outcome, err := r.parse(in.Raw)
		if err != nil {
			r.Fail(in.Bad(fmt.Errorf("invalid outcome: %w", err)))
			continue
		}
		outcomes = append(outcomes, &outcome)
		sources = append(sources, in)
	}
	if err := r.ledger.RecordOutcomes(outcomes...); err != nil {
		return err
	}
	var writeErr error
	for i, outcome := range outcomes {
		if err := outcome.Unmatched(); err != nil && outcome.ID != "" {
			r.Fail(sources[i].Bad(err))
		} else {
			writeErr = r.print(outcome) // the output keeps its first error
		}
	}
	return writeErr
}

func (r *outcomeRecorder) parse(raw []byte) (contact.Outcome, error) {
	report, err := contact.ReadOutcome(raw, r.event)
	if err != nil {
		return contact.Outcome{}, err
	}
	return report.Outcome(r.Now(), r.Zone)
}

func (r *outcomeRecorder) print(o *contact.Outcome) error {
	if o.Unmatched() != nil {
		return r.counts.printSkip(r.Session, skip{Recipient: o.Recipient, Why: "no_send"})
	}
	verb := r.counts.add(o.Duplicate)
	if !r.Text {
		return shell.Print(r.Session, o)
	}
	return printDated(r.Session, o.At, verb+": "+o.Event+" "+o.Recipient+" "+o.ID)
}
