package contact

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// A Report is a real send, as its sender states it.
type Report struct {
	Recipient string `json:"recipient"`
	ID        string `json:"id"`
	Channel   string `json:"channel"`
	Topic     string `json:"topic"`
	At        string `json:"at"`
	// Timezone is not kept. It is taken so that a packet's delivery is a Report.
	Timezone string `json:"timezone"`
}

// ParseSend reads a Report from JSON, and returns its Send.
func ParseSend(raw []byte, now time.Time, zone *time.Location) (store.Send, error) {
	var r Report
	if !json.Valid(raw) {
		return store.Send{}, errors.New("invalid send: not valid JSON")
	}
	if err := config.Decode(raw, "invalid send", &r); err != nil {
		return store.Send{}, err
	}
	s, err := r.Send(now, zone)
	if err != nil {
		return s, fmt.Errorf("invalid send: %w", err)
	}
	return s, nil
}

// Send validates the report. No time means now, and one with no offset is in
// zone. An error starts with the name of its field.
func (r Report) Send(now time.Time, zone *time.Location) (s store.Send, err error) {
	if r.At != "" {
		const lastYear = 9999 // that RFC 3339 can write
		now, err = clock.ParseInstant(r.At, zone)
		if err == nil && now.UTC().Year() > lastYear {
			err = clock.ErrInstant
		}
		if err != nil {
			return s, fmt.Errorf("at: %w", err)
		}
	}
	s = sendOf(rubric.Delivery{Recipient: r.Recipient, Channel: r.Channel, Topic: r.Topic}, now)
	s.ID = r.ID
	if s.Recipient == "" {
		return s, errors.New("recipient: is required; give the name that packets use in delivery.recipient")
	}
	return s, nil
}

// An Entry is the ledger's record of a send.
type Entry struct {
	store.Send
	// Duplicate says that the id was known, and nothing was added.
	Duplicate bool `json:"duplicate"`
}

// Record puts real sends in the ledger in one lease, and returns their entries.
func Record(state *store.Store, sends ...store.Send) ([]Entry, error) {
	if len(sends) == 0 {
		return nil, nil
	}
	entries := make([]Entry, len(sends))
	err := state.Update(func(tx *store.Tx) error {
		for i, s := range sends {
			entries[i].Send, entries[i].Duplicate = tx.RecordSend(s)
		}
		return nil
	})
	return entries, err
}

// The JSON Schemas of a Report and an Entry.
const (
	ReportSchema = `{"type":"object","additionalProperties":false,"required":["recipient"],"properties":{` +
		`"recipient":{"type":["string","number"],"description":"As in a packet's delivery.recipient."},` +
		`"id":{"type":["string","number"],"description":"Makes recording idempotent for this recipient."},` +
		`"channel":{"type":"string"},"topic":{"type":"string"},` +
		`"at":{"type":"string","description":"When it was sent, in RFC 3339. Default: now."},` +
		`"timezone":{"type":"string","description":"Ignored."}}}`
	EntrySchema = `{"type":"object","required":["recipient","at","duplicate"],"properties":{` +
		`"id":{"type":"string"},"recipient":{"type":"string"},"channel":{"type":"string"},"topic":{"type":"string"},` +
		`"at":{"type":"string","format":"date-time"},` +
		`"duplicate":{"type":"boolean","description":"The id was known, and nothing was added."}}}`
)
