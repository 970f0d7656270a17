package store

import (
	"iter"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
)

const (
	outboxBucket = "outbox" // destination, seq → nothing, for every open delivery
	burstsBucket = "bursts" // destination → Burst
)

func queueKey(d item.Destination) []byte { return []byte(d.Channel + "\x00" + d.Target + "\x00") }

func (tx *Tx) indexOutbox(old, it *item.Item) {
	for _, d := range old.Deliveries {
		if to := d.Destination(); d.Open() && !it.Owes(to) {
			tx.bucket(outboxBucket).delete(appendSeq(queueKey(to), it.Seq))
		}
	}
	for _, d := range it.Deliveries {
		if to := d.Destination(); d.Open() && !old.Owes(to) {
			tx.bucket(outboxBucket).put(appendSeq(queueKey(to), it.Seq), nil)
		}
	}
}

// Owed yields the items after the one numbered after that have an open delivery
// to a destination, oldest first. Put none of them until the loop is over.
func (tx *Tx) Owed(to item.Destination, after uint64) iter.Seq[item.Item] {
	return tx.indexed(outboxBucket, queueKey(to), appendSeq(queueKey(to), after+1))
}

// Destinations lists those to which something is owed.
func (tx *Tx) Destinations() []item.Destination {
	var all []item.Destination
	var from []byte
	for {
		to, found := tx.firstDestination(from)
		if !found {
			return all
		}
		all = append(all, to)
		from = appendSeq(queueKey(to), lastSeq) // past the rest of its queue
	}
}

func (tx *Tx) firstDestination(from []byte) (item.Destination, bool) {
	for key := range tx.bucket(outboxBucket).scan(nil, from) {
		channel, rest, _ := strings.Cut(string(key), "\x00")
		target, _, whole := strings.Cut(rest, "\x00")
		if !whole {
			tx.bucket(outboxBucket).damaged()
		}
		return item.Destination{Channel: channel, Target: target}, whole
	}
	return item.Destination{}, false
}

// A Burst is what a chat destination has been sent lately.
type Burst struct {
	// Singles holds the times of the latest single messages.
	Singles []time.Time `json:"singles"`
	// Urgent holds those of the messages of priority now, which are counted apart.
	Urgent []time.Time `json:"urgent,omitempty"`
	// DigestAt is when the messages that did not fit are due, if there are any.
	DigestAt time.Time `json:"digest_at,omitzero"`
}

// Burst returns a destination's recent sends.
func (tx *Tx) Burst(to item.Destination) Burst {
	burst, _ := getJSON[Burst](tx.bucket(burstsBucket), queueKey(to))
	return burst
}

// PutBurst saves a destination's recent sends.
func (tx *Tx) PutBurst(to item.Destination, burst Burst) {
	putJSON(tx.bucket(burstsBucket), queueKey(to), burst)
}
