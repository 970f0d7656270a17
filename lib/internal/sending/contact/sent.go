package contact

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// A Report is a real send, as its sender states it.
type Report struct {
	Recipient, ID, Channel, Topic, At string
}

// Send validates the report. No time means now, and one with no offset is in
// zone. An error starts with the name of its field.
func (r Report) Send(now time.Time, zone *time.Location) (store.Send, error) {
	at, err := readTime(r.At, now, zone)
	if err != nil {
		return store.Send{}, err
	}
	s := sendOf(rubric.Delivery{Recipient: r.Recipient, Channel: r.Channel, Topic: r.Topic}, at)
	s.ID = r.ID
	if s.Recipient == "" {
		return s, errNoRecipient
	}
	return s, nil
}

// A SendReader reads reports of sends, and annotated packets.
type SendReader struct {
	Now  func() time.Time
	Zone *time.Location // of a time with no offset
	// AnyDecision says that a packet went out even if its decision was not send.
	AnyDecision bool
}

// Read returns the send in a JSON record. If the record shows that nothing went
// out, skipped says why: revise, hold, holdout or invalid_packet.
func (r SendReader) Read(raw []byte) (s store.Send, skipped string, err error) {
	doc := gjson.ParseBytes(raw)
	switch {
	case !json.Valid(raw):
		err = errors.New("not valid JSON")
	case doc.Get("error").Str == "invalid_packet":
		return store.Send{ID: textOf(doc.Get("id"))}, "invalid_packet", nil
	case doc.Get("decision").Exists() && doc.Get("rubric_version").Exists():
		err = errors.New("a result does not say who it is for; score with --annotate")
	case doc.Get("rubric_version").Exists():
		s, skipped, err = r.readPacket(doc)
	default:
		s, err = r.readReport(doc)
		if doc.Get("status").Str == string(Holdout) { // a line of the ledger's own list
			skipped = string(Holdout)
		}
	}
	if err != nil {
		return s, "", fmt.Errorf("invalid send: %w", err)
	}
	return s, skipped, nil
}

func (r SendReader) readReport(doc gjson.Result) (store.Send, error) {
	values, err := readFields(doc, SendFields())
	if err != nil {
		return store.Send{}, err
	}
	report := Report{
		Recipient: values["recipient"],
		ID:        values["id"],
		Channel:   values["channel"],
		Topic:     values["topic"],
		At:        values["at"],
	}
	return report.Send(r.Now(), r.Zone)
}

// readPacket does not validate the packet again: it was judged, and has gone. The
// time is one that the sender added, or else the one that it was scored for.
func (r SendReader) readPacket(packet gjson.Result) (s store.Send, skipped string, err error) {
	report := Report{
		Recipient: textOf(packet.Get("delivery.recipient")),
		ID:        textOf(packet.Get("id")),
		Channel:   textOf(packet.Get("delivery.channel")),
		Topic:     textOf(packet.Get("delivery.topic")),
		At:        cmp.Or(textOf(packet.Get("at")), textOf(packet.Get("sent_at")), packet.Get("result.send_at").Str),
	}
	s, err = report.Send(r.Now(), r.Zone)
	annotation := packet.Get("result")
	if annotation.Type == gjson.Null {
		return s, "", err
	}
	var result rubric.Result
	if err := result.UnmarshalJSON([]byte(annotation.Raw)); err != nil {
		return s, "", errors.New("result: is not as judge-score wrote it; score the packet again with --annotate")
	}
	s.Holdout = isHoldout(&result)
	if result.Decision != rubric.Send && !s.Holdout && !r.AnyDecision {
		return s, string(result.Decision), nil
	}
	s.Scoring = scoringOf(&result)
	return s, "", err
}

// scoringOf returns nil if a rating is absent. A held message has no score in its
// result, but its ratings still add up to one.
func scoringOf(r *rubric.Result) *store.Scoring {
	ratings, complete := r.Ratings()
	if !complete {
		return nil
	}
	source := cmp.Or(r.AssessmentSource, rubric.CallingAgent)
	scoring := &store.Scoring{Ratings: ratings, Policy: r.Policy, Source: source}
	for _, row := range r.Breakdown {
		scoring.Score += row.Points
	}
	return scoring
}

// An Entry is what became of a send that was reported.
type Entry struct {
	ID        string    `json:"id,omitempty"`
	Recipient string    `json:"recipient"`
	Channel   string    `json:"channel,omitempty"`
	Topic     string    `json:"topic,omitempty"`
	At        time.Time `json:"at"`
	Score     *float64  `json:"score,omitempty"`
	Holdout   bool      `json:"holdout,omitempty"`
	// Duplicate says that the send was known, and nothing was added.
	Duplicate bool `json:"duplicate"`
}

func entryOf(s *store.Send) Entry {
	e := Entry{ID: s.ID, Recipient: s.Recipient, Channel: s.Channel, Topic: s.Topic, At: s.At, Holdout: s.Holdout}
	if s.Scoring != nil {
		e.Score = &s.Scoring.Score
	}
	return e
}

// Record puts real sends in the ledger in one lease, and returns their entries.
func (l Ledger) Record(sends ...store.Send) ([]Entry, error) {
	if len(sends) == 0 {
		return nil, nil
	}
	entries := make([]Entry, len(sends))
	err := l.Store.Update(func(tx *store.Tx) error {
		for i := range sends {
			entries[i] = record(tx, sends[i])
		}
		return nil
	})
	return entries, err
}

// record adds a send once. It takes the place of its reservation, if it has one.
func record(tx *store.Tx, s store.Send) Entry {
	known := earlierEntry(tx, &s)
	if known != nil && !known.Reserved {
		if known.Scoring == nil && s.Scoring != nil {
			known.Scoring = s.Scoring
			tx.UpdateSend(known)
		}
		entry := entryOf(known)
		entry.Duplicate = true
		return entry
	}
	if known != nil {
		s.Channel = cmp.Or(s.Channel, known.Channel)
		s.Topic = cmp.Or(s.Topic, known.Topic)
		s.Scoring = cmp.Or(s.Scoring, known.Scoring)
		s.Outcomes = known.Outcomes
		tx.DeleteSend(known)
	}
	tx.AddSend(&s)
	return entryOf(&s)
}

// earlierEntry finds the entry for the same message as s: of those that it may
// be, the nearest in time, and of two as near a reservation.
func earlierEntry(tx *store.Tx, s *store.Send) (nearest *store.Send) {
	if s.ID == "" && s.Scoring == nil {
		return nil
	}
	distance := func(known *store.Send) time.Duration { return known.At.Sub(s.At).Abs() }
	for _, known := range tx.SendsWithID(s.Recipient, s.ID) {
		if !mayBeSame(&known, s) {
			continue
		}
		if nearest == nil || distance(&known) < distance(nearest) {
			nearest = &known
		} else if distance(&known) == distance(nearest) && known.Reserved {
			nearest = &known
		}
	}
	return nearest
}

// mayBeSame compares two sends that have one recipient and one id. An id is often
// a campaign's name and not a message's, so it stands for one send only within a
// day. A reservation waits for its send however long that takes.
func mayBeSame(known, s *store.Send) bool {
	if known.Holdout != s.Holdout {
		return false
	}
	if s.ID == "" && (!known.Reserved || known.Scoring == nil || *known.Scoring != *s.Scoring) {
		return false // with no id, a packet is known only by how it was judged
	}
	later := s.At.Sub(known.At)
	return later > -clock.Day && (known.Reserved || later < clock.Day)
}
