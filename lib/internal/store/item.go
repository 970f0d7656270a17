package store

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/judge/judge/lib/triage"
)

// An Item is where one revision of one message stands. Its text is kept apart,
// as a record, so that a change of status rewrites little.
type Item struct {
	// Seq numbers the items in order of arrival. It is 0 until the first Put.
	Seq uint64

	Source, ItemID, Revision string
	ReceivedAt               time.Time
	// DecidedAt is when the decision was made; lapsing counts from it.
	DecidedAt time.Time
	Gist      Gist

	Decision   triage.Decision
	Why        triage.Why
	Status     triage.Status
	EventID    string
	Deliveries []Delivery
	// Pruned says that the record is gone.
	Pruned bool

	stored []byte // the encoding in the file, from which Put updates the indexes
}

// A Gist is the part of a verdict that a decision depends on.
type Gist struct {
	Category string `json:"category"`
	Action   bool   `json:"action,omitempty"`
	Unsure   bool   `json:"unsure,omitempty"`
	Clear    bool   `json:"clear,omitempty"`
	Fallback bool   `json:"fallback,omitempty"`
}

// GistOf returns a verdict's gist.
func GistOf(v triage.Verdict) Gist {
	return Gist{v.Category, v.Action, v.Unsure, v.Event != nil && v.Event.Clear, v.Fallback != ""}
}

// A Delivery is one row of the outbox and, once sent, its receipt.
type Delivery struct {
	triage.Delivery
	// Target tells destinations of one channel type apart.
	Target   string `json:"target,omitempty"`
	Calendar bool   `json:"calendar,omitempty"`
	// Owner holds the claim while the status is "sending".
	Owner string `json:"-"`
}

// Destination names the queue that the row waits in.
func (d Delivery) Destination() Destination { return Destination{d.Channel, d.Target} }

// Open reports whether the row is still to be delivered.
func (d Delivery) Open() bool { return d.Status == triage.Owed || d.Status == triage.Sending }

// A Destination is a channel type and a hash of its target.
type Destination struct{ Channel, Target string }

// Row returns the item's latest delivery to a destination, or nil.
func (it *Item) Row(to Destination) *Delivery {
	for i := range slices.Backward(it.Deliveries) {
		if it.Deliveries[i].Destination() == to {
			return &it.Deliveries[i]
		}
	}
	return nil
}

// Pending reports whether the item waits for the user.
func (it *Item) Pending() bool {
	return !it.Pruned && (it.Status == triage.Queued || it.Status == triage.Notified || it.Status == triage.InReview)
}

// Route is the item as users see it.
func (it *Item) Route() triage.Route {
	route := triage.Route{Decision: it.Decision, Why: it.Why, Status: it.Status, Handle: Handle(it.Seq), EventID: it.EventID}
	for _, d := range it.Deliveries {
		route.Deliveries = append(route.Deliveries, d.Delivery)
	}
	return route
}

// fields is the stored form of an item, for both directions. The order is part
// of the file format.
func (it *Item) fields(c *codec) {
	c.words(&it.Source, &it.ItemID, &it.Revision, &it.Gist.Category,
		(*string)(&it.Decision), (*string)(&it.Why), (*string)(&it.Status), &it.EventID)
	c.flags(&it.Gist.Action, &it.Gist.Unsure, &it.Gist.Clear, &it.Gist.Fallback, &it.Pruned)
	c.time(&it.ReceivedAt)
	c.time(&it.DecidedAt)
	if n := c.length(len(it.Deliveries)); c.reading && n > 0 {
		it.Deliveries = make([]Delivery, n)
	}
	for i := range it.Deliveries {
		d := &it.Deliveries[i]
		c.words(&d.Channel, &d.Target, (*string)(&d.Status), &d.ID, &d.Error, &d.Owner)
		c.flags(&d.Calendar, &d.Digest, &d.MaybeRepeat)
	}
}

func (it *Item) encode() []byte {
	c := codec{data: make([]byte, 0, 64+len(it.ItemID)+32*len(it.Deliveries))}
	it.fields(&c)
	return c.data
}

func decodeItem(seq uint64, data []byte) (it Item, ok bool) {
	it.Seq, it.stored = seq, slices.Clone(data)
	c := codec{data: it.stored, reading: true}
	it.fields(&c)
	return it, !c.short
}

// vocabulary lists the words that are stored as one byte. It is part of the
// file format: a change needs a new version.
var vocabulary = [...]string{
	"", "default", "stdout", "request", "event", "event_change", "deadline", "alert", "info", "noise",
	"register", "notify", "review", "dismiss", "clear_event", "needs_action", "unsure_action", "unsure", "no_action",
	"queued", "notified", "registered", "dismissed", "seen", "resolved", "owed", "sending", "sent",
}

// A codec writes values to data, or reads them from it.
type codec struct {
	data    []byte
	reading bool
	short   bool // data ended too soon
}

func (c *codec) number(n uint64) uint64 {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, n)
		return n
	}
	n, size := binary.Uvarint(c.data)
	c.data, c.short = c.data[max(size, 0):], c.short || size <= 0
	return n
}

func (c *codec) length(n int) int { return c.bounded(c.number(uint64(n))) }

// bounded keeps a damaged length from reaching past the data.
func (c *codec) bounded(n uint64) int {
	if c.reading && n > uint64(len(c.data)) {
		c.short = true
		return 0
	}
	return int(n)
}

// words stores each string as its place in the vocabulary, or else as its
// length, offset by the size of the vocabulary, and its bytes.
func (c *codec) words(words ...*string) {
	const known = uint64(len(vocabulary))
	for _, word := range words {
		if c.reading {
			if code := c.number(0); code < known {
				*word = vocabulary[code]
			} else {
				n := c.bounded(code - known)
				*word, c.data = string(c.data[:n]), c.data[n:]
			}
		} else if i := slices.Index(vocabulary[:], *word); i >= 0 {
			c.number(uint64(i))
		} else {
			c.number(known + uint64(len(*word)))
			c.data = append(c.data, *word...)
		}
	}
}

func (c *codec) flags(flags ...*bool) {
	var bits uint64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if bits = c.number(bits); c.reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// time keeps whole seconds.
func (c *codec) time(t *time.Time) {
	if seconds := c.number(uint64(t.Unix())); c.reading {
		*t = time.Unix(int64(seconds), 0).UTC()
	}
}
