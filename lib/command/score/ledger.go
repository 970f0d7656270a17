package score

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/store"
)

const ledgerHelp = `The ledger has an entry for each send, reservation and holdout.

  list      show entries, oldest first
  export    write entries in full, as JSON Lines or with --format csv
  release   free the reservations that the options select, or --all
  forget    erase all that is known of each RECIPIENT; their caps start afresh
  prune     erase the entries that are --older-than some time

Examples:
  judge-score ledger list --status reserved
  judge-score ledger release --recipient ana@example.com --id tip-41
  judge-score ledger forget 'Ana <ana@example.com>'
  judge-score ledger export --format csv > sends.csv
  judge-score ledger prune --older-than 365d`

func ledgerCommand() shell.Command {
	return shell.Command{
		Name: "ledger", Summary: "list, export, release, forget or prune the ledger's entries",
		Args: "list|export|release|forget|prune [RECIPIENT…]", Help: ledgerHelp, Run: operateLedger,
		Flags: append(filterFlags(),
			&cli.StringFlag{Name: "recipient", Usage: "only the entries for `WHO`"},
			&cli.StringFlag{Name: "status", Usage: "only those with this `STATUS`: sent, reserved, expired or holdout"},
			&cli.StringFlag{Name: "older-than", Usage: "only those older than `SPAN`, such as 90d"},
			shell.Switch("all", "release every reservation"),
			policyFlag("prune nothing that the caps in `FILE` still count"),
		),
	}
}

// An operation is one run of the ledger command.
type operation struct {
	*shell.Session
	ledger contact.Ledger
	// filters has one for each recipient that was named, or else one for all.
	filters []contact.Filter
	listed  int
}

func operateLedger(s *shell.Session) error {
	verbs := []string{"list", "export", "release", "forget", "prune"}
	if len(s.Args) == 0 {
		return shell.Usagef("say what to do: judge-score ledger %s", strings.Join(verbs, "|"))
	}
	if !slices.Contains(verbs, s.Args[0]) {
		return shell.Usagef("ledger: unknown command %q; %s", s.Args[0], suggest.Hint(s.Args[0], verbs))
	}
	filters, err := readLedgerFilters(s, s.Args[1:])
	if err != nil {
		return err
	}
	ledger, err := openLedger(s)
	if err != nil {
		return err
	}
	op := &operation{Session: s, ledger: ledger, filters: filters}
	switch s.Args[0] {
	case "export":
		s.Text = s.Format == "text"
	case "release":
		return op.release()
	case "forget":
		return op.forget()
	case "prune":
		return op.prune()
	}
	return op.list(ledger.Each, "%d entries")
}

// filterFlags are those that ledger and report share.
func filterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "id", Usage: "only the sends with this `ID`"},
		&cli.StringFlag{Name: "channel", Usage: "only those by this `CHANNEL`"},
		&cli.StringFlag{Name: "topic", Usage: "only those about this `TOPIC`"},
		&cli.StringFlag{Name: "since", Usage: "only those from `WHEN` on: a time, or a span such as 30d"},
	}
}

func readFilter(s *shell.Session) (contact.Filter, error) {
	// An unset variable in a script must not widen a command to every entry.
	for _, name := range []string{"id", "channel", "topic", "since"} {
		if s.Flags.IsSet(name) && strings.TrimSpace(s.Flags.String(name)) == "" {
			return contact.Filter{}, shell.Usagef("--%s is empty; give a value, or leave it out", name)
		}
	}
	f := contact.Filter{ID: s.Flags.String("id"), Channel: s.Flags.String("channel"), Topic: s.Flags.String("topic")}
	if !s.Flags.IsSet("since") {
		return f, nil
	}
	var err error
	f.Since, err = s.Past("since")
	return f, err
}

func readLedgerFilters(s *shell.Session, recipients []string) ([]contact.Filter, error) {
	f, err := readFilter(s)
	if err != nil {
		return nil, err
	}
	if s.Flags.IsSet("status") {
		status := s.Flags.String("status")
		statuses := []string{
			string(contact.Sent), string(contact.Reserved), string(contact.Expired), string(contact.Holdout),
		}
		if !slices.Contains(statuses, status) {
			return nil, shell.Usagef("--status: unknown status %q; %s", status, suggest.Hint(status, statuses))
		}
		f.Statuses = []contact.Status{contact.Status(status)}
	}
	if s.Flags.IsSet("older-than") {
		age, err := s.Flags.Span("older-than")
		if err != nil {
			return nil, err
		}
		f.Until = s.Now().Add(-age)
	}
	if s.Flags.IsSet("recipient") {
		recipients = append(slices.Clip(recipients), s.Flags.String("recipient"))
	}
	if len(recipients) == 0 {
		return []contact.Filter{f}, nil
	}
	var filters []contact.Filter
	for _, who := range recipients {
		if strings.TrimSpace(who) == "" {
			return nil, shell.Usagef("a recipient is empty; name one as packets do in delivery.recipient")
		}
		f.Recipient = who
		filters = append(filters, f)
	}
	return filters, nil
}

// narrowed reports whether any option besides the recipient selects entries.
func (op *operation) narrowed() bool {
	return slices.ContainsFunc([]string{"id", "channel", "topic", "since", "status", "older-than"}, op.Flags.IsSet)
}

// list prints what walk visits, and then a summary of how many.
func (op *operation) list(walk func(contact.Filter, func(*store.Send) error) error, summary string) error {
	op.Expect(rowColumns()...)
	for _, f := range op.filters {
		if err := walk(f, op.print); err != nil {
			return err
		}
	}
	shell.Summary(op.Session, fmt.Sprintf(summary, op.listed), struct {
		Entries int `json:"entries"`
	}{Entries: op.listed})
	return nil
}

func (op *operation) print(s *store.Send) error {
	op.listed++
	row := rowOf(s, op.Now())
	if op.Text {
		return op.Line(row.text(op.Style, op.Zone))
	}
	return shell.Print(op.Session, row)
}

func (op *operation) release() error {
	f := op.filters[0]
	if f.Recipient == "" && !op.narrowed() && !op.Flags.Bool("all") {
		return shell.Usagef("say which reservations to free: a recipient, --id, --older-than or --all")
	}
	if slices.Contains(f.Statuses, contact.Sent) {
		return shell.Usagef("only reservations can be released; forget and prune erase sends")
	}
	if err := op.list(op.ledger.Release, "%d released"); err != nil {
		return err
	}
	if op.listed == 0 && (f.Recipient != "" || f.ID != "") {
		return errors.New("no such reservation; judge-score ledger list --status reserved shows them")
	}
	return nil
}

func (op *operation) forget() error {
	if op.filters[0].Recipient == "" || op.narrowed() {
		return shell.Usagef("forget erases all of a person's entries; give recipients, and no other selection")
	}
	erased, err := op.ledger.Erase(op.filters...)
	if err != nil {
		return err
	}
	return op.printErased("forgotten", erased)
}

func (op *operation) prune() error {
	if !op.Flags.IsSet("older-than") {
		return shell.Usagef("say how much to keep, as in --older-than 365d; keep at least what your longest cap counts")
	}
	policy, err := loadPolicy(op.Session)
	if err != nil {
		return err
	}
	if age, _ := op.Flags.Span("older-than"); age < policy.Memory() { // the filters have checked it
		return shell.Usagef("--older-than: the policy's caps count the last %s; keep at least that",
			clock.Brief(policy.Memory()))
	}
	erased, err := op.ledger.Erase(op.filters...)
	if err != nil {
		return err
	}
	return op.printErased("pruned", erased)
}

func (op *operation) printErased(verb string, entries int) error {
	if op.Text {
		return op.Line(fmt.Appendf(nil, "%d entries %s", entries, verb))
	}
	return op.Line(fmt.Appendf(nil, `{%q:%d}`, verb, entries))
}
