package rubric

import (
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// A Packet is a valid packet, as [Parse] returns it.
type Packet struct {
	// ID and Meta are the caller's own, echoed in the result; nil if absent.
	ID, Meta json.RawMessage
	Delivery Delivery

	text        string   // of which the other strings are parts
	missing     []string // essential context
	assessment  assessment
	staleBefore time.Time // evidence that is older supports nothing
}

// JSON returns what the packet was parsed from.
func (p *Packet) JSON() string { return p.text }

// WithEvidenceSince returns the packet as it stands if older evidence no longer
// counts: a pass that cites nothing newer is unknown, and such a rating is absent.
func (p *Packet) WithEvidenceSince(t time.Time) *Packet {
	fresh := *p
	fresh.staleBefore = t
	return &fresh
}

func (p *Packet) stale(g grounds) bool {
	return !p.staleBefore.IsZero() && g.seen.Before(p.staleBefore)
}

// Delivery says where and when a message would go. Any field may be empty.
type Delivery struct {
	Recipient, Channel, Topic string
	Zone                      *time.Location // the recipient's
	SendAt                    time.Time      // if it is to go later
}

var (
	packetKeys = []string{
		"rubric_version", "message", "evaluated_at", "recipient_context", "product_context", "delivery_context",
		"recipient_benefit", "business_outcome", "evidence", "assessment", "id", "meta", "delivery",
		"result", // ignored, so that an annotated packet can be scored again
	}
	deliveryKeys = []string{"recipient", "channel", "topic", "timezone", "send_at"}
)

// Parse validates a packet; [PacketSchema] describes the format. Evidence may
// not be later than now, nor than the packet's evaluated_at.
// The error is always an [*InvalidError].
func Parse(data []byte, now time.Time) (*Packet, error) {
	text := string(data)
	if !validJSON(data) {
		return nil, &InvalidError{Issues: []Issue{{Path: "$", Message: jsonl.SyntaxError(data, 1).Error()}}}
	}
	var issues []Issue
	var root object
	if !root.open(&issues, "", gjson.Parse(text), packetKeys) {
		return nil, &InvalidError{Issues: issues}
	}
	p := &Packet{ID: echo(root.get("id")), Meta: echo(root.get("meta")), text: text}
	if version := root.get("rubric_version"); version.Str != Version {
		root.fault("rubric_version", "must be the string %q", Version)
	}
	root.required("message")
	if id := root.get("id"); id.Type == gjson.JSON || id.IsBool() {
		root.mistyped("id", "a string or a number", *id)
	}
	p.missing = readContext(&root)
	p.assessment.read(&root, readEvidence(&root, now))
	p.Delivery = readDelivery(&root)
	if len(issues) > 0 {
		return nil, &InvalidError{ID: p.ID, Meta: p.Meta, Issues: issues}
	}
	return p, nil
}

// validJSON uses the faster check unless data is large enough to nest deeper
// than a stack should go, to which only the slower one sets a limit.
func validJSON(data []byte) bool {
	const smallPacket = 16 << 10
	if len(data) < smallPacket {
		return gjson.ValidBytes(data)
	}
	return json.Valid(data)
}

func echo(v *gjson.Result) json.RawMessage {
	if v.Type == gjson.Null {
		return nil
	}
	return jsonl.Compact([]byte(strings.ToValidUTF8(v.Raw, "\uFFFD")))
}

// readContext returns the essential context that is missing.
func readContext(root *object) (missing []string) {
	for _, field := range &essentialContext {
		if root.blank(field.ID) {
			missing = append(missing, field.ID)
		} else if field.ID != "evaluated_at" { // which is read with the evidence
			root.text(field.ID)
		}
	}
	return missing
}

func readDelivery(root *object) (d Delivery) {
	var o object
	if !root.child(&o, "delivery", deliveryKeys) {
		return d
	}
	name := func(key string) string {
		if v := o.get(key); v.Type == gjson.Number { // such as a user id
			return v.Raw
		}
		return strings.TrimSpace(o.text(key))
	}
	d = Delivery{Recipient: name("recipient"), Channel: name("channel"), Topic: name("topic")}
	if zone := strings.TrimSpace(o.text("timezone")); zone != "" {
		d.Zone = loadZone(zone)
		if d.Zone == nil {
			o.fault("timezone", "unknown time zone; use an IANA name such as Europe/Paris")
		}
	}
	if !o.blank("send_at") {
		d.SendAt, _ = o.instant("send_at")
		const lastYear = 9000 // with any cap's span added, a time must still fit RFC 3339
		if d.SendAt.Year() > lastYear {
			o.fault("send_at", "is too far away; check the year")
		}
	}
	return d
}

// zones remembers good names, since loading one costs more than a whole packet.
var zones sync.Map

func loadZone(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := clock.Zone(name)
	if err != nil || zone == time.Local { // "Local" is our zone, not the recipient's
		return nil
	}
	zones.Store(strings.Clone(name), zone)
	return zone
}

// An Issue is one fault of a packet. It never quotes the draft or the evidence.
type Issue struct {
	// Path is as in evidence[2].observed_at, or "$" for the packet as a whole.
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (i Issue) String() string { return i.Path + ": " + i.Message }

// An InvalidError lists every fault of a packet.
type InvalidError struct {
	ID, Meta json.RawMessage // the packet's, if it has them
	Issues   []Issue
}

func (e *InvalidError) Error() string {
	lines := make([]string, 0, 1+len(e.Issues))
	lines = append(lines, "invalid packet")
	for _, issue := range e.Issues {
		lines = append(lines, issue.String())
	}
	return strings.Join(lines, "\n  ")
}

// MarshalJSON writes the record that stands in the place of a result.
func (e *InvalidError) MarshalJSON() ([]byte, error) {
	return jsonl.Marshal(struct {
		ID     json.RawMessage `json:"id,omitempty"`
		Meta   json.RawMessage `json:"meta,omitempty"`
		Error  string          `json:"error"`
		Issues []Issue         `json:"issues"`
	}{ID: e.ID, Meta: e.Meta, Error: "invalid_packet", Issues: e.Issues})
}
