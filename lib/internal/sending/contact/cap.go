package contact

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/sending/recipient"
	"github.com/judge/judge/lib/internal/store"
)

// A Cap allows Max sends in any span of Per, among those that agree in the
// fields By. With Channel or Topic, it is about those alone.
type Cap struct {
	Max     *int     `json:"max"`
	Per     string   `json:"per"`
	By      []string `json:"by"`
	Channel []string `json:"channel,omitempty"`
	Topic   []string `json:"topic,omitempty"`

	span time.Duration
}

var capFields = []string{"recipient", "channel", "topic"}

// complete validates a cap as it was read, and fills in the rest.
func (c *Cap) complete(key string) error {
	var faults []error
	if c.Max == nil || *c.Max < 0 {
		faults = append(faults, fmt.Errorf("%s.max: give the most sends to allow, 0 or more", key))
	}
	var err error
	c.span, err = clock.ParseSpan(c.Per)
	if err != nil {
		faults = append(faults, fmt.Errorf("%s.per: %w", key, err))
	} else if c.span < time.Second {
		faults = append(faults, fmt.Errorf(`%s.per: give a length of time such as "12h", "7d" or "4w"`, key))
	}
	if c.By == nil {
		c.By = []string{"recipient"}
	}
	for i, field := range c.By {
		if !slices.Contains(capFields, field) {
			faults = append(faults, fmt.Errorf(
				"%s.by[%d]: unknown field %q; %s", key, i, field, suggest.Hint(field, capFields)))
		}
	}
	faults = append(faults, foldAll(c.Channel, key+".channel"), foldAll(c.Topic, key+".topic"))
	return errors.Join(faults...)
}

func foldAll(names []string, key string) error {
	for i := range names {
		names[i] = fold(names[i])
	}
	if slices.Contains(names, "") {
		return fmt.Errorf("%s: is blank; give a name, or leave the key out", key)
	}
	return nil
}

func (c *Cap) String() string {
	text := fmt.Sprintf("%d per %s in all", *c.Max, c.Per)
	if len(c.By) > 0 {
		text = fmt.Sprintf("%d per %s by %s", *c.Max, c.Per, strings.Join(c.By, " and "))
	}
	if len(c.Channel) > 0 {
		text += " on " + strings.Join(c.Channel, " or ")
	}
	if len(c.Topic) > 0 {
		text += " about " + strings.Join(c.Topic, " or ")
	}
	return text
}

// covers reports whether s may be one of the messages that the cap is about. A
// send with no channel or topic might have had any.
func (c *Cap) covers(s *store.Send) bool {
	among := func(names []string, name string) bool {
		return len(names) == 0 || name == "" || slices.Contains(names, name)
	}
	return among(c.Channel, s.Channel) && among(c.Topic, s.Topic)
}

func (c *Cap) isBy(field string) bool { return slices.Contains(c.By, field) }

// lacks lists the fields that the cap needs and s does not have.
func (c *Cap) lacks(s *store.Send) (fields []string) {
	if s.Recipient == "" && c.isBy("recipient") {
		fields = append(fields, "recipient")
	}
	if s.Channel == "" && (c.isBy("channel") || len(c.Channel) > 0) {
		fields = append(fields, "channel")
	}
	if s.Topic == "" && (c.isBy("topic") || len(c.Topic) > 0) {
		fields = append(fields, "topic")
	}
	return fields
}

// applies reports whether the cap is about s, and s has all that it needs.
func (c *Cap) applies(s *store.Send) bool { return c.covers(s) && c.lacks(s) == nil }

// A group is the messages that one cap counts together. The fields that the cap
// is not by are empty.
type group struct {
	cap                    *Cap
	person, channel, topic string
}

func (c *Cap) groupOf(s *store.Send) group {
	g := group{cap: c}
	if c.isBy("recipient") {
		g.person = recipient.Key(s.Recipient)
	}
	if c.isBy("channel") {
		g.channel = s.Channel
	}
	if c.isBy("topic") {
		g.topic = s.Topic
	}
	return g
}

// tally counts those of a person's sends, or of everybody's, that are in the group.
func (g group) tally(sends []store.Send) *tally {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	t := &tally{most: *g.cap.Max, span: g.cap.span}
	for i := range sends {
		s := &sends[i]
		if g.counts(s) && agree(g.channel, s.Channel) && agree(g.topic, s.Topic) {
			t.add(s.At)
		}
	}
	return t
}

// counts leaves a holdout out of a cap that recipients share, since it used none
// of that. It does fill its own recipient's caps: or else those who are held out
// would be chosen more often than the others, and not be like them.
func (g group) counts(s *store.Send) bool { return g.cap.covers(s) && (!s.Holdout || g.person != "") }

// A tally is the sends that count against one cap, for one message.
type tally struct {
	most  int
	span  time.Duration
	times []time.Time // oldest first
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
