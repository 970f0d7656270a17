package pipeline

import (
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// An arrival is a record on its way through the Router.
type arrival struct {
	triage.Record
	packed store.Packed
	item   item.Item
	match  store.Match
}

// isNews reports whether the user is to hear of this arrival.
func (a *arrival) isNews() bool { return !a.Route.Repeat && a.item.Tells() }

// routed returns the record with the route of its item.
func (a *arrival) routed() triage.Record {
	r := a.Record
	r.Route = a.item.Route()
	r.Route.Repeat = a.Route.Repeat
	return r
}

// prepare does the work on a record that needs no lease.
func (r *Router) prepare(rec triage.Record) *arrival {
	a := &arrival{Record: rec}
	a.Identify()
	if a.ReceivedAt.IsZero() {
		a.ReceivedAt = r.opts.Now().Truncate(time.Second)
		a.TimeAssumed = true
	}
	a.Route = triage.Route{}
	a.pack()
	return a
}

func (a *arrival) pack() {
	a.Raw = record.AppendUnrouted(make([]byte, 0, len(a.Raw)+64), &a.Record)
	a.packed = store.Pack(a.Raw)
}

// commit decides a batch and stores it, with its outbox rows and the position
// of its feeds, in one transaction.
func (r *Router) commit(batch []*arrival) error {
	now := r.opts.Now()
	err := r.state.Update(func(tx *store.Tx) error {
		desk := matter.NewDesk(tx, r.matterOptions(now))
		stopReading := desk.ReadAhead(recordsOf(batch))
		defer stopReading()
		book := r.openAgenda(tx, batch, now)
		for _, a := range batch {
			r.admit(tx, desk, book, a, now)
		}
		desk.Finish()
		refresh(tx, desk, batch)
		hearSources(tx, batch, now)
		for _, a := range batch {
			tx.Locate(&a.item, a.Cursor)
		}
		return advanceFeeds(tx, batch)
	})
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range batch {
		r.stats.count(a)
	}
	return nil
}

func recordsOf(batch []*arrival) []*triage.Record {
	records := make([]*triage.Record, len(batch))
	for i, a := range batch {
		records[i] = &a.Record
	}
	return records
}

// refresh brings the arrivals up to date, as a later message of the batch may have answered
// an earlier one. One whose very item was decided again keeps its own decision, or both
// would be news.
func refresh(tx *store.Tx, desk *matter.Desk, batch []*arrival) {
	decidedLater := map[uint64]bool{}
	for _, a := range slices.Backward(batch) {
		seq := a.item.Seq
		if !desk.Changed(seq) || decidedLater[seq] {
			continue
		}
		a.item, _ = tx.Item(seq)
		decidedLater[seq] = !a.Route.Repeat
	}
}

func (r *Router) matterOptions(now time.Time) matter.Options {
	lapse := item.NewLapse(now, r.opts.ReviewLapse, r.opts.NotifiedLapse)
	return matter.Options{Me: r.me, Lapse: lapse, ResolveOn: r.opts.ResolveOn}
}

// openAgenda returns nil if nothing is to go on a calendar.
func (r *Router) openAgenda(tx *store.Tx, batch []*arrival, now time.Time) *agenda.Book {
	c := r.opts.Calendar
	if c == nil || r.opts.MarkSeen {
		return nil
	}
	_, edits := c.Calendar.(triage.CalendarEditor)
	book := agenda.Open(tx, agenda.Options{
		Preset: r.opts.Preset, Me: r.me, Zone: r.outbox.Voice.Zone, Now: now,
		Calendar: item.NewDestination(c.Name, c.Target), Edits: edits,
	})
	for _, a := range batch {
		book.Expect(&a.Record)
	}
	return book
}

// admit decides one arrival and stores it, unless it is a repeat that keeps its decision.
func (r *Router) admit(tx *store.Tx, desk *matter.Desk, book *agenda.Book, a *arrival, now time.Time) {
	verdict := item.Summarize(a.Verdict)
	r.identify(tx, a, desk.Lapse)
	it := &a.item
	a.Route.Repeat = a.match == store.Repeat && !it.Reconsiders(verdict)
	if a.Route.Repeat {
		if it.ReplaceFallback(verdict) {
			a.save(tx)
		}
		return
	}

	var update agenda.Update
	if book != nil {
		update = book.Read(&a.Record, a.match == store.Edit)
	}
	if update.Occasion != nil {
		a.Verdict.Event = update.Occasion // so that the notification can say when
		a.pack()
	}
	decision, why := r.decide(a, update.Effect)
	ruling := desk.Receive(&a.Record, it, a.match, decision, why)
	it.Decide(verdict, ruling.Decision, ruling.Why, now)
	it.Schedule(&a.Record, r.outbox.Voice.Zone)
	if update.Owed {
		r.outbox.OweCalendar(tx, it)
	}
	it.Owe(r.outbox.Rows(tx, it)...)
	if it.Tells() && it.Status != triage.Queued {
		it.Show(now) // with no destination, it is the caller who tells the user
	}
	if ruling.ClosedBy != "" {
		it.Resolve(ruling.ClosedBy)
	}
	a.save(tx)
	desk.File(&ruling, it)
	if book != nil {
		book.File(&a.Record, it)
	}
}

func (a *arrival) save(tx *store.Tx) {
	tx.Put(&a.item)
	tx.PutRecord(a.item.Seq, a.packed)
}

func (r *Router) decide(a *arrival, effect triage.Effect) (triage.Decision, triage.Why) {
	if r.opts.MarkSeen {
		return triage.Dismiss, triage.WhyMarkedSeen
	}
	return r.opts.Preset.Decide(a.Verdict, triage.Facts{Calendar: r.opts.Calendar != nil, Effect: effect})
}

// hearSources notes which sources have had a new message.
func hearSources(tx *store.Tx, batch []*arrival, now time.Time) {
	heard := map[string]bool{}
	for _, a := range batch {
		if a.match == store.Repeat || a.Source == item.OwnSource || heard[a.Source] {
			continue
		}
		heard[a.Source] = true
		tx.Hear(store.Heard{Source: a.Source, At: now.Truncate(time.Second)})
	}
}

// advanceFeeds saves how far each feed in the batch has got.
func advanceFeeds(tx *store.Tx, batch []*arrival) error {
	furthest := map[string]store.Cursor{}
	for _, a := range batch {
		cursor, ok := store.ParseCursor(a.Cursor)
		if !ok {
			continue
		}
		if err := tx.CheckCursor(cursor); err != nil {
			return err
		}
		furthest[cursor.Feed] = furthest[cursor.Feed].Then(cursor)
	}
	for _, cursor := range furthest {
		tx.Advance(cursor)
	}
	return nil
}
