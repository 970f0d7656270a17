package source

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"github.com/judge/judge/lib/internal/store"
)

// A position in a log is a byte offset in the file of its epoch. Its mark is the
// number of lines before it and a checksum of the last bytes before it, so a
// file that was truncated and has grown again is not taken for the same.
const logWindow = 256

func logMark(lines int, sum uint32) string {
	return strconv.Itoa(lines) + "." + strconv.FormatUint(uint64(sum), 36)
}

func markedLines(p store.Position) int {
	number, _, _ := strings.Cut(p.Mark, ".")
	lines, _ := strconv.Atoi(number) // the start has no mark
	return lines
}

// holds reports whether the file has what was before p when p was marked.
func (f *file) holds(p store.Position, window int64) bool {
	sum, ok := f.sumBefore(p.Offset, window)
	return p.Offset == 0 || ok && p.Mark == logMark(markedLines(p), sum)
}

// read sends the records of one of a log's files, from where the feed is. While
// the file is growing, an unfinished last line is left for the next time.
func (g generation) read(ctx context.Context, f *feed, growing bool) error {
	from := f.at
	if from.Epoch != g.Epoch {
		from = store.Position{Epoch: g.Epoch}
	}
	if from.Offset >= g.size() {
		return nil
	}
	if from.Offset == 0 && !f.stored.Reported.After(from) {
		f.stored.Streak = store.Streak{}
	}
	body := &logReader{file: g.file, offset: from.Offset}
	r, base := f.resumeText(body, g.name, from, growing)
	fileKey := f.stored.Key + ":" + strconv.FormatInt(g.Epoch, 10)
	for {
		m, err := r.next()
		if errors.Is(err, io.EOF) || errors.Is(err, errTruncated) {
			return nil
		}
		if err != nil && !isBad(err) {
			return err
		}
		offset, lines := r.Position()
		if offset += base; err != nil && growing && offset == g.size() {
			return nil
		}
		after := store.Position{Epoch: g.Epoch, Offset: offset, Mark: logMark(lines, body.sumBefore(offset))}
		switch {
		case err != nil && after.After(f.stored.Reported):
			f.stored.Reported, f.dirty = after, true
			f.noteInput(err)
			err = send(ctx, f.results, result{err: err})
		case err != nil:
			err = nil
		case f.tooOld(m.Arrived):
			f.noteInput(nil)
		default:
			placeID(&m.Message, fileKey, strconv.FormatInt(offset, 10))
			err = f.send(ctx, m.Message, after)
		}
		if err != nil {
			return err
		}
		f.at, g.Reached = after, max(g.Reached, offset)
	}
}

// resumeText reads on from a position. base makes the reader's offsets the file's.
func (f *feed) resumeText(body io.Reader, name string, from store.Position, growing bool) (r textReader, base int64) {
	if f.Lines {
		return newLineReader(body, name, markedLines(from), growing), from.Offset
	}
	// A line of our own keeps the reader from guessing an encoding, which would
	// shift its offsets, and in mid-file from guessing that this is not JSON at all.
	lead := " \n"
	if from.Offset > 0 {
		lead = "[]\n"
	}
	return f.newJSONReader(io.MultiReader(strings.NewReader(lead), body), name, markedLines(from)-1), from.Offset - int64(len(lead))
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
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	// A slow consumer leaves time for a copy-and-truncate between two reads.
	r.recent = append(r.recent[:0], r.recent[max(len(r.recent)-logWindow, 0):]...)
	if err != nil || !r.unchanged(r.file.head, 0) || !r.unchanged(r.recent, r.offset-int64(len(r.recent))) {
		return 0, errTruncated
	}
	r.recent, r.offset = append(r.recent, p[:n]...), r.offset+int64(n)
	return n, nil
}

func (r *logReader) unchanged(was []byte, offset int64) bool {
	now := make([]byte, len(was))
	_, err := r.file.ReadAt(now, offset)
	return err == nil && bytes.Equal(now, was)
}

func (r *logReader) sumBefore(offset int64) uint32 {
	end := int64(len(r.recent)) - (r.offset - offset)
	if start := end - min(logWindow, offset); start >= 0 {
		return crc32.ChecksumIEEE(r.recent[start:end])
	}
	sum, _ := r.file.sumBefore(offset, logWindow) // if they are gone, no file will match
	return sum
}
