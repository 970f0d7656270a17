package disk

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"strconv"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A logRecord is a message, a bad record or a skipped one, and where it lies in its file.
type logRecord struct {
	place.Entry
	store.Stretch
	// nth tells apart the messages of one JSON record.
	nth int
}

// A part is what to read of a generation.
type part struct {
	store.Stretch
	// growing leaves an unfinished last line for the next time.
	growing bool
	// carried is the start of a traceback, with which the file before ended.
	carried *triage.Message
}

// A recordReader reads a part of a generation.
type recordReader struct {
	generation
	body     *logReader
	messages format.ResumedReader
	growing  bool
	fileKey  string

	// offset and lines are where the next record starts, of which nth messages have been given.
	offset int64
	lines  int
	nth    int
}

func (l *log) open(g generation, p part) *recordReader {
	body := &logReader{file: g.file, offset: p.From, end: p.To}
	messages := l.Format.Resume(
		format.Input{Reader: body, Name: g.name, Growing: p.growing},
		format.Start{Head: g.head, Offset: p.From, Lines: p.Lines, Carried: p.carried},
	)
	return &recordReader{
		generation: g,
		body:       body,
		messages:   messages,
		growing:    p.growing,
		fileKey:    l.sink.History().Key + ":" + strconv.FormatInt(g.Epoch, 10),
		offset:     p.From,
		lines:      p.Lines,
	}
}

// next returns a record, io.EOF, or errTruncated.
func (r *recordReader) next() (logRecord, error) {
	m, bad := r.messages.Next()
	if bad != nil && !triage.IsInputError(bad) {
		return logRecord{}, bad
	}
	offset, lines := r.messages.Position()
	if bad != nil && r.growing && offset == r.size() {
		return logRecord{}, io.EOF // it may be the first half of a good record
	}
	if bad == nil {
		place.IdentifyByPosition(&m.Message, r.fileKey, strconv.FormatInt(offset, 10))
	}
	after := store.Position{Epoch: r.Epoch, Offset: offset, Mark: offsetMark(lines, r.body.sumBefore(offset))}
	rec := logRecord{
		Entry:   place.Entry{Message: m, Bad: bad, After: after},
		Stretch: store.Stretch{From: r.offset, Lines: r.lines, To: offset},
		nth:     r.nth,
	}
	r.nth++
	if offset != r.offset {
		r.offset = offset
		r.lines = lines
		r.nth = 0
	}
	return rec, nil
}

// each gives use the records of a part of a file.
func (l *log) each(g generation, p part, use func(logRecord) error) error {
	if p.From >= p.To {
		return nil
	}
	r := l.open(g, p)
	for {
		rec, err := r.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(rec)
		}
		if err != nil {
			return err
		}
	}
}

// errTruncated ends the reading of a file whose content was replaced meanwhile.
var errTruncated = errors.New("the file was truncated")

// A logReader reads a file up to an end. It remembers its last
// read, which saves a system call for each record's checksum.
type logReader struct {
	file   *file
	offset int64
	end    int64
	recent []byte // the bytes before offset
}

func (r *logReader) Read(p []byte) (int, error) {
	left := r.end - r.offset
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
	if r.wasReplaced() {
		return 0, errTruncated
	}
	r.recent = append(r.recent, p[:n]...)
	r.offset += int64(n)
	return n, nil
}

func (r *logReader) wasReplaced() bool {
	if r.file.isCompressed() {
		return false // nothing writes to it
	}
	return !r.unchanged(r.file.head, 0) || !r.unchanged(r.recent, r.offset-int64(len(r.recent)))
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
