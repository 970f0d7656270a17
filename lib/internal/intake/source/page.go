package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Mail is moved, copied and renumbered, so no position says all that has been
// seen. It is looked up by its identity instead, a page of it in one lease.
const (
	pageMessages = 200
	pageBytes    = 8 << 20
	pageNames    = 20_000
)

// identityMark comes between a cursor's own mark and the identity of its message.
const identityMark = "~"

// An entry is a message to look up, or the bad input in its place.
type entry struct {
	mail.Mail
	bad error
	// name, if set, tells the entry without reading it, as a file's name does.
	name string
	// after, if set, is the position that the entry's commit moves the feed to.
	after store.Position
	start int64 // in an mbox

	identity string
	known    bool
}

// A page gathers entries, and sends those that nobody has committed.
type page struct {
	*feed
	entries []entry
	bytes   int
	// settled is the start of the last entry that was passed before any was sent.
	settled int64
}

func (p *page) add(ctx context.Context, e entry) error {
	p.entries, p.bytes = append(p.entries, e), p.bytes+len(e.Text)+len(e.Raw)
	if len(p.entries) < pageMessages && p.bytes < pageBytes && p.State != nil {
		return nil
	}
	return p.flush(ctx)
}

func (p *page) flush(ctx context.Context) error {
	entries := p.entries
	if p.entries, p.bytes = nil, 0; len(entries) == 0 {
		return nil
	}
	for i := range entries {
		if e := &entries[i]; e.bad == nil {
			e.Source = cmp.Or(e.Source, p.Source)
			e.Identify()
			e.identity = triage.Hash(e.Source, e.ItemID, e.Revision)
		}
	}
	err := p.view(func(tx *store.Tx) {
		for i := range entries {
			e := &entries[i]
			_, match := tx.Find(e.Source, e.ItemID, e.Revision)
			e.known = match == store.Repeat || tx.Done(p.stored.Key, cmp.Or(e.identity, e.name))
		}
	})
	for i := 0; i < len(entries) && err == nil; i++ {
		if err = p.pass(ctx, &entries[i]); !p.sent {
			p.settled = entries[i].start
		}
	}
	if err == nil && len(p.done) >= pageNames {
		return p.save()
	}
	return err
}

func (p *page) pass(ctx context.Context, e *entry) error {
	name := cmp.Or(e.identity, e.name)
	switch {
	case e.known:
		p.markDone(e.name)
		return nil
	case p.handled[name]:
		return nil
	case e.bad != nil:
		p.markDone(e.name)
		return send(ctx, p.results, result{err: e.bad})
	case p.tooOld(e.Arrived):
		p.markDone(cmp.Or(e.name, e.identity))
		return nil
	}
	if p.tracked() {
		p.handled[name] = true
	}
	e.after.Mark += identityMark + e.identity
	return p.send(ctx, e.Message, e.after)
}

// markDone lets later runs pass the thing of this name without reading it.
func (f *feed) markDone(name string) {
	if name != "" && f.tracked() {
		f.done, f.dirty, f.handled[name] = append(f.done, name), true, true
	}
}

// notDone drops the things that this run or an earlier one is finished with.
func notDone[T any](f *feed, things []T, name func(T) string) (left []T, err error) {
	things = slices.DeleteFunc(things, func(t T) bool { return f.handled[name(t)] })
	if f.State == nil {
		return things, nil
	}
	for chunk := range slices.Chunk(things, pageNames) {
		err := f.view(func(tx *store.Tx) {
			for _, t := range chunk {
				if !tx.Done(f.stored.Key, name(t)) {
					left = append(left, t)
				} else if f.Follow {
					f.handled[name(t)] = true
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return left, nil
}
