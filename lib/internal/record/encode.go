package record

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// Append appends a record as a JSON object: the fields that it was read with,
// then those filled in since, then its verdict and, if it has one, its route.
func Append(dst []byte, r *triage.Record) []byte {
	dst, _ = appendFields(dst, &r.Message)
	dst = appendVerdict(jsonl.AppendKey(dst, "verdict"), &r.Verdict)
	if r.Route.Decision != "" {
		dst = appendRoute(jsonl.AppendKey(dst, "route"), &r.Route)
	}
	return append(dst, '}')
}

// AppendFilled is Append with no route. If the record was read with its verdict,
// and that is unchanged, the verdict passes through as it was written.
func AppendFilled(dst []byte, r *triage.Record) []byte {
	var verdict string
	dst, verdict = appendFields(dst, &r.Message)
	if verdict == "" || !says(verdict, &r.Verdict) {
		return append(appendVerdict(jsonl.AppendKey(dst, "verdict"), &r.Verdict), '}')
	}
	return append(append(jsonl.AppendKey(dst, "verdict"), verdict...), '}')
}

// says reports whether a verdict's JSON reads as v, with no preset or zone to help.
func says(object string, v *triage.Verdict) bool {
	read, err := stored.verdict(object, triage.Preset{})
	if read.Event != nil && v.Event != nil && read.Event.Start.Equal(v.Event.Start) && read.Event.Clear == v.Event.Clear {
		read.Event = v.Event
	}
	return err == nil && read == *v
}

// AppendRouted appends a record that has no route yet, with this one.
func AppendRouted(dst, record []byte, r *triage.Route) []byte {
	dst = append(dst, record[:len(record)-1]...)
	return append(appendRoute(jsonl.AppendKey(dst, "route"), r), '}')
}

// appendFields opens an object with the message's fields, each in the place
// where it was read. It returns the verdict that was read instead of writing it.
func appendFields(dst []byte, m *triage.Message) (_ []byte, oldVerdict string) {
	var written [fieldCount]bool
	dst = append(dst, '{')
	for key, value := range jsonl.Fields(string(m.Raw)) {
		switch f := exactField(key); {
		case f == verdict && value[0] == '{':
			oldVerdict = value
		case f == verdict || f == route || written[f]:
		case keeps(f, value, m):
			if dst[len(dst)-1] != '{' {
				dst = append(dst, ',')
			}
			dst = append(append(jsonl.AppendString(dst, key), ':'), value...)
			written[f] = f != unknown
		default:
			dst, written[f] = appendField(dst, f, m), true
		}
	}
	for _, f := range [...]field{source, itemID, revision, from, to, subject, thread, context, text, receivedAt, truncated, invitation, cursor} {
		if !written[f] {
			dst = appendField(dst, f, m)
		}
	}
	return dst, oldVerdict
}

// keeps reports whether a field passes through as it was written.
func keeps(f field, value string, m *triage.Message) bool {
	switch f {
	case text:
		return spells(value, m.Text)
	case itemID:
		return spells(value, m.ItemID)
	case source, revision, receivedAt:
		return false
	case from:
		return people(value) == m.From || m.From == ""
	case cursor:
		return m.Cursor == "" || scalar(value) == m.Cursor
	case truncated:
		return !m.Truncated
	}
	return true
}

// spells reports whether value is s in quotes, with no escapes.
func spells(value, s string) bool {
	return len(value) == len(s)+2 && value[0] == '"' && value[1:len(s)+1] == s && !strings.Contains(s, `\`)
}

func appendField(dst []byte, f field, m *triage.Message) []byte {
	switch f {
	case source:
		return appendString(dst, "source", m.Source)
	case itemID:
		return appendString(dst, "item_id", m.ItemID)
	case revision:
		return appendString(dst, "revision", m.Revision)
	case text:
		return appendString(dst, "text", m.Text)
	case receivedAt:
		return appendTime(dst, "received_at", m.ReceivedAt)
	case from:
		return appendOptional(dst, "from", m.From)
	case to:
		return appendOptional(dst, "to", m.To)
	case subject:
		return appendOptional(dst, "subject", m.Subject)
	case thread:
		return appendOptional(dst, "thread", m.Thread)
	case context:
		return appendOptional(dst, "context", m.Context)
	case cursor:
		return appendOptional(dst, "cursor", m.Cursor)
	case truncated:
		return appendIfTrue(dst, "truncated", m.Truncated)
	case invitation:
		if m.Invitation != nil {
			if value, err := jsonl.Marshal(m.Invitation); err == nil { // it fails only past the year 9999
				return append(jsonl.AppendKey(dst, "invitation"), value...)
			}
		}
	}
	return dst
}

func appendVerdict(dst []byte, v *triage.Verdict) []byte {
	dst = appendString(append(dst, '{'), "category", v.Category)
	dst = strconv.AppendBool(jsonl.AppendKey(dst, "action"), v.Action)
	p := min(max(v.PAction, 0), 1)
	if math.IsNaN(p) {
		p = 0.5
	}
	dst = strconv.AppendFloat(jsonl.AppendKey(dst, "p_action"), p, 'f', -1, 64)
	dst = strconv.AppendBool(jsonl.AppendKey(dst, "unsure"), v.Unsure)
	dst = appendString(dst, "reason", v.Reason)
	if e := v.Event; e != nil {
		dst = append(jsonl.AppendKey(dst, "event"), '{')
		dst = appendOptional(appendOptional(appendOptional(dst, "title", e.Title), "date", e.Date), "time", e.Time)
		dst = appendTime(appendTime(dst, "start", e.Start), "end", e.End)
		dst = append(strconv.AppendBool(jsonl.AppendKey(dst, "clear"), e.Clear), '}')
	}
	dst = appendString(dst, "backend", v.Backend)
	return append(appendOptional(dst, "fallback", v.Fallback), '}')
}

func appendRoute(dst []byte, r *triage.Route) []byte {
	dst = appendString(append(dst, '{'), "decision", string(r.Decision))
	dst = appendString(appendString(dst, "why", string(r.Why)), "status", string(r.Status))
	dst = appendOptional(appendOptional(dst, "handle", r.Handle), "event_id", r.EventID)
	dst = appendIfTrue(appendIfTrue(dst, "repeat", r.Repeat), "maybe_repeat", r.MaybeRepeat)
	if len(r.Deliveries) > 0 {
		dst = append(jsonl.AppendKey(dst, "deliveries"), '[')
		for _, d := range r.Deliveries {
			dst = appendString(appendString(append(dst, '{'), "channel", d.Channel), "status", string(d.Status))
			dst = appendIfTrue(appendOptional(dst, "delivery_id", d.ID), "digest", d.Digest)
			dst = appendOptional(appendIfTrue(dst, "maybe_repeat", d.MaybeRepeat), "error", d.Error)
			dst = append(dst, '}', ',')
		}
		dst[len(dst)-1] = ']'
	}
	return append(dst, '}')
}

func appendString(dst []byte, key, value string) []byte {
	return jsonl.AppendString(jsonl.AppendKey(dst, key), value)
}

func appendOptional(dst []byte, key, value string) []byte {
	if value == "" {
		return dst
	}
	return appendString(dst, key, value)
}

func appendIfTrue(dst []byte, key string, value bool) []byte {
	if !value {
		return dst
	}
	return append(jsonl.AppendKey(dst, key), "true"...)
}

func appendTime(dst []byte, key string, t time.Time) []byte {
	if t.IsZero() {
		return dst
	}
	return append(t.AppendFormat(append(jsonl.AppendKey(dst, key), '"'), time.RFC3339Nano), '"')
}
