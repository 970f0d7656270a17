package contact

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/sending/recipient"
	"github.com/judge/judge/lib/internal/store"
)

// An OutcomeReport is something that a recipient did, as it is stated.
type OutcomeReport struct {
	Recipient, ID, Event, At string
}

// ReadOutcome reads an OutcomeReport from a JSON record. event is for a record that names none.
func ReadOutcome(raw []byte, event string) (OutcomeReport, error) {
	doc := gjson.ParseBytes(raw)
	values, err := readFields(doc, OutcomeFields())
	for key := range doc.ForEach {
		// A column that is named for the event says who had it, so not everybody did.
		if err == nil && values["event"] == "" && event != "" && table.Key(key.Str) == table.Key(event) {
			err = fmt.Errorf("%.40q is a field here; give only the records that had that event, without it", key.Str)
		}
	}
	report := OutcomeReport{
		Recipient: values["recipient"],
		ID:        values["id"],
		Event:     cmp.Or(values["event"], event),
		At:        values["at"],
	}
	return report, err
}

// An Outcome is a valid OutcomeReport, and what became of it.
type Outcome struct {
	ID        string    `json:"id,omitempty"` // of the send
	Recipient string    `json:"recipient"`
	Event     string    `json:"event"`
	At        time.Time `json:"at"`
	// SentAt is the time of the send that it followed; zero if there is none.
	SentAt time.Time `json:"sent_at,omitzero"`
	// Duplicate says that the send had this event already.
	Duplicate bool `json:"duplicate"`

	timeGiven bool
}

// longestEvent keeps text out of the ledger, when a wrong column is taken for the event.
const longestEvent = 100

// Outcome validates the report, as Report.Send does.
func (r OutcomeReport) Outcome(now time.Time, zone *time.Location) (Outcome, error) {
	at, err := readTime(r.At, now, zone)
	o := Outcome{ID: r.ID, Recipient: recipient.Tidy(r.Recipient), Event: fold(r.Event), At: at, timeGiven: r.At != ""}
	switch {
	case o.Recipient == "":
		return o, errNoRecipient
	case o.Event == "":
		return o, errors.New("event: is required; name what followed, such as adopted or unsubscribed")
	case len(o.Event) > longestEvent:
		return o, fmt.Errorf("event: is over %d bytes long; give a name, such as adopted", longestEvent)
	}
	return o, err
}

// Unmatched returns an error if the outcome followed no send, and so was not kept.
func (o *Outcome) Unmatched() error {
	switch {
	case !o.SentAt.IsZero():
		return nil
	case o.ID == "":
		return errors.New("the ledger has no send to this recipient before that time; record the send first")
	}
	return fmt.Errorf("the ledger has no send to this recipient with the id %.40q before that time; "+
		"record the send first, or leave the id out to mean the latest", o.ID)
}

// RecordOutcomes adds each outcome to the send that it followed, in one lease,
// and completes it.
func (l Ledger) RecordOutcomes(outcomes ...*Outcome) error {
	if len(outcomes) == 0 || l.Store.IsNew() {
		return nil
	}
	return l.Store.Update(func(tx *store.Tx) error {
		now := l.Now()
		for _, o := range outcomes {
			if s := o.cause(tx, now); s != nil {
				o.addTo(tx, s)
			}
		}
		return nil
	})
}

// cause returns the last send before the outcome, or nil.
func (o *Outcome) cause(tx *store.Tx, now time.Time) *store.Send {
	var sends []store.Send
	if o.ID == "" {
		sends = tx.Sends(store.SendRange{Recipient: o.Recipient})
		sends = slices.DeleteFunc(sends, func(s store.Send) bool { return StatusOf(&s, now) == Expired })
	} else {
		sends = tx.SendsWithID(o.Recipient, o.ID)
	}
	for i, s := range slices.Backward(sends) {
		if !s.At.After(o.At) {
			return &sends[i]
		}
	}
	if o.ID == "" || len(sends) == 0 {
		return nil
	}
	// An id says which message is meant, even if that seems to have gone a little
	// later: the outcome may have a date and no time, or the send was recorded late.
	if !o.timeGiven || sends[0].At.Sub(o.At) < clock.Day {
		return &sends[0]
	}
	return nil
}

// addTo keeps the earliest time of each event, so that a file can be given twice.
func (o *Outcome) addTo(tx *store.Tx, s *store.Send) {
	o.ID = s.ID
	o.SentAt = s.At
	i := slices.IndexFunc(s.Outcomes, func(known store.Outcome) bool { return known.Event == o.Event })
	o.Duplicate = i >= 0
	switch {
	case !o.Duplicate:
		s.Outcomes = append(s.Outcomes, store.Outcome{Event: o.Event, At: o.At})
	case o.At.Before(s.Outcomes[i].At):
		s.Outcomes[i].At = o.At
	default:
		return
	}
	tx.UpdateSend(s)
}
