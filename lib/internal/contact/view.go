package contact

import (
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// A view is the ledger as one lease of a batch sees it.
type view struct {
	*Batch
	tx         *store.Tx
	now, since time.Time
	sends      map[string][]store.Send // by recipient, or "" for anyone
	tallies    map[group]*tally
}

// A group is the messages that one cap counts together.
type group struct {
	cap    *Cap
	values [3]string // of capFields; "" for those that the cap is not by
}

func groupOf(c *Cap, s store.Send) group {
	g := group{cap: c}
	for i, field := range capFields {
		if slices.Contains(c.By, field) {
			g.values[i] = fieldOf(&s, field)
		}
	}
	return g
}

func (g group) recipient() string { return g.values[0] }

func (b *Batch) view(tx *store.Tx) *view {
	var longest time.Duration
	for _, c := range b.Policy.caps {
		longest = max(longest, c.span)
	}
	now := b.Now() // after the wait for the lease
	v := &view{Batch: b, tx: tx, now: now, since: now.Add(-longest), sends: map[string][]store.Send{}, tallies: map[group]*tally{}}
	if b.assumed == nil {
		b.assumed = map[string][]store.Send{}
	}
	if b.swept.Before(v.since) { // so that an endless stream does not remember for ever
		for recipient, sends := range b.assumed {
			b.assumed[recipient] = slices.DeleteFunc(sends, func(s store.Send) bool { return s.At.Before(v.since) })
		}
		maps.DeleteFunc(b.assumed, func(_ string, sends []store.Send) bool { return len(sends) == 0 })
		b.swept = now
	}
	return v
}

// sent is the view's history.
func (v *view) sent(c *Cap, s store.Send) *tally {
	g := groupOf(c, s)
	if v.tallies[g] == nil {
		sends, read := v.sends[g.recipient()]
		if !read {
			sends = merge(v.tx.SendsSince(g.recipient(), v.since), v.assumed[g.recipient()])
			v.sends[g.recipient()] = sends
		}
		v.tallies[g] = c.tally(s, sends)
	}
	return v.tallies[g]
}

// add counts a packet as sent now.
func (v *view) add(packet *rubric.Packet) {
	s := sendOf(packet.Delivery, v.now)
	s.ID, s.Reserved = idOf(packet), true
	recipients := map[string]bool{}
	for i := range v.Policy.caps {
		c := &v.Policy.caps[i]
		v.sent(c, s).add(s.At)
		recipients[groupOf(c, s).recipient()] = true
	}
	if v.reserve {
		v.tx.AddSend(s)
		return
	}
	for recipient := range recipients {
		v.assumed[recipient] = append(v.assumed[recipient], s)
	}
}

// idOf spells a packet's id as a send's is read: a number as it was written.
func idOf(packet *rubric.Packet) string {
	if id := gjson.ParseBytes(packet.ID); id.Type == gjson.String {
		return id.Str
	}
	return string(packet.ID)
}

// merge adds the assumed sends, except those that a sender further down the
// pipeline has recorded since.
func merge(recorded, assumed []store.Send) []store.Send {
	if len(assumed) == 0 {
		return recorded
	}
	unmatched := map[[2]string][]time.Time{}
	for _, s := range recorded {
		key := [2]string{s.Recipient, s.ID}
		unmatched[key] = append(unmatched[key], s.At)
	}
	for _, s := range assumed {
		key := [2]string{s.Recipient, s.ID}
		if i := slices.IndexFunc(unmatched[key], func(at time.Time) bool { return !at.Before(s.At) }); i >= 0 && s.ID != "" {
			unmatched[key] = unmatched[key][i+1:]
		} else {
			recorded = append(recorded, s)
		}
	}
	slices.SortFunc(recorded, func(a, b store.Send) int { return a.At.Compare(b.At) })
	return recorded
}
