package press

import (
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// act does what a press asks for. It returns the answer to it, and whether it counted.
func (c *Collector) act(tx *store.Tx, from item.Destination, p triage.Press) (answer string, counted bool) {
	b, isGenuine := verify(tx, from, p.Token)
	if !isGenuine {
		return "", false
	}
	if p.Stranger {
		return c.Voice.NotYours(), false
	}
	it := &b.item
	if !it.Deliveries[b.row].Press(b.choice) {
		return c.Voice.Outcome(it.Route()), false
	}
	// A press on what is closed is used up too, or it could be replayed after a reopen.
	tx.Put(it)
	if it.Open() {
		c.choose(tx, &b, p.Age)
	}
	return c.Voice.Outcome(it.Route()), true
}

func (c *Collector) choose(tx *store.Tx, b *button, age time.Duration) {
	now := c.Now()
	it := &b.item
	desk := matter.NewDesk(tx, c.Matters(now))
	shown := matter.Shown{Item: it, At: it.Deliveries[b.row].Destination()}
	switch b.choice {
	case item.Done:
		desk.ResolveShown(shown, triage.ClosedByUser)
	case item.NotForMe:
		desk.MuteShown(shown)
	case item.Tomorrow:
		desk.SnoozeShown(shown, c.nextMorning(now.Add(-age)))
		it.Deliveries[b.row].Card.Reminds = true
		it.Remind(shown.At, now) // this machine may have slept through the morning
		tx.Put(it)
	}
}

const (
	morningHour = 8
	// Somebody who says "tomorrow" before this hour has not been to bed yet.
	nightEndsHour = 4
)

// nextMorning returns the time that "tomorrow" means to somebody who says it at said.
func (c *Collector) nextMorning(said time.Time) time.Time {
	said = said.In(c.Voice.Zone)
	year, month, day := said.Date()
	if said.Hour() >= nightEndsHour {
		day++
	}
	morning := time.Date(year, month, day, morningHour, 0, 0, 0, said.Location())
	for c.Quiet.Contains(morning) { // which is never the whole day
		morning = morning.Add(time.Minute)
	}
	return morning
}

// Remind owes the reminders that are due.
func (c *Collector) Remind() error {
	if len(c.Channels) == 0 {
		return nil
	}
	reminded := false
	err := c.State.Update(func(tx *store.Tx) error {
		for _, channel := range c.Channels {
			var due []item.Item
			for it := range tx.Untended(channel.To) {
				if it.Remind(channel.To, c.Now()) {
					due = append(due, it)
				}
			}
			for i := range due {
				tx.Put(&due[i])
				reminded = true
			}
		}
		return nil
	})
	if reminded {
		c.Wake()
	}
	return err
}
