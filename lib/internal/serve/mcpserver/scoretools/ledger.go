package scoretools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/internal/store"
)

// The JSON Schemas of the ledger's tools.
const (
	whichSend = `"recipient":{"type":["string","number"],"description":"As in a packet's delivery.recipient."},` +
		`"id":{"type":["string","number"],"description":"The packet's id."}`
	when = `"at":{"type":"string","description":"In RFC 3339. Default: now."}`

	sendSchema = `{"type":"object","properties":{` + whichSend +
		`,"channel":{"type":"string"},"topic":{"type":"string"},` + when + `}}`
	entrySchema = `{"type":"object","required":["recipient","at","duplicate"],"properties":{` +
		`"id":{"type":"string"},"recipient":{"type":"string"},"channel":{"type":"string"},"topic":{"type":"string"},` +
		`"at":{"type":"string","format":"date-time"},"score":{"type":"number"},` +
		`"duplicate":{"type":"boolean","description":"The send was known, and nothing was added."}}}`

	releaseSchema  = `{"type":"object","required":["recipient","id"],"properties":{` + whichSend + `}}`
	releasedSchema = `{"type":"object","required":["released"],"properties":{"released":{"type":"integer"}}}`

	outcomeSchema = `{"type":"object","properties":{` + whichSend +
		`,"event":{"type":"string","description":"Such as adopted or unsubscribed."},` + when + `}}`
	recordedOutcomeSchema = `{"type":"object","required":["recipient","event","at","sent_at","duplicate"],` +
		`"properties":{"id":{"type":"string"},"recipient":{"type":"string"},"event":{"type":"string"},` +
		`"at":{"type":"string"},"sent_at":{"type":"string"},"duplicate":{"type":"boolean"}}}`
)

// withBatch lets the arguments also stand in a list.
func withBatch(arguments string) string {
	schema := mcpserver.ParseSchema(arguments)
	mcpserver.Add(schema, mcpserver.BatchOf(batchKey, mcpserver.ParseSchema(arguments), "in place of recipient."))
	return mcpserver.SchemaText(schema)
}

func (s scorer) ledgerTools() []mcpserver.Tool {
	batch := &mcpserver.Batch{Key: batchKey, Single: []string{"recipient"}}
	return []mcpserver.Tool{{
		Name:  "record_send",
		Title: "Record a real send",
		Description: "Tells the contact ledger that a message was really sent, so that the caps count it. " +
			"With the packet's id it confirms the reservation, and a retry within a day counts once. Keeps no text.",
		Input:  withBatch(sendSchema),
		Batch:  batch,
		Output: entrySchema,
		Call:   s.recordSend,
	}, {
		Name:        "release_send",
		Title:       "Free a reservation",
		Description: "Frees the slot that evaluate_message reserved, for a message that will not be sent.",
		Input:       releaseSchema,
		Output:      releasedSchema,
		Hints:       mcpserver.Hints{Idempotent: true},
		Call:        s.releaseSend,
	}, {
		Name:        "record_outcome",
		Title:       "Record what followed a send",
		Description: "Notes that an event followed a send: the one with this id, or else the recipient's last.",
		Input:       withBatch(outcomeSchema),
		Batch:       batch,
		Output:      recordedOutcomeSchema,
		Hints:       mcpserver.Hints{Idempotent: true},
		Call:        s.recordOutcome,
	}}
}

func (s scorer) ledger() contact.Ledger { return contact.Ledger{Store: s.Store, Now: s.Now} }

func (s scorer) recordSend(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	send, skipped, err := contact.SendReader{Now: s.Now, Zone: s.zone}.Read(call.Args)
	if skipped != "" {
		err = fmt.Errorf("this did not earn a send (%s); if it went, give its recipient and id", skipped)
	}
	if err != nil {
		return nil, mcpserver.Fail(mcpserver.InvalidArguments, err)
	}
	entries, err := s.ledger().Record(send)
	if err != nil {
		return nil, err
	}
	return jsonl.Marshal(entries[0])
}

// releaseSend needs the id, so that an agent cannot free a rival's slot by accident.
func (s scorer) releaseSend(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	which, err := mcpserver.Decode[struct {
		Recipient string `json:"recipient"`
		ID        string `json:"id"`
	}](call.Args)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(which.Recipient) == "" || which.ID == "" {
		return nil, mcpserver.Fail(mcpserver.InvalidArguments, errors.New("give the packet's recipient and its id"))
	}
	released := 0
	err = s.ledger().Release(contact.Filter{Recipient: which.Recipient, ID: which.ID}, func(*store.Send) error {
		released++
		return nil
	})
	return fmt.Appendf(nil, `{"released":%d}`, released), err
}

func (s scorer) recordOutcome(_ context.Context, call *mcpserver.Call) ([]byte, error) {
	report, err := contact.ReadOutcome(call.Args, "")
	if err != nil {
		return nil, mcpserver.Fail(mcpserver.InvalidArguments, err)
	}
	outcome, err := report.Outcome(s.Now(), s.zone)
	if err != nil {
		return nil, mcpserver.Fail(mcpserver.InvalidArguments, err)
	}
	if err := s.ledger().RecordOutcomes(&outcome); err != nil {
		return nil, err
	}
	if err := outcome.Unmatched(); err != nil {
		return nil, mcpserver.Fail(mcpserver.InvalidArguments, err)
	}
	return jsonl.Marshal(outcome)
}
