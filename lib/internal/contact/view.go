package contact

import (
	"maps"
	"slices"
	"sort"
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
	v := &view{
		Batch:   b,
		tx:      tx,
		now:     now,
		since:   now.Add(-longest),
		sends:   map[string][]store.Send{},
		tallies: map[group]*tally{},
	}
	if b.assumed == nil {
		b.assumed = map[string][]store.Send{}
	}
	if b.swept.Before(v.since) { // so that an endless stream does not remember for ever
		for recipient, sends := range b.assumed {
			b.assumed[recipient] = slices.DeleteFunc(sends, func(s store.Send) bool {
				return s.At.Before(v.since)
			})
		}
		maps.DeleteFunc(b.assumed, func(_ string, sends []store.Send) bool { return len(sends) == 0 })
		b.swept = now
	}
	return v
}

// sent returns the sends that count against a cap, for a message like s.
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
	s.ID = idOf(packet)
	s.Reserved = true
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

// A tally is the sends that count against one cap, for one message.
type tally struct {
	most  int
	span  time.Duration
	times []time.Time // oldest first
}

// applies reports whether s has every field that the cap is by.
func (c *Cap) applies(s store.Send) bool {
	return !slices.ContainsFunc(c.By, func(field string) bool { return fieldOf(&s, field) == "" })
}

// tally counts the sends that agree with s. One that was recorded with no
// channel or topic might have had any, so it agrees with all.
func (c *Cap) tally(s store.Send, sends []store.Send) *tally {
	t := &tally{most: *c.Max, span: c.span}
	for _, other := range sends {
		differs := func(field string) bool {
			value := fieldOf(&other, field)
			return value != "" && value != fieldOf(&s, field)
		}
		if !slices.ContainsFunc(c.By, differs) {
			t.add(other.At)
		}
	}
	return t
}

func (t *tally) add(at time.Time) {
	firstLater := sort.Search(len(t.times), func(i int) bool { return t.times[i].After(at) })
	t.times = slices.Insert(t.times, firstLater, at)
}

// next returns the first instant from at on when one more send keeps within the
// cap, or zero for never.
func (t *tally) next(at time.Time) time.Time {
	if t.most == 0 {
		return time.Time{}
	}
	for {
		end, full := t.fullUntil(at)
		if !full {
			return at
		}
		at = end
	}
}

// fullUntil looks for the latest run of sends that fills the cap and shares a
// span with at. Sends later than at count too: one may be scheduled, or come
// from a rival whose clock ran a moment ahead.
func (t *tally) fullUntil(at time.Time) (end time.Time, full bool) {
	inReach, _ := slices.BinarySearchFunc(t.times, at.Add(t.span), time.Time.Compare)
	for first := inReach - t.most; first >= 0; first-- {
		end = t.times[first].Add(t.span)
		if !end.After(at) {
			break
		}
		if t.times[first+t.most-1].Before(end) {
			return end, true
		}
	}
	return time.Time{}, false
}

func fieldOf(s *store.Send, field string) string {
	switch field {
	case "channel":
		return s.Channel
	case "topic":
		return s.Topic
	}
	return s.Recipient
}
