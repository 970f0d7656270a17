package contact

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/sending/recipient"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// holdoutCode is the reason code of a message that earned a send and was kept back.
const holdoutCode = "holdout"

// A history returns the sends that count against one cap, in one of its groups.
type history func(group) *tally

// Score decides on a packet at now, under a policy that is SelfContained.
func (p *Policy) Score(packet *rubric.Packet, now time.Time) *rubric.Result {
	return p.score(packet, now, nil)
}

// score decides on a packet at now. Only a policy with caps calls sent.
func (p *Policy) score(packet *rubric.Packet, now time.Time, sent history) *rubric.Result {
	send := sendOf(packet.Delivery, now)
	if p.MaxEvidenceAge != nil {
		packet = packet.WithEvidenceSince(send.At.Add(-time.Duration(*p.MaxEvidenceAge)))
	}
	zone := cmp.Or(packet.Delivery.Zone, p.defaultZone)
	result := p.scorer.Score(packet, p.objections(&send, zone, sent)...)
	result.Policy = p.id
	if send.At.After(now) {
		result.SendAt = send.At
	}
	if result.Decision == rubric.Send && p.holdsOut(send.Recipient) {
		result.KeepBack(holdoutCode, "It earned a send, but the recipient is in the holdout, to measure lift.")
	}
	return result
}

// holdsOut goes by the person and not the message, so that no other message can
// reach those who are compared. A larger share keeps all who were in a smaller one.
func (p *Policy) holdsOut(spelling string) bool {
	if p.Holdout == 0 {
		return false
	}
	sum := sha256.Sum256([]byte("holdout\x00" + p.HoldoutSeed + "\x00" + recipient.Key(spelling)))
	return float64(binary.BigEndian.Uint32(sum[:])) < p.Holdout*math.MaxUint32
}

// objections applies every contact rule that there are the fields for, and
// objects to the fields that are lacking. zone may be nil.
func (p *Policy) objections(send *store.Send, zone *time.Location, sent history) (list []rubric.Objection) {
	if p.suppressed.has(send.Recipient) {
		// No other rule matters, and its "wait until" would mislead.
		reason := "The recipient is on the suppression list."
		return []rubric.Objection{{Check: rubric.DeliveryAllowed, Code: "suppressed", Reason: reason}}
	}
	for _, field := range p.missingFields(send, zone) {
		field = "delivery." + field
		list = append(list, rubric.Objection{
			Code:    "missing_context:" + field,
			Reason:  "The contact rules need " + field + ".",
			Missing: field,
		})
	}
	tallies, reached := p.checkCaps(send, sent)
	until := p.nextAllowed(send.At, tallies, zone)
	if len(reached) > 0 {
		reason := "It would break the cap of " + strings.Join(reached, ", and of ") + "."
		list = append(list, rubric.Objection{Code: "cap_reached", Reason: reason, Until: until})
	}
	if zone == nil || p.schedule == nil {
		return list
	}
	local := send.At.In(zone)
	if p.QuietHours.Contains(local) {
		reason := "It is " + local.Format("15:04") + " for the recipient, in the quiet hours " +
			p.QuietHours.String() + "."
		list = append(list, rubric.Objection{Code: "quiet_hours", Reason: reason, Until: until})
	}
	if !p.schedule.inWindow(local) {
		reason := "It is " + local.Format("Monday 15:04") + " for the recipient, and messages go only " +
			p.schedule.describeWindows() + "."
		list = append(list, rubric.Objection{Code: "outside_send_window", Reason: reason, Until: until})
	}
	return list
}

// checkCaps returns a tally for each cap that applies, and names those that are full.
func (p *Policy) checkCaps(send *store.Send, sent history) (tallies []*tally, reached []string) {
	for i := range p.Caps {
		c := &p.Caps[i]
		if !c.applies(send) {
			continue
		}
		t := sent(c.groupOf(send))
		tallies = append(tallies, t)
		if !t.next(send.At).Equal(send.At) {
			reached = append(reached, c.String())
		}
	}
	return tallies, reached
}

// missingFields lists the fields of delivery that the rules need and do not have.
func (p *Policy) missingFields(send *store.Send, zone *time.Location) (fields []string) {
	var lacking []string
	if send.Recipient == "" && (p.suppressed != nil || p.Holdout > 0) {
		lacking = append(lacking, "recipient")
	}
	for i := range p.Caps {
		if p.Caps[i].covers(send) {
			lacking = append(lacking, p.Caps[i].lacks(send)...)
		}
	}
	for _, field := range capFields {
		if slices.Contains(lacking, field) {
			fields = append(fields, field)
		}
	}
	if zone == nil && p.schedule != nil {
		fields = append(fields, "timezone")
	}
	return fields
}

// nextAllowed returns the first instant from t on that every rule allows, or
// zero for never. Waiting out one rule can run into another, so it goes round
// until none moves the time.
func (p *Policy) nextAllowed(t time.Time, tallies []*tally, zone *time.Location) time.Time {
	for {
		start := t
		for _, tally := range tallies {
			t = tally.next(t)
			if t.IsZero() {
				return t
			}
		}
		if zone != nil && p.schedule != nil {
			t = p.schedule.next(t.In(zone))
		}
		if t.Equal(start) {
			return t
		}
	}
}

// sendOf spells a delivery as the ledger keeps it. A send_at that has passed
// means now: the packet's author must not be able to step around a rule with it.
func sendOf(d rubric.Delivery, now time.Time) store.Send {
	at := now
	if d.SendAt.After(now) {
		at = d.SendAt
	}
	return store.Send{
		Recipient: recipient.Tidy(d.Recipient),
		Channel:   fold(d.Channel),
		Topic:     fold(d.Topic),
		At:        at.UTC().Truncate(time.Second),
	}
}

// fold spells a channel, a topic or an event.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
