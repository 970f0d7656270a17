package triage

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"time"
)

// DefaultSource is the source of a message that names none.
const DefaultSource = "default"

// A Message is one thing that somebody sent. Only Text is required.
//
// Its identity is (Source, ItemID). The same identity and Revision again is a
// repeat; another Revision is an edit.
type Message struct {
	Source   string
	ItemID   string
	Revision string

	From    string
	To      string
	Subject string
	Thread  string
	Context string
	Text    string

	// ReceivedAt is the instant from which "tomorrow" counts.
	ReceivedAt time.Time
	// TimeAssumed says that ReceivedAt is only when the message was read, so a
	// relative date in it cannot be trusted.
	TimeAssumed bool
	// Truncated says that Text is the start of something longer.
	Truncated bool
	// Invitation is the calendar entry that came with a mail, if any.
	Invitation *Invitation

	// Cursor is a resumable source's position after this message. It is opaque.
	Cursor string
	// Raw is the JSON object that the message was read from, if any, laid out in
	// any way. Its fields pass through every stage, except where those above differ.
	// Anything but a JSON object passes through as the text of a field "raw".
	Raw json.RawMessage
	// Origin is where the message was read, for errors.
	Origin Origin
}

// An Origin is a place in an input.
type Origin struct {
	Name string
	Line int // from 1; 0 when the input has no lines
}

// An Invitation is the exact time that a text/calendar part gives.
type Invitation struct {
	Title     string    `json:"title,omitempty"`
	Start     time.Time `json:"start"`
	End       time.Time `json:"end,omitzero"`
	AllDay    bool      `json:"all_day,omitempty"`
	Recurring bool      `json:"recurring,omitempty"`
	Tentative bool      `json:"tentative,omitempty"`
	Updated   bool      `json:"updated,omitempty"`
	Cancelled bool      `json:"cancelled,omitempty"`
}

// A Source yields messages in order. Next blocks until there is one, and
// returns io.EOF after the last. After an *InputError the source goes on; any
// other error ends it. Next is not called concurrently.
type Source interface {
	Next(context.Context) (Message, error)
}

// SourceFunc makes a function a Source.
type SourceFunc func(context.Context) (Message, error)

// Next calls f.
func (f SourceFunc) Next(ctx context.Context) (Message, error) { return f(ctx) }

// Identify fills in whichever of Source, ItemID and Revision is empty. Call it
// before defaulting ReceivedAt: a time is part of the id only if it was given.
func (m *Message) Identify() {
	if m.Source == "" {
		m.Source = DefaultSource
	}
	if m.ItemID == "" {
		var at string
		if !m.ReceivedAt.IsZero() && !m.TimeAssumed {
			at = m.ReceivedAt.UTC().Format(time.RFC3339Nano)
		}
		m.ItemID = Hash(m.From, m.Subject, m.Text, at)
	}
	if m.Revision == "" {
		m.Revision = Hash(m.Subject, m.Text)
	}
}

// Hash is the function behind default ids and revisions: the first 8 bytes, in
// hex, of the SHA-256 of the parts, each preceded by its length as a uvarint.
// Stored identities depend on it, so it never changes.
func Hash(parts ...string) string {
	var small [512]byte // so that a short message needs no allocation
	buf := small[:0]
	for _, part := range parts {
		buf = binary.AppendUvarint(buf, uint64(len(part)))
		buf = append(buf, part...)
	}
	sum := sha256.Sum256(buf)
	var digits [16]byte
	hex.Encode(digits[:], sum[:8])
	return string(digits[:])
}
