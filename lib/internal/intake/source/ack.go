package source

import "github.com/judge/judge/lib/internal/store"

// acks are the cursors that have been written but may still be in a buffer.
type acks struct {
	furthest map[string]store.Cursor
	done     []feedName
}

type feedName struct{ feed, name string }

// Wrote notes that the message with this cursor was written to the output. It
// does nothing unless Options.AckPrinted is set.
func (s *Set) Wrote(cursor string) {
	if !s.opts.AckPrinted {
		return
	}
	c, ok := store.ParseCursor(cursor)
	if !ok {
		return
	}
	if s.acks.furthest == nil {
		s.acks.furthest = map[string]store.Cursor{}
	}
	s.acks.furthest[c.Feed] = s.acks.furthest[c.Feed].Then(c)
	// No item is stored, so the feed must remember the message.
	if c.Identity != "" {
		s.acks.done = append(s.acks.done, feedName{feed: c.Feed, name: c.Identity})
	}
}

// Flushed says that all that was written has left the process, and commits it.
func (s *Set) Flushed() error {
	pending := s.acks
	s.acks = acks{}
	if len(pending.furthest) == 0 || s.opts.State == nil {
		return nil
	}
	return s.opts.State.Update(func(tx *store.Tx) error {
		for _, c := range pending.furthest {
			if tx.CheckCursor(c) == nil {
				tx.Advance(c)
			}
		}
		for _, d := range pending.done {
			tx.MarkDone(d.feed, d.name)
		}
		return nil
	})
}
