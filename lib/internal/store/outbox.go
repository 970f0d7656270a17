package store

import (
	"iter"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
)

const (
	outboxBucket = "outbox"       // destination, seq → nothing, for every open delivery
	kindsBucket  = "outbox_kinds" // the same, with the item's kind before seq
	burstsBucket = "bursts"       // destination → Burst
	pausesBucket = "pauses"       // destination → Pause
)

func queueKey(d item.Destination) []byte { return []byte(d.Channel + "\x00" + d.Target + "\x00") }

func kindKey(d item.Destination, kind item.Kind) []byte {
	return append(queueKey(d), kind+"\x00"...)
}

func (tx *Tx) indexOutbox(old, it *item.Item) {
	tx.indexKinds(old, it)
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

// indexKinds leaves out stdout, which is never held back.
func (tx *Tx) indexKinds(old, it *item.Item) {
	isIndexed := func(d item.Delivery) bool { return d.Open() && d.Destination() != item.Stdout }
	isKept := func(d item.Delivery, other *item.Item) bool {
		return other.Owes(d.Destination()) && old.Kind() == it.Kind()
	}
	for _, d := range old.Deliveries {
		if isIndexed(d) && !isKept(d, it) {
			tx.bucket(kindsBucket).delete(appendSeq(kindKey(d.Destination(), old.Kind()), it.Seq))
		}
	}
	for _, d := range it.Deliveries {
		if isIndexed(d) && !isKept(d, old) {
			tx.bucket(kindsBucket).put(appendSeq(kindKey(d.Destination(), it.Kind()), it.Seq), nil)
		}
	}
}

// Owed yields the items after the one numbered after that have an open delivery
// to a destination, oldest first. Put none of them until the loop is over.
func (tx *Tx) Owed(to item.Destination, after uint64) iter.Seq[item.Item] {
	return tx.indexed(outboxBucket, queueKey(to), appendSeq(queueKey(to), after+1))
}

// OwedOfKinds is Owed for the items of these kinds, one kind after the other.
func (tx *Tx) OwedOfKinds(to item.Destination, kinds []item.Kind) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		for _, kind := range kinds {
			for it := range tx.indexed(kindsBucket, kindKey(to, kind), nil) {
				if !yield(it) {
					return
				}
			}
		}
	}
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
	// LastDigest is when the latest digest of such messages went.
	LastDigest time.Time `json:"last_digest,omitzero"`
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

// A Pause is a wait that a destination has asked for.
type Pause struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// Covers reports whether the pause is running at a time.
func (p Pause) Covers(t time.Time) bool { return !t.Before(p.From) && t.Before(p.Until) }

// Pause returns a destination's latest pause, which may be long over.
func (tx *Tx) Pause(to item.Destination) Pause {
	pause, _ := getJSON[Pause](tx.bucket(pausesBucket), queueKey(to))
	return pause
}

// PutPause saves a destination's pause.
func (tx *Tx) PutPause(to item.Destination, pause Pause) {
	putJSON(tx.bucket(pausesBucket), queueKey(to), pause)
}
