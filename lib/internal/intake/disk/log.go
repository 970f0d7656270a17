package disk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A log is a file of lines that grows at its end. rotation.go works out which
// files it has been; this file reads them in order, and revisit.go goes back.
type log struct {
	*input
	fingerprint func() string // of the format's options
	// named are those of its rotated files that the user has named too.
	named []string
	// held is the followed file, kept open so that it can be finished wherever it goes.
	held *file

	// queue holds the records that are read and not sent, while mustSave.
	queue    []logRecord
	mustSave bool

	lookedBack   time.Time
	modifiedThen time.Time       // History.Modified at that time
	visits       map[int64]visit // by epoch
}

func logOf(in *input) log {
	return log{input: in, fingerprint: sync.OnceValue(in.Format.Fingerprint), visits: map[int64]visit{}}
}

// A position in a log is a byte offset in the file of its epoch. Its mark is the
// number of lines before it and a checksum of the last logWindow bytes before it,
// so a file that was truncated and has grown again is not taken for the same.
const logWindow = 256

func offsetMark(lines int, sum uint32) string {
	return strconv.Itoa(lines) + "." + strconv.FormatUint(uint64(sum), 36)
}

func markedLines(p store.Position) int {
	number, _, _ := strings.Cut(p.Mark, ".")
	lines, _ := strconv.Atoi(number) // the start of a file has no mark
	return lines
}

// holds reports whether the file has what was before p when p was marked.
func (f *file) holds(p store.Position, window int64) bool {
	if p.Offset == 0 {
		return true
	}
	sum, ok := f.sumBefore(p.Offset, window)
	return ok && p.Mark == offsetMark(markedLines(p), sum)
}

func (l *log) hold(f *file) {
	if l.held != nil {
		l.held.Close()
	}
	l.held = f
}

// scan reads what is left of the files that were rotated away, and then current,
// which it closes or holds.
func (l *log) scan(ctx context.Context, current *file) error {
	if l.Follow && canHold && current.isRecognizable() {
		defer l.hold(current)
	} else {
		defer current.Close()
	}
	_, err := l.readAll(ctx, current)
	if l.Format.Lines && !l.Follow && !current.endsLine() {
		l.Note(l.Name + ": its last line has no newline, so it is taken to be still being written")
	}
	return err
}

// scanMissing is scan between a rotation and the writer's next line. That may be
// long, so it is not reported while the rotated file is still there.
func (l *log) scanMissing(ctx context.Context, missing error) error {
	found, err := l.readAll(ctx, nil)
	if err != nil {
		return err
	}
	if found {
		return place.QuietError{Err: place.Explain(missing)}
	}
	return missing
}

// readAll reports whether any of the log's files still has a name. The held one may not.
func (l *log) readAll(ctx context.Context, current *file) (found bool, err error) {
	l.queue = nil // what a failed scan left, this one finds again
	near := l.neighbours(current, l.held)
	defer near.close()
	// A followed log is scanned at each write, which is too often to list its directory.
	near.looksBack = time.Since(l.lookedBack) >= slowPoll
	near.named = l.named
	if near.looksBack {
		near.straysSince = cmp.Or(l.modifiedThen, near.history.Modified)
		l.lookedBack = time.Now()
		l.modifiedThen = near.history.Modified
	}
	generations, err := near.trace()
	if err == nil && near.looksBack {
		err = l.revisit(ctx, near, generations)
	}
	if err == nil {
		err = l.readInTurn(ctx, near, generations)
	}
	if errors.Is(err, errTruncated) {
		err = l.flush(ctx) // the next scan finds out where the rest went
	}
	if err != nil {
		return false, err
	}
	hasName := func(g generation) bool { return g.file != l.held }
	return slices.ContainsFunc(generations, hasName) || near.endsFinal(), near.tellOfGap()
}

func (l *log) readInTurn(ctx context.Context, near *neighbours, generations []generation) (err error) {
	var carried *triage.Message
	for i, g := range generations {
		// The writer may go on with an old file until it has written to the next.
		growing := i == len(generations)-1
		carried, err = l.read(ctx, g, part{growing: growing, carried: carried})
		if err != nil {
			return err
		}
		// The last file may have a half line or a traceback left, which must not be forgotten.
		if !growing || g.isBlankFrom(g.Reached) {
			near.noteRead(g)
		}
	}
	return nil
}

// read sends the unread records of one file. If the file ends in a traceback that
// may go on in the next, it returns that instead of sending it.
func (l *log) read(ctx context.Context, g generation, p part) (carried *triage.Message, err error) {
	from := l.sink.Position()
	if from.Epoch != g.Epoch {
		from = store.Position{Epoch: g.Epoch}
	}
	g.reach(from)
	// A bad line is counted only when it is reported. So if some in this file
	// have been, their count must stand when it is read again.
	if from.Offset == 0 && !l.sink.History().Reported.After(from) {
		l.sink.ResetCount()
	}
	wasReached := g.Reached
	p.Stretch = store.Stretch{From: from.Offset, Lines: markedLines(from), To: g.size()}
	carried, err = l.readPart(ctx, g, p)
	if err != nil {
		return nil, err
	}
	if wasReached > 0 && g.Reached > wasReached {
		g.Grew = true
	}
	// Once the position is in the next file, only Reached says where this one ended.
	l.mustSave = l.mustSave || !p.growing
	return carried, l.flush(ctx)
}

func (l *log) readPart(ctx context.Context, g generation, p part) (carried *triage.Message, err error) {
	if p.From >= p.To {
		return p.carried, nil
	}
	err = l.each(g, p, func(rec logRecord) error {
		if p.growing && l.awaitsRest(g, rec.Ending) {
			return nil
		}
		// A record that the file's end cuts short may yet be completed by a late write.
		if !errors.Is(rec.Bad, jsonl.ErrCutShort) {
			g.reach(rec.After)
		}
		if rec.Ending.IsTraceback() && !p.growing {
			carried = new(rec.Message.Message)
			return nil
		}
		return l.enqueue(ctx, g, rec)
	})
	return carried, err
}

// awaitsRest reports whether a traceback at the end of a file is left for a later scan.
func (l *log) awaitsRest(g generation, ending format.Ending) bool {
	// For a run that ends, to wait is to hold an alert back until the next run.
	if !ending.IsTraceback() || (ending == format.Whole && !l.Follow) {
		return false
	}
	waitedBefore := g.Waiting.Size == g.size()
	if !waitedBefore {
		g.Waiting = store.Wait{Size: g.size(), Since: l.Now()}
	}
	if waitedBefore && !l.Follow && ending != format.Unfinished {
		return false
	}
	silence := max(time.Since(g.info.ModTime()).Abs(), l.Now().Sub(g.Waiting.Since))
	if !l.Follow {
		return silence < format.Unfinished.Patience() // this run gets no second look
	}
	return silence < ending.Patience()
}

// queuedBytes is how much of a file may wait for one save.
const queuedBytes = 1 << 20

// enqueue sends a record. But a cursor must not pass a refused line before the
// refusal is stored, so after one the records wait for a save, which they share.
func (l *log) enqueue(ctx context.Context, g generation, rec logRecord) error {
	if rec.Bad != nil {
		g.Refuse(rec.Stretch, l.fingerprint())
		l.mustSave = true
	}
	l.queue = append(l.queue, rec)
	if l.mustSave && rec.To-l.queue[0].From < queuedBytes {
		return nil
	}
	return l.flush(ctx)
}

func (l *log) flush(ctx context.Context) error {
	if l.mustSave {
		if err := l.sink.Save(); err != nil {
			return err
		}
		l.mustSave = false
	}
	for i := range l.queue {
		if err := l.send(ctx, l.queue[i].Entry); err != nil {
			return err
		}
	}
	clear(l.queue)
	l.queue = l.queue[:0]
	return nil
}

func (l *log) send(ctx context.Context, e place.Entry) error {
	if e.OutOfTurn {
		return l.sink.Send(ctx, e)
	}
	if l.isNews(e) {
		if err := l.sink.SendNew(ctx, e); err != nil {
			return err
		}
	}
	l.sink.Advance(e.After)
	return nil
}

// isNews counts a record. It is false for one that is no message, is too old, or is
// a bad one that was reported before.
func (l *log) isNews(e place.Entry) bool {
	if e.Bad != nil {
		history := l.sink.History()
		if !e.After.After(history.Reported) {
			return false
		}
		history.Reported = e.After
		history.Changed = true
	}
	l.sink.Count(e.Bad)
	return !e.Skipped && !l.sink.TooOld(e.Arrived)
}
