package store

import (
	"iter"
	"slices"
	"strings"
	"time"
)

const (
	outboxBucket = "outbox" // destination, seq → nothing, for every open delivery
	burstsBucket = "bursts" // destination → Burst
)

func (d Destination) key() []byte { return []byte(d.Channel + "\x00" + d.Target + "\x00") }

func (it *Item) owes(to Destination) bool {
	return slices.ContainsFunc(it.Deliveries, func(d Delivery) bool { return d.Open() && d.Destination() == to })
}

func (tx *Tx) indexOutbox(old, it *Item) {
	for _, d := range old.Deliveries {
		if to := d.Destination(); d.Open() && !it.owes(to) {
			tx.bucket(outboxBucket).delete(appendSeq(to.key(), it.Seq))
		}
	}
	for _, d := range it.Deliveries {
		if to := d.Destination(); d.Open() && !old.owes(to) {
			tx.bucket(outboxBucket).put(appendSeq(to.key(), it.Seq), nil)
		}
	}
}

// Owed yields the items after the one numbered after that have an open delivery
// to a destination, oldest first. Put none of them until the loop is over.
func (tx *Tx) Owed(to Destination, after uint64) iter.Seq[Item] {
	return tx.indexed(outboxBucket, to.key(), appendSeq(to.key(), after+1))
}

// Destinations lists those to which something is owed.
func (tx *Tx) Destinations() (all []Destination) {
	var from []byte
	for more := true; more; {
		more = false
		for key := range tx.bucket(outboxBucket).scan(nil, from) {
			parts := strings.SplitN(string(key), "\x00", 3)
			to := Destination{parts[0], parts[1]}
			all, from, more = append(all, to), appendSeq(to.key(), 1<<(8*seqLen)-1), true
			break
		}
	}
	return all
}

// A Burst is what a chat destination has been sent lately.
type Burst struct {
	// Singles holds the times of the latest single messages.
	Singles []time.Time `json:"singles"`
	// DigestAt is when the messages that did not fit are due, if there are any.
	DigestAt time.Time `json:"digest_at,omitzero"`
}

// Burst returns a destination's recent sends.
func (tx *Tx) Burst(to Destination) Burst {
	burst, _ := getJSON[Burst](tx.bucket(burstsBucket), to.key())
	return burst
}

// PutBurst saves a destination's recent sends.
func (tx *Tx) PutBurst(to Destination, burst Burst) {
	putJSON(tx.bucket(burstsBucket), to.key(), burst)
}
