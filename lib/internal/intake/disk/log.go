package disk

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/store"
)

// A log is a file of lines that grows at its end. rotation.go works out which
// files it has been; this file reads them.
type log struct {
	*input
	// held is the followed file, kept open so that it can be finished wherever it goes.
	held *file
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
	near := l.neighbours(current, l.held)
	defer near.close()
	generations, err := near.trace()
	if err != nil {
		return false, err
	}
	for i, g := range generations {
		// The writer may go on with an old file until it has written to the next.
		growing := i == len(generations)-1
		if err := l.read(ctx, g, growing); err != nil {
			return false, err
		}
	}
	return slices.ContainsFunc(generations, func(g generation) bool { return g.file != l.held }), nil
}

// read sends the unread records of one file. While the file is growing, an
// unfinished last line is left for the next time.
func (l *log) read(ctx context.Context, g generation, growing bool) error {
	history := l.sink.History()
	from := l.sink.Position()
	if from.Epoch != g.Epoch {
		from = store.Position{Epoch: g.Epoch}
	}
	if from.Offset >= g.size() {
		return nil
	}
	// A bad line is counted only when it is reported. So if some in this file
	// have been, their count must stand when it is read again.
	if from.Offset == 0 && !history.Reported.After(from) {
		l.sink.ResetCount()
	}
	body := &logReader{file: g.file, offset: from.Offset}
	r := l.Format.Resume(
		format.Input{Reader: body, Name: g.name, Growing: growing},
		format.Start{Head: g.head, Offset: from.Offset, Lines: markedLines(from)},
	)
	fileKey := history.Key + ":" + strconv.FormatInt(g.Epoch, 10)
	for {
		m, bad := r.Next()
		if errors.Is(bad, io.EOF) || errors.Is(bad, errTruncated) {
			return nil
		}
		if bad != nil && !format.IsBad(bad) {
			return bad
		}
		offset, lines := r.Position()
		if bad != nil && growing && offset == g.size() {
			return nil // it may be the first half of a good record
		}
		if bad == nil {
			place.IdentifyByPosition(&m.Message, fileKey, strconv.FormatInt(offset, 10))
		}
		after := store.Position{Epoch: g.Epoch, Offset: offset, Mark: offsetMark(lines, body.sumBefore(offset))}
		if err := l.send(ctx, place.Entry{Message: m, Bad: bad, After: after}); err != nil {
			return err
		}
		l.sink.Advance(after)
		g.Reached = max(g.Reached, offset)
	}
}

// send passes on a record, unless it is no message, too old, or a bad one that was reported before.
func (l *log) send(ctx context.Context, e place.Entry) error {
	if e.Bad != nil {
		history := l.sink.History()
		if !e.After.After(history.Reported) {
			return nil
		}
		history.Reported = e.After
		history.Changed = true
	}
	l.sink.Count(e.Bad)
	if e.Skipped || l.TooOld(e.Arrived) {
		return nil
	}
	return l.sink.SendNew(ctx, e)
}

// errTruncated ends the reading of a file whose content was replaced meanwhile.
var errTruncated = errors.New("the file was truncated")

// A logReader reads a file up to the size that it had. It remembers its last
// read, which saves a system call for each record's checksum.
type logReader struct {
	file   *file
	offset int64
	recent []byte // the bytes before offset
}

func (r *logReader) Read(p []byte) (int, error) {
	left := r.file.size() - r.offset
	if left <= 0 {
		return 0, io.EOF
	}
	n, err := r.file.ReadAt(p[:min(int64(len(p)), left)], r.offset)
	if errors.Is(err, io.EOF) {
		return 0, errTruncated
	}
	if err != nil {
		return 0, err
	}
	// A slow consumer leaves time for a copy-and-truncate between two reads, and
	// for the file to grow again. So check that what came before is still there.
	r.recent = append(r.recent[:0], r.recent[max(len(r.recent)-logWindow, 0):]...)
	if !r.unchanged(r.file.head, 0) || !r.unchanged(r.recent, r.offset-int64(len(r.recent))) {
		return 0, errTruncated
	}
	r.recent = append(r.recent, p[:n]...)
	r.offset += int64(n)
	return n, nil
}

func (r *logReader) unchanged(was []byte, offset int64) bool {
	now := make([]byte, len(was))
	_, err := r.file.ReadAt(now, offset)
	return err == nil && bytes.Equal(now, was)
}

// sumBefore is the checksum for the mark of an offset that has been read.
func (r *logReader) sumBefore(offset int64) uint32 {
	end := int64(len(r.recent)) - (r.offset - offset)
	if start := end - min(logWindow, offset); start >= 0 {
		return crc32.ChecksumIEEE(r.recent[start:end])
	}
	sum, _ := r.file.sumBefore(offset, logWindow) // if they are gone, no file will match
	return sum
}
