package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/contact"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/store"
)

// A recorder is one run of the sent command, and its statistics.
type recorder struct {
	session *shell.Session
	state   *store.Store

	Recorded   int `json:"recorded"`
	Duplicates int `json:"duplicates"`
	Invalid    int `json:"invalid"`
}

func recordSends(s *shell.Session) error {
	state, err := openState(s)
	if err != nil {
		return err
	}
	r := &recorder{session: s, state: state}
	s.Expect("id", "channel", "topic")
	line := ""
	if report, given := readReport(s.Flags); given {
		err = r.fromReport(report)
	} else {
		err = r.fromRecords()
		r.Invalid = s.Failures()
		line = fmt.Sprintf("%d recorded, %d already known, %d invalid", r.Recorded, r.Duplicates, r.Invalid)
	}
	if err != nil {
		return err
	}
	shell.Summary(s, line, r)
	return nil
}

// readReport returns the send that the flags describe, if any of them was given.
func readReport(flags shell.Flags) (report contact.Report, given bool) {
	report = contact.Report{
		Recipient: flags.String("recipient"),
		ID:        flags.String("id"),
		Channel:   flags.String("channel"),
		Topic:     flags.String("topic"),
		At:        flags.String("at"),
	}
	return report, slices.ContainsFunc([]string{"recipient", "id", "channel", "topic", "at"}, flags.IsSet)
}

func (r *recorder) fromReport(report contact.Report) error {
	s := r.session
	if len(s.Args) > 0 {
		return shell.Usagef("give one send in flags, or a file of sends, but not both")
	}
	send, err := report.Send(s.Now(), s.Zone)
	if err != nil {
		return shell.Usagef("--%w", err)
	}
	return r.record(send)
}

func (r *recorder) fromRecords() error {
	s := r.session
	opts := jsonl.Options{TextHint: `give lines such as {"recipient": "ana@example.com"}` + table.Hint}
	next, err := s.RecordsOrRows(s.Args, opts, table.Options{Fields: sendColumns(), OnlyFields: true})
	if err != nil {
		return err
	}
	return inBatches(s, next, func(inputs []shell.Input) error { return r.record(r.parse(inputs)...) })
}

func (r *recorder) parse(inputs []shell.Input) (sends []store.Send) {
	s := r.session
	for _, in := range inputs {
		if in.Err != nil {
			s.Fail(in.Err)
			continue
		}
		send, err := contact.ParseSend(in.Raw, s.Now(), s.Zone)
		if err != nil {
			s.Fail(in.Bad(err))
			continue
		}
		sends = append(sends, send)
	}
	return sends
}

func (r *recorder) record(sends ...store.Send) error {
	entries, err := contact.Record(r.state, sends...)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := r.print(entry); err != nil {
			return err
		}
	}
	return nil
}

func (r *recorder) print(e contact.Entry) error {
	s := r.session
	verb := "recorded"
	if e.Duplicate {
		verb = "already known"
		r.Duplicates++
	} else {
		r.Recorded++
	}
	if !s.Text {
		return shell.Print(s, e)
	}
	what := shell.Safe(strings.Join([]string{e.Recipient, e.Channel, e.Topic}, " "))
	return s.Line([]byte(s.Style.Paint(shell.Dim, e.At.In(s.Zone).Format(timeLayout)) + "  " + verb + ": " + what))
}
