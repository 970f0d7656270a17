package store

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

// item is the stored form of an item, for both directions. The order is part of
// the file format.
func (c *codec) item(it *item.Item) {
	c.words(&it.Source, &it.ItemID, &it.Revision, &it.Verdict.Category)
	c.words((*string)(&it.Decision), (*string)(&it.Why), (*string)(&it.Status), &it.EventID)
	c.flags(&it.Verdict.Action, &it.Verdict.Unsure, &it.Verdict.Clear, &it.Verdict.Fallback, &it.Pruned,
		&it.Verdict.Offline, &it.Verdict.Firm, &it.Promised, &it.Reopened, &it.Covered, &it.Recurs)
	c.time(&it.ReceivedAt)
	c.time(&it.DecidedAt)

	codeList(c, &it.Deliveries, (*codec).delivery)

	// An item of format 1 ends here.
	if c.reading && len(c.data) == 0 {
		if it.Status != triage.Queued {
			it.Show(it.DecidedAt) // so that it lapses when it would have
		}
		return
	}
	c.words((*string)(&it.Verdict.Priority), (*string)(&it.ResolvedBy))
	it.Matter = c.number(it.Matter)
	it.Count = int(c.number(uint64(it.Count)))
	c.optionalTimes(&it.Times.Shown, &it.Times.Due, &it.Times.Over, &it.Times.SnoozedUntil, &it.LastHeard)
}

func (c *codec) delivery(d *item.Delivery) {
	c.words(&d.Channel, &d.Target, (*string)(&d.Status), &d.ID, &d.Error, &d.Owner)
	c.flags(&d.Calendar, &d.Digest, &d.MaybeRepeat, &d.Amends,
		&d.Card.Dealt, &d.Card.Withdrawn, &d.Card.Reminds, &d.Card.IsReminder,
		&d.Card.Pressed[item.Done], &d.Card.Pressed[item.Tomorrow], &d.Card.Pressed[item.NotForMe], &d.Card.Outdated)
}

func encodeItem(it *item.Item) []byte {
	const usualItem, usualRow = 80, 32 // bytes, so that the buffer seldom grows
	c := codec{data: make([]byte, 0, usualItem+len(it.ItemID)+usualRow*len(it.Deliveries))}
	c.item(it)
	return c.data
}

func decodeItem(seq uint64, data []byte) (it item.Item, ok bool) {
	it.Seq = seq
	c := codec{data: data, reading: true}
	c.item(&it)
	return it, !c.short
}

// vocabulary lists the words that are stored as one byte. It is part of the
// file format, its length included.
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

// number writes n and returns it, or returns the number that it reads.
func (c *codec) number(n uint64) uint64 {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, n)
		return n
	}
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.short = true
		return 0
	}
	c.data = c.data[size:]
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
	for _, word := range words {
		if c.reading {
			*word = c.readWord()
		} else {
			c.writeWord(*word)
		}
	}
}

func (c *codec) readWord() string {
	code := c.number(0)
	if code < uint64(len(vocabulary)) {
		return vocabulary[code]
	}
	n := c.bounded(code - uint64(len(vocabulary)))
	word := string(c.data[:n])
	c.data = c.data[n:]
	return word
}

func (c *codec) writeWord(word string) {
	if i := slices.Index(vocabulary[:], word); i >= 0 {
		c.number(uint64(i))
		return
	}
	c.number(uint64(len(vocabulary) + len(word)))
	c.data = append(c.data, word...)
}

// flags stores booleans as the bits of one number, so more can be added at the end.
func (c *codec) flags(flags ...*bool) {
	var bits uint64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	bits = c.number(bits)
	if c.reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// time keeps whole seconds.
func (c *codec) time(t *time.Time) {
	seconds := c.number(uint64(t.Unix()))
	if c.reading {
		*t = time.Unix(int64(seconds), 0).UTC()
	}
}

// optionalTimes stores which of the times are set, and then those.
func (c *codec) optionalTimes(times ...*time.Time) {
	var set uint64
	for i, t := range times {
		if !t.IsZero() {
			set |= 1 << i
		}
	}
	set = c.number(set)
	for i, t := range times {
		if set&(1<<i) != 0 {
			c.time(t)
		}
	}
}

func (c *codec) numbers(list *[]uint64) {
	codeList(c, list, func(c *codec, n *uint64) { *n = c.number(*n) })
}

// codeList stores a list's length, and then each of its values.
func codeList[T any](c *codec, list *[]T, code func(*codec, *T)) {
	n := c.length(len(*list))
	if c.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		code(c, &(*list)[i])
	}
}
