package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/contact"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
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
	r, line := &recorder{session: s, state: state}, ""
	if slices.ContainsFunc([]string{"recipient", "id", "channel", "topic", "at"}, s.Flags.IsSet) {
		err = r.fromFlags()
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

func (r *recorder) fromFlags() error {
	s, flag := r.session, r.session.Flags.String
	if len(s.Args) > 0 {
		return shell.Usagef("give one send in flags, or a file of sends, but not both")
	}
	report := contact.Report{Recipient: flag("recipient"), ID: flag("id"), Channel: flag("channel"), Topic: flag("topic"), At: flag("at")}
	send, err := report.Send(s.Now(), s.Zone)
	if err != nil {
		return shell.Usagef("--%w", err)
	}
	return r.record(send)
}

func (r *recorder) fromRecords() error {
	s := r.session
	next, err := s.Records(s.Args, jsonl.Options{TextHint: `give lines such as {"recipient": "ana@example.com"}`})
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
		} else if send, err := contact.ParseSend(in.Raw, s.Now(), s.Zone); err != nil {
			s.Fail(in.Bad(err))
		} else {
			sends = append(sends, send)
		}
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
	s, verb, count := r.session, "recorded", &r.Recorded
	if e.Duplicate {
		verb, count = "already known", &r.Duplicates
	}
	*count++
	if !s.Text {
		return shell.Print(s, e)
	}
	what := shell.Safe(strings.Join([]string{e.Recipient, e.Channel, e.Topic}, " "))
	return s.Line([]byte(s.Style.Paint(shell.Dim, e.At.In(s.Zone).Format(timeLayout)) + "  " + verb + ": " + what))
}
