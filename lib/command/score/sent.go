package score

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/store"
)

const sentHelp = `The ledger keeps who, when, channel and topic, and never the text. Without
--recipient, sends are read as JSON Lines or CSV, with those flags' names as keys,
or as annotated packets. Of a packet the ledger also keeps the score, ratings and
policy; one that did not earn a send is skipped.

Examples:
  judge-score sent --recipient ana@example.com --channel email --id tip-41
  echo '{"recipient":"ana@example.com","at":"2026-05-04T09:00:00Z"}' |
    judge-score sent
  judge-score --annotate packets.jsonl | your-sender | judge-score sent`

func sentCommand() shell.Command {
	return shell.Command{
		Name: "sent", Summary: "record real sends in the ledger", Args: "[FILE…]", Help: sentHelp,
		ReadsText: true, ReadsTables: true, Run: recordSends,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "recipient", Usage: "`WHO` it went to, as in a packet's delivery.recipient"},
			&cli.StringFlag{Name: "channel", Usage: "the `CHANNEL` that it went by"},
			&cli.StringFlag{Name: "topic", Usage: "the `TOPIC` that it was about"},
			&cli.StringFlag{Name: "at", Usage: "the `TIME` when it went (default: now)"},
			&cli.StringFlag{
				Name:  "id",
				Usage: "record this `ID` only once in a day; a packet's id confirms its reservation",
			},
			shell.Switch("any-decision", "record packets that you sent although they were revise or hold"),
		},
	}
}

// A sendRecorder is one run of the sent command.
type sendRecorder struct {
	*shell.Session
	ledger contact.Ledger
	reader contact.SendReader
	counts recordCounts
}

func recordSends(s *shell.Session) error {
	ledger, err := openLedger(s)
	if err != nil {
		return err
	}
	r := &sendRecorder{
		Session: s,
		ledger:  ledger,
		reader:  contact.SendReader{Now: s.Now, Zone: s.Zone, AnyDecision: s.Flags.Bool("any-decision")},
	}
	s.Expect("id", "channel", "topic", "at", "score", "holdout", "duplicate", "skipped")
	if slices.ContainsFunc([]string{"recipient", "id", "channel", "topic", "at"}, s.Flags.IsSet) {
		err = r.fromFlags()
	} else {
		err = readRecords(s, contact.SendFields(), `{"recipient": "ana@example.com"}`, r.fromRecords)
	}
	if err != nil {
		return err
	}
	r.counts.summarize(s)
	return nil
}

func (r *sendRecorder) fromFlags() error {
	if len(r.Args) > 0 {
		return shell.Usagef("give one send in flags, or a file of sends, but not both")
	}
	report := contact.Report{
		Recipient: r.Flags.String("recipient"),
		ID:        r.Flags.String("id"),
		Channel:   r.Flags.String("channel"),
		Topic:     r.Flags.String("topic"),
		At:        r.Flags.String("at"),
	}
	send, err := report.Send(r.Now(), r.Zone)
	if err != nil {
		return shell.Usagef("--%w", err)
	}
	entries, err := r.ledger.Record(send)
	if err != nil {
		return err
	}
	return r.printEntry(entries[0])
}

// fromRecords gives the inputs one lease, and then writes a line for each good one.
func (r *sendRecorder) fromRecords(inputs []shell.Input) error {
	var sends []store.Send
	var skips []skip // one for each good input; Why is empty if it is a send
	for _, in := range inputs {
		send, why, err := r.reader.Read(in.Raw)
		if err != nil {
			r.Fail(in.Bad(err))
			continue
		}
		skips = append(skips, skip{ID: send.ID, Recipient: send.Recipient, Why: why})
		if why == "" {
			sends = append(sends, send)
		}
	}
	entries, err := r.ledger.Record(sends...)
	if err != nil {
		return err
	}
	for _, skipped := range skips {
		if skipped.Why != "" {
			err = r.counts.printSkip(r.Session, skipped)
		} else {
			err = r.printEntry(entries[0])
			entries = entries[1:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *sendRecorder) printEntry(e contact.Entry) error {
	verb := r.counts.add(e.Duplicate)
	if !r.Text {
		return shell.Print(r.Session, e)
	}
	if e.Holdout {
		verb += " as a holdout"
	}
	return printDated(r.Session, e.At, verb+": "+strings.Join([]string{e.Recipient, e.Channel, e.Topic}, " "))
}
