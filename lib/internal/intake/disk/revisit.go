package disk

// A position only moves forward, but two kinds of line turn up behind it: those
// that a writer adds to a rotated file, and those that were refused, once the flags
// or the layouts have changed. Both are sent out of turn. Each has a name made of
// its place, under which it is committed, so it is offered until that has happened
// and never after.

import (
	"context"
	"fmt"
	"slices"

	"github.com/judge/judge/lib/internal/store"
)

// unsentLine is awaited of a file that has yet to be read. No line has this name.
const unsentLine = "unsent"

// A visit is what this run has sent out of turn from a file, committed or not.
type visit struct {
	retried bool
	late    store.Position
	version string // of the file when late was its end
}

// revisit goes back over the log's files. ahead are those that trace has found.
func (l *log) revisit(ctx context.Context, near *neighbours, ahead []generation) error {
	for i := range near.history.Files {
		stored := &near.history.Files[i]
		isPassed := stored.Epoch < near.position.Epoch
		// What lies beyond the position is about to be read in turn.
		if stored.Epoch == near.position.Epoch {
			stored.ForgetRefusedFrom(near.position.Offset)
		} else if !isPassed {
			stored.ForgetRefusedFrom(0)
		}
		mayBeLate := isPassed && !stored.Final
		mayBeMended := len(stored.Refused) > 0 && stored.RefusedBy != l.fingerprint() && !l.visits[stored.Epoch].retried
		if !mayBeLate && !mayBeMended {
			continue
		}

		g, found := near.among(ahead, stored)
		var err error
		if !found && isPassed {
			err = near.noteExpired(stored)
		}
		if found && mayBeMended {
			err = l.retry(ctx, g)
		}
		if found && mayBeLate && err == nil {
			err = l.readLate(ctx, near, g)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// among is locate for a generation that may have been found already.
func (n *neighbours) among(found []generation, stored *store.FeedFile) (generation, bool) {
	i := slices.IndexFunc(found, func(g generation) bool { return g.FeedFile == stored })
	if i >= 0 {
		return found[i], true
	}
	return n.locate(stored, nil)
}

func (rec *logRecord) markOutOfTurn() {
	rec.OutOfTurn = true
	rec.Name = fmt.Sprintf("%d.%d.%d", rec.After.Epoch, rec.From, rec.nth)
	if rec.Bad != nil {
		rec.Name += ".bad" // to report it is not to commit it
	}
}

// retry reads a file's refused lines again. Those that are still bad have been reported.
func (l *log) retry(ctx context.Context, g generation) error {
	var stillBad []store.Stretch
	unsettled := 0
	for _, stretch := range g.Refused {
		hasBad := false
		err := l.each(g, part{Stretch: stretch}, func(rec logRecord) error {
			hasBad = hasBad || rec.Bad != nil
			if rec.Bad != nil || rec.Skipped {
				return nil
			}
			rec.markOutOfTurn()
			rec.OnSettled = func() { unsettled-- }
			unsettled++
			return l.sink.Send(ctx, rec.Entry)
		})
		if err != nil {
			return err
		}
		if hasBad {
			stillBad = append(stillBad, stretch)
		}
	}
	if err := l.sink.Flush(ctx); err != nil {
		return err
	}
	visited := l.visits[g.Epoch]
	visited.retried = true
	l.visits[g.Epoch] = visited
	if unsettled == 0 {
		g.Refused = stillBad
		g.RefusedBy = l.fingerprint()
		l.sink.History().Changed = true
	}
	return nil
}

// readLate reads what a file has gained since the position left it.
func (l *log) readLate(ctx context.Context, near *neighbours, g generation) error {
	visited := l.visits[g.Epoch]
	if visited.version == stamp(g.info) {
		return nil
	}
	visited.version = stamp(g.info)
	late := part{Stretch: store.Stretch{From: g.Reached, Lines: g.Lines, To: g.size()}, growing: !g.isCompressed()}
	hasSentMore := visited.late.Offset > g.Reached
	if hasSentMore {
		late.From = visited.late.Offset
		late.Lines = markedLines(visited.late)
	}
	unsettled := 0
	err := l.each(g, late, func(rec logRecord) error {
		if late.growing && l.awaitsRest(g, rec.Ending) {
			visited.version = ""
			return nil
		}
		visited.late = rec.After
		if rec.Skipped {
			return nil
		}
		rec.markOutOfTurn()
		rec.OnSettled = func() {
			unsettled--
			g.reach(rec.After)
		}
		unsettled++
		g.Awaited = rec.Name
		l.mustSave = true
		return l.enqueue(ctx, g, rec)
	})
	if err == nil {
		err = l.flush(ctx)
	}
	if err == nil {
		err = l.sink.Flush(ctx)
	}
	if err != nil {
		return err
	}
	l.visits[g.Epoch] = visited
	if unsettled == 0 && !hasSentMore {
		g.Awaited = ""
		near.noteRead(g)
	}
	return nil
}
