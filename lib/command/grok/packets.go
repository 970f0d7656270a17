package grok

import (
	"errors"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/sending/campaign"
	"github.com/judge/judge/lib/rubric"
)

func packetsCommand() shell.Command {
	return shell.Command{
		Name: "packets", Summary: "make packets for assess from users, their events and drafts",
		Help: `Writes a packet for each user and each draft, and asks no model. Each file is a
table or JSON Lines, and its other columns become evidence:

  users   email or user_id; timezone
  events  user_id or email, event, timestamp
  drafts  id, message, product_context, delivery_context, recipient_benefit,
          business_outcome; channel, topic

In a message, {{name}} stands for the user's column of that name.

Example:
  judge-grok packets --users users.csv --events events.jsonl \
    --drafts drafts.csv | judge-grok assess | judge-score`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "users", Usage: "read the recipients from `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "events", Usage: "read what they did from `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "drafts", Usage: "read the messages from `FILE`", TakesFile: true},
		},
		ReadsText:   true,
		ReadsTables: true,
		Run:         makePackets,
	}
}

func makePackets(s *shell.Session) error {
	if !s.Flags.IsSet("users") || !s.Flags.IsSet("drafts") {
		return shell.Usagef("name the files: judge-grok packets --users FILE --drafts FILE [--events FILE]")
	}
	var drafts []campaign.Row
	err := eachRow(s, "drafts", campaign.DraftColumns, func(draft campaign.Row, _ jsonl.Record) error {
		err := campaign.CheckDraft(draft)
		if err == nil {
			drafts = append(drafts, draft)
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(drafts) == 0 {
		return errors.New("--drafts holds no draft that can be used")
	}
	log, err := readEvents(s)
	if err != nil {
		return err
	}
	err = eachRow(s, "users", campaign.UserColumns, func(user campaign.Row, from jsonl.Record) error {
		writePackets(s, user, from, drafts, log)
		return nil
	})
	if err == nil && s.Flags.IsSet("events") && !log.Matched() {
		return errors.New("no event is of any of the users; give both files the same user_id or email")
	}
	return err
}

// readEvents stops at the end of a log that had bad records. A packet would
// otherwise give it as evidence that a user has not done what they have.
func readEvents(s *shell.Session) (*campaign.Log, error) {
	log := new(campaign.Log)
	if !s.Flags.IsSet("events") {
		return log, nil
	}
	before := s.Failures()
	err := eachRow(s, "events", campaign.EventColumns, func(event campaign.Row, _ jsonl.Record) error {
		return log.Add(event, s.Now())
	})
	if err == nil && s.Failures() > before {
		err = errors.New("no packets were made, since they would leave those events out")
	}
	return log, err
}

func writePackets(s *shell.Session, user campaign.Row, from jsonl.Record, drafts []campaign.Row, log *campaign.Log) {
	var fault error // the user's first
	for _, draft := range drafts {
		packet, err := campaign.Packet(user, draft, log)
		if err == nil {
			_, err = rubric.Parse(packet, s.Now())
		}
		if err == nil {
			_ = s.Line(packet) // Out keeps its error, for the end of the run
		} else if fault == nil {
			fault = err
		}
	}
	if fault != nil {
		s.Fail(from.Bad(fault))
	}
}

// eachRow reads the file that a flag names. An error of use is one bad record.
func eachRow(s *shell.Session, flag string, columns []table.Field, use func(campaign.Row, jsonl.Record) error) error {
	path := s.Flags.String(flag)
	opts := table.Options{Settings: s.Tables, Fields: columns, Renames: true, Zone: s.Zone}
	next, err := s.RecordsOrRows([]string{path}, jsonl.Options{TextHint: "put it in a table" + table.Hint}, opts)
	if err != nil {
		return err
	}
	objects := table.Objects{Options: opts}
	seen := lastWritten(path, s.Now()).In(s.Zone)
	for s.Ctx.Err() == nil {
		in, err := next(s.Ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if in.Err != nil {
			s.Fail(in.Err)
			continue
		}
		row := campaign.Row{JSON: in.Raw, Seen: seen}
		if isObject := in.Row == nil; isObject {
			row.JSON, err = objects.Record(in.Raw)
		}
		if err == nil {
			err = use(row, in.Record)
		}
		if err != nil {
			s.Fail(in.Bad(err))
		}
	}
	return errors.New("interrupted before the end of the input")
}

// lastWritten is now for a pipe, and for a file that is newer than the clock.
func lastWritten(path string, now time.Time) time.Time {
	if info, err := os.Stat(path); err == nil && info.ModTime().Before(now) {
		now = info.ModTime()
	}
	return now.Truncate(time.Second)
}
