package contact

import (
	"slices"
	"sort"
	"time"

	"github.com/judge/judge/lib/internal/store"
)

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
	t.times = slices.Insert(t.times, sort.Search(len(t.times), func(i int) bool { return t.times[i].After(at) }), at)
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
		if end = t.times[first].Add(t.span); !end.After(at) {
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
