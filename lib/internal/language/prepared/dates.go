package prepared

import (
	"time"

	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/triage"
)

func (m *Message) findDate(zone *time.Location) *triage.Occasion {
	return m.unlessPast(dates.Find(m.AsWritten(zone), m.datedWords(), zone))
}

// CheckDate holds a model's claim against the same words that Complete reads.
func (m *Message) CheckDate(claim dates.Claim, zone *time.Location) *triage.Occasion {
	written := *m.AsWritten(zone)
	written.Text = m.datedWords()
	return m.unlessPast(dates.Check(&written, claim, zone))
}

// datedWords is Body without a log, whose times are no events.
func (m *Message) datedWords() string {
	if m.logIsJudged {
		return zones.Join(m.zones, zones.Kind.IsWords)
	}
	return m.Body
}

// unlessPast catches a forwarded event that was ahead of its writer, and is over now.
func (m *Message) unlessPast(o *triage.Occasion) *triage.Occasion {
	if o != nil && m.Has(zones.Forwarded) && !o.Start.After(m.ReceivedAt) {
		o.Clear = false
	}
	return o
}

// AsWritten returns the message as its dates are to be read: with the time from
// which its "tomorrow" counts, and with "Re:" for any language's prefix of a reply.
// That time is a forwarded mail's own if the dates are in one. It is marked as
// assumed if that mail does not give it, or if mails of two days name dates.
func (m *Message) AsWritten(zone *time.Location) *triage.Message {
	forwards := m.Invitation == nil && m.Has(zones.Forwarded)
	if m.Subject == m.topic && !forwards {
		return m.Message
	}
	written := *m.Message
	written.Subject = m.topic
	if m.Reply {
		written.Subject = "Re: " + m.topic
	}
	if !forwards {
		return &written
	}

	var from time.Time
	for i, z := range m.datedZones(zone) {
		at := m.writtenAt(z, zone)
		if i == 0 {
			from = at
		}
		if at.IsZero() || at.In(zone).Format(time.DateOnly) != from.In(zone).Format(time.DateOnly) {
			written.TimeAssumed = true
		}
	}
	if !from.IsZero() {
		written.ReceivedAt = from
	}
	return &written
}

// datedZones returns the zones of words that name a date.
// A forward's subject was written with the forwarded mail, so it is read with it.
func (m *Message) datedZones(zone *time.Location) (dated []zones.Zone) {
	const enough = 8 // a message with more is a timetable, and nothing in it is clear
	for _, z := range m.zones {
		probe := triage.Message{ReceivedAt: m.ReceivedAt}
		if z.Kind == zones.Forwarded {
			probe.Subject = m.topic
		}
		if z.Kind.IsWords() && len(dated) < enough && dates.Find(&probe, z.Text, zone) != nil {
			dated = append(dated, z)
		}
	}
	return dated
}

// writtenAt returns when a zone was written, or the zero time.
func (m *Message) writtenAt(z zones.Zone, zone *time.Location) time.Time {
	if z.Origin == nil {
		return m.ReceivedAt
	}
	sent := z.Origin.Sent
	if sent.IsZero() {
		return sent
	}
	// The forwarder's program wrote the time by the forwarder's clock.
	if _, offset := m.ReceivedAt.Zone(); offset != 0 {
		zone = m.ReceivedAt.Location()
	}
	return time.Date(sent.Year(), sent.Month(), sent.Day(), sent.Hour(), sent.Minute(), 0, 0, zone)
}
