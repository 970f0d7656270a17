package triage

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

// DefaultSource is the source of a message that names none.
const DefaultSource = "default"

// A Message is one thing that somebody sent. Only Text is required.
//
// Its identity is (Source, ItemID). The same identity and Revision again is a
// repeat; another Revision is an edit.
type Message struct {
	Source   string `json:"source"`
	ItemID   string `json:"item_id"`
	Revision string `json:"revision"`

	From string `json:"from,omitempty"`
	// To lists the recipients. For a mail it includes those in Cc.
	To      string `json:"to,omitempty"`
	Cc      string `json:"cc,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Thread is the id of the conversation: for a mail, that of its first message.
	Thread string `json:"thread,omitempty"`
	// InReplyTo is the id of the message that this one answers, or that bounced.
	InReplyTo string `json:"in_reply_to,omitempty"`
	Context   string `json:"context,omitempty"`
	Text      string `json:"text"`

	// Link is the http or https address at which the message can be read.
	Link string `json:"link,omitempty"`
	// Headers mark lists, bulk mail, machines, spam and a notification's reason.
	// Their names are in lower case.
	Headers map[string]string `json:"headers,omitempty"`
	// Flags say what the user or their mail program had done with the message when
	// it was read. They change later, so they are no part of its revision.
	Flags []string `json:"flags,omitempty"`

	// Reading is what the tool that wrote the message said of it.
	Reading Reading `json:"layout,omitzero"`

	// ReceivedAt is the instant from which "tomorrow" counts.
	ReceivedAt time.Time `json:"received_at,omitzero"`
	// TimeAssumed says that ReceivedAt is only when the message was read, so a
	// relative date in it cannot be trusted.
	TimeAssumed bool `json:"time_assumed,omitempty"`
	// TimeOfReading says the same, but that it was read as it arrived, so such a date can.
	TimeOfReading bool `json:"time_of_reading,omitempty"`
	// Truncated says that Text is the start of something longer.
	Truncated bool `json:"truncated,omitempty"`
	// Invitation is what a mail's markup says for the calendar, if anything.
	Invitation *Invitation `json:"invitation,omitempty"`
	// InvoiceDue is the day (2006-01-02) by which an invoice in its markup is to be paid.
	InvoiceDue string `json:"invoice_due,omitempty"`

	// Cursor is a resumable source's position after this message. It is opaque.
	Cursor string `json:"cursor,omitempty"`
	// Raw is the JSON object that the message was read from, if any, laid out in
	// any way. Its fields pass through every stage, except where those above differ.
	// Anything but a JSON object passes through as the text of a field "raw".
	Raw json.RawMessage `json:"-"`
	// Origin is where the message was read, for errors.
	Origin Origin `json:"-"`
}

// The values of Message.Flags.
const (
	FlagAnswered = "answered"
	FlagArchived = "archived"
	FlagDeleted  = "deleted"
	FlagDraft    = "draft"
	FlagFlagged  = "flagged"
	FlagJunk     = "junk"
	// FlagSent marks the user's own mail, read from a Sent folder.
	FlagSent = "sent"
)

// HasOwnTime reports whether ReceivedAt came with the message, and so is the same at each reading.
func (m *Message) HasOwnTime() bool { return !m.TimeAssumed && !m.TimeOfReading }

// IsMail reports whether the message has the id of a mail, such as x@host.
func (m *Message) IsMail() bool { return strings.Contains(m.ItemID, "@") }

// HasFlag reports whether flag is among the message's Flags.
func (m *Message) HasFlag(flag string) bool { return slices.Contains(m.Flags, flag) }

// These Headers are not in a mail's header. They sum up a report on an earlier mail.
const (
	// HeaderReportType is "delivery-status" for a bounce or a delay, and
	// "disposition-notification" for a read receipt.
	HeaderReportType = "report-type"
	// HeaderDeliveryAction is DeliveryFailed, "delayed", "delivered", "relayed" or "expanded".
	HeaderDeliveryAction = "delivery-action"
	// HeaderDeliveryStatus is a code such as 5.1.1.
	HeaderDeliveryStatus = "delivery-status"
	// HeaderDeliveryRecipient is the address that the action concerns.
	HeaderDeliveryRecipient = "delivery-recipient"
)

// DeliveryFailed is the HeaderDeliveryAction of a permanent failure: the server has given up.
const DeliveryFailed = "failed"

// IsLink reports whether address may be a Message's Link. A stranger may have
// written it, and it is opened with one tap, so it must lead to a web page.
func IsLink(address string) bool {
	const maxLength = 2000 // the most that every browser takes
	if len(address) > maxLength || strings.ContainsFunc(address, unicode.IsSpace) {
		return false
	}
	u, err := url.Parse(address)
	// A name before "@" serves only to make one host look like another.
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil
}

// An Origin is a place in an input.
type Origin struct {
	Name string
	Line int // from 1; 0 when the input has no lines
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
