package ledger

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
	read       map[string][]store.Send
}

func (b *Batch) view(tx *store.Tx) *view {
	var longest time.Duration
	for _, c := range b.Policy.caps {
		longest = max(longest, c.span)
	}
	now := b.Now() // after the wait for the lease
	v := &view{Batch: b, tx: tx, now: now, since: now.Add(-longest), read: map[string][]store.Send{}}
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
func (v *view) sent(recipient string) []store.Send {
	sends, ok := v.read[recipient]
	if !ok {
		sends = merge(v.tx.SendsSince(recipient, v.since), v.assumed[recipient])
		v.read[recipient] = sends
	}
	return sends
}

// add counts a packet as sent now.
func (v *view) add(packet *rubric.Packet) {
	s := sendOf(packet.Delivery, v.now)
	s.ID, s.Reserved = idOf(packet), true
	if v.reserve {
		v.tx.AddSend(s)
	}
	for _, key := range slices.Compact([]string{s.Recipient, ""}) {
		if sends, used := v.read[key]; used {
			i, _ := slices.BinarySearchFunc(sends, s.At.Add(time.Second), func(s store.Send, t time.Time) int { return s.At.Compare(t) })
			if v.read[key] = slices.Insert(sends, i, s); !v.reserve {
				v.assumed[key] = append(v.assumed[key], s)
			}
		}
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
	slices.SortStableFunc(recorded, func(a, b store.Send) int { return a.At.Compare(b.At) })
	return recorded
}
