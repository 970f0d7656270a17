package contact

import (
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// A history returns the sends that count against a cap, for a message like s.
type history func(c *Cap, s store.Send) *tally

// Score decides on a packet at now, under a policy that has no caps.
func (p *Policy) Score(packet *rubric.Packet, now time.Time) *rubric.Result {
	return p.score(packet, now, nil)
}

// score decides on a packet at now. Only a policy with caps calls sent.
func (p *Policy) score(packet *rubric.Packet, now time.Time, sent history) *rubric.Result {
	result := p.scorer.Score(packet, p.objections(packet.Delivery, now, sent)...)
	result.Policy = p.id
	return result
}

// objections applies every contact rule that d has the fields for, and objects
// to the fields that it lacks.
func (p *Policy) objections(d rubric.Delivery, now time.Time, sent history) (list []rubric.Objection) {
	for _, field := range p.missingFields(d) {
		field = "delivery." + field
		list = append(list, rubric.Objection{
			Code:    "missing_context:" + field,
			Reason:  "The contact rules need " + field + ".",
			Missing: field,
		})
	}
	var tallies []*tally
	var reached []string
	for i := range p.caps {
		c := &p.caps[i]
		send := sendOf(d, now)
		if !c.applies(send) {
			continue
		}
		t := sent(c, send)
		tallies = append(tallies, t)
		if !t.next(now).Equal(now) {
			reached = append(reached, c.String())
		}
	}
	until := p.nextAllowed(now, tallies, d.Zone)
	if len(reached) > 0 {
		reason := "It would break the cap of " + strings.Join(reached, ", and of ") + "."
		list = append(list, rubric.Objection{Code: "cap_reached", Reason: reason, Until: until})
	}
	if d.Zone != nil && p.quiet.Contains(now.In(d.Zone)) {
		localTime := now.In(d.Zone).Format("15:04")
		reason := "It is " + localTime + " for the recipient, in the quiet hours " + p.quiet.String() + "."
		list = append(list, rubric.Objection{Code: "quiet_hours", Reason: reason, Until: until})
	}
	return list
}

// missingFields lists the fields of delivery that the rules need and d does not have.
func (p *Policy) missingFields(d rubric.Delivery) (fields []string) {
	s := store.Send{Recipient: d.Recipient, Channel: d.Channel, Topic: d.Topic}
	for _, field := range capFields {
		needed := slices.ContainsFunc(p.caps, func(c Cap) bool { return slices.Contains(c.By, field) })
		if needed && fieldOf(&s, field) == "" {
			fields = append(fields, field)
		}
	}
	if d.Zone == nil && !p.quiet.IsZero() {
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
		if zone != nil {
			t = p.quiet.End(t.In(zone))
		}
		if t.Equal(start) {
			return t
		}
	}
}

// sendOf spells a send in the one way that the ledger keeps it. Case is folded
// in addresses but not in other recipients, which may be ids.
func sendOf(d rubric.Delivery, at time.Time) store.Send {
	if strings.Contains(d.Recipient, "@") {
		d.Recipient = strings.ToLower(d.Recipient)
	}
	// A substring would keep the whole packet in memory for as long as the send.
	trimmedCopy := func(s string) string { return strings.Clone(strings.TrimSpace(s)) }
	return store.Send{
		Recipient: trimmedCopy(d.Recipient),
		Channel:   trimmedCopy(strings.ToLower(d.Channel)),
		Topic:     trimmedCopy(strings.ToLower(d.Topic)),
		At:        at.UTC().Truncate(time.Second),
	}
}
