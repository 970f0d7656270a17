package source

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Mail is moved, copied and renumbered, so no position says all that has been
// seen. Each mail is looked up in the state file instead. That takes a lock, so
// it is done for a batch at a time.
const (
	batchMessages = 200
	batchBytes    = 8 << 20
	batchNames    = 20_000
)

// A batch is the entries that wait to be looked up.
type batch struct {
	entries []queued
	bytes   int
}

type queued struct {
	place.Entry
	identity  string // a hash of the message's source, id and revision; "" for bad input
	committed bool
}

// key names the entry in the feed's lists of what is dealt with.
func (q *queued) key() string { return cmp.Or(q.identity, q.Name) }

// mayRecur reports whether a stored message has come again with a later time than
// ever. The route stage decides whether that is a new episode.
func (q *queued) mayRecur(tx *store.Tx, stored *item.Item) bool {
	if q.IsMail() || !q.HasOwnTime() || !stored.IsHeardLater(q.ReceivedAt) {
		return false
	}
	latest, _ := tx.Latest(stored)
	return latest.IsHeardLater(q.ReceivedAt)
}

// keyInRun is key with the message's time, since one document may hold two episodes.
func (q *queued) keyInRun() string {
	if q.Bad != nil || q.IsMail() || !q.HasOwnTime() {
		return q.key()
	}
	return q.key() + strconv.FormatInt(q.ReceivedAt.Unix(), 10)
}

// isDone reports whether the feed is finished with an entry for which it has no item.
func (q *queued) isDone(tx *store.Tx, feed string) bool {
	return tx.Done(feed, q.key()) || tx.Done(feed, q.keyInRun()) || (q.OutOfTurn && tx.Done(feed, q.Name))
}

// Send implements place.Sink.
func (f *feed) Send(ctx context.Context, e place.Entry) error {
	q := queued{Entry: e}
	if e.Bad == nil {
		q.Source = cmp.Or(q.Source, f.opts.Source)
		q.Identify()
		q.identity = triage.Hash(q.Source, q.ItemID, q.Revision)
	}
	f.batch.entries = append(f.batch.entries, q)
	f.batch.bytes += len(e.Text) + len(e.Raw)
	full := len(f.batch.entries) >= batchMessages || f.batch.bytes >= batchBytes
	if full || f.opts.State == nil {
		return f.Flush(ctx)
	}
	return nil
}

// Flush implements place.Sink.
func (f *feed) Flush(ctx context.Context) error {
	entries := f.batch.entries
	f.batch = batch{}
	if len(entries) == 0 {
		return nil
	}
	var repeats sightings
	err := f.view(func(tx *store.Tx) {
		for i := range entries {
			q := &entries[i]
			it, match := tx.Find(q.Source, q.ItemID, q.Revision)
			isRepeat := match == store.Repeat && !q.mayRecur(tx, &it)
			q.committed = isRepeat || q.isDone(tx, f.stored.Key)
			if match == store.Repeat {
				repeats.add(tx, f, q, &it)
			}
		}
	})
	if err != nil {
		return err
	}
	if err := repeats.save(f.watch); err != nil {
		return err
	}
	for i := range entries {
		q := &entries[i]
		if err := f.sendIfNew(ctx, q); err != nil {
			return err
		}
		if q.Name != "" && q.Bad == nil {
			f.handled[q.Name] = true
		}
		if q.OnSettled != nil && !f.sentAny {
			q.OnSettled()
		}
	}
	if len(f.done) >= batchNames {
		return f.Save()
	}
	return nil
}

func (f *feed) sendIfNew(ctx context.Context, q *queued) error {
	switch {
	case q.committed:
		f.markDone(q.Name)
		return nil
	case f.handled[q.key()] || f.handled[q.keyInRun()]:
		return nil
	case q.Bad != nil:
		f.markDone(q.Name) // so it is reported once
		return f.SendNew(ctx, q.Entry)
	case f.common.TooOld(q.Arrived):
		f.markDone(cmp.Or(q.Name, q.identity))
		return nil
	}
	if f.common.Tracked {
		f.handled[q.keyInRun()] = true
	}
	f.hear()
	cursor := f.cursorOf(&q.Entry)
	if f.opts.State != nil && !q.OutOfTurn {
		cursor.Identity = q.identity
		cursor.Turn = f.sent.Add(cmp.Or(q.Name, q.keyInRun()))
	}
	return f.sendMessage(ctx, &q.Entry, cursor)
}

// markDone lets later runs pass the thing of this name without reading it.
func (f *feed) markDone(name string) {
	if name == "" || !f.common.Tracked {
		return
	}
	f.done = append(f.done, name)
	f.handled[name] = true
	f.dirty = true
}

// Finish implements disk.Sink.
func (f *feed) Finish(name string) {
	f.handled[name] = true
	if !f.sentAny {
		f.markDone(name)
	}
}

// Seen implements place.Sink.
func (f *feed) Seen(names []string) ([]bool, error) {
	seen := make([]bool, len(names))
	var unknown []int
	for i, name := range names {
		seen[i] = f.handled[name]
		if !seen[i] {
			unknown = append(unknown, i)
		}
	}
	for chunk := range slices.Chunk(unknown, batchNames) {
		err := f.view(func(tx *store.Tx) {
			for _, i := range chunk {
				seen[i] = tx.Done(f.stored.Key, names[i])
				if seen[i] && f.opts.Follow {
					f.handled[names[i]] = true // the next scan need not ask again
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return seen, nil
}
