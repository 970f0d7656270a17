package contact

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/sending/recipient"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// A view is the ledger as one lease of a batch sees it.
type view struct {
	*Batch
	tx         *store.Tx
	now, since time.Time
	sends      map[string][]store.Send // by person, or "" for anyone
	tallies    map[group]*tally
}

func (b *Batch) view(tx *store.Tx) *view {
	now := b.Now() // after the wait for the lease
	v := &view{
		Batch:   b,
		tx:      tx,
		now:     now,
		since:   now.Add(-b.Policy.Memory()),
		sends:   map[string][]store.Send{},
		tallies: map[group]*tally{},
	}
	if b.swept.Before(v.since) { // so that an endless stream does not remember for ever
		for person, sends := range b.assumed {
			b.assumed[person] = slices.DeleteFunc(sends, func(s store.Send) bool {
				return s.At.Before(v.since)
			})
		}
		maps.DeleteFunc(b.assumed, func(_ string, sends []store.Send) bool { return len(sends) == 0 })
		b.swept = now
	}
	return v
}

// score decides on a packet, and counts it against those that follow if it earned a send.
func (v *view) score(packet *rubric.Packet) Scored {
	result := v.Policy.score(packet, v.now, v.sent)
	if result.Decision != rubric.Send && !isHoldout(result) {
		return Scored{Result: result}
	}
	s := detach(sendOf(packet.Delivery, v.now))
	s.ID = idOf(packet)
	s.Holdout = isHoldout(result)
	s.Reserved = true
	v.count(s)
	if !v.reserve {
		return Scored{Result: result}
	}
	s.Scoring = scoringOf(result)
	if !s.Holdout && v.Policy.ReservationTTL != nil {
		s.ExpiresAt = s.At.Add(time.Duration(*v.Policy.ReservationTTL))
	}
	v.tx.AddSend(&s)
	return Scored{Result: result, slot: &s}
}

func isHoldout(r *rubric.Result) bool { return slices.Contains(r.ReasonCodes, holdoutCode) }

// detach copies a send's strings, which would keep their whole packet in memory.
func detach(s store.Send) store.Send {
	s.Recipient = strings.Clone(s.Recipient)
	s.Channel = strings.Clone(s.Channel)
	s.Topic = strings.Clone(s.Topic)
	return s
}

// sent is the view's history.
func (v *view) sent(g group) *tally {
	if v.tallies[g] == nil {
		sends, read := v.sends[g.person]
		if !read {
			sends = v.tx.Sends(store.SendRange{Recipient: g.person, Since: v.since})
			sends = merge(slices.DeleteFunc(sends, v.isVoid), v.assumed[g.person])
			v.sends[g.person] = sends
		}
		v.tallies[g] = g.tally(sends)
	}
	return v.tallies[g]
}

// isVoid reports whether an entry stands for nothing any more. Somebody who has
// left the holdout got no message, and need not wait for one.
func (v *view) isVoid(s store.Send) bool {
	return StatusOf(&s, v.now) == Expired || (s.Holdout && !v.Policy.holdsOut(s.Recipient))
}

// count adds a send to the tallies of this lease and, unless the ledger is about
// to have it, remembers it for the leases to come.
func (v *view) count(s store.Send) {
	var people []string
	for i := range v.Policy.Caps {
		g := v.Policy.Caps[i].groupOf(&s)
		if !g.counts(&s) {
			continue
		}
		v.sent(g).add(s.At)
		if !v.reserve && !slices.Contains(people, g.person) {
			people = append(people, g.person)
			v.assumed[g.person] = append(v.assumed[g.person], s)
		}
	}
}

// idOf spells a packet's id as a send's is read: a number as it was written.
func idOf(packet *rubric.Packet) string { return textOf(gjson.ParseBytes(packet.ID)) }

// merge adds the assumed sends, except those that a sender further down the
// pipeline has recorded since.
func merge(recorded, assumed []store.Send) []store.Send {
	if len(assumed) == 0 {
		return recorded
	}
	unmatched := map[[2]string][]time.Time{}
	for _, s := range recorded {
		key := [2]string{recipient.Key(s.Recipient), s.ID}
		unmatched[key] = append(unmatched[key], s.At)
	}
	for _, s := range assumed {
		key := [2]string{recipient.Key(s.Recipient), s.ID}
		i := slices.IndexFunc(unmatched[key], func(at time.Time) bool { return !at.Before(s.At) })
		if i >= 0 && s.ID != "" {
			unmatched[key] = unmatched[key][i+1:]
		} else {
			recorded = append(recorded, s)
		}
	}
	slices.SortFunc(recorded, func(a, b store.Send) int { return a.At.Compare(b.At) })
	return recorded
}
