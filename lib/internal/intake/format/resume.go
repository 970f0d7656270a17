package format

import (
	"bufio"
	"bytes"
	"io"

	"github.com/judge/judge/lib/internal/plumbing/textenc"
	"github.com/judge/judge/lib/triage"
)

// A Start says where in its file an input begins.
type Start struct {
	Head   []byte // the first bytes of the file
	Offset int64
	Lines  int // line ends before Offset
	// Carried, if set, is a traceback with which the file before this one ended.
	Carried *triage.Message
}

// A ResumedReader also says where in the file it is, so that another can start there.
type ResumedReader interface {
	Reader
	// Position counts the file's own bytes, whatever their encoding.
	Position() (offset int64, lines int)
}

// Resumable reports whether the file that has this name and starts with head
// can be read from the offset of any of its records.
func (o Options) Resumable(name string, head []byte) bool {
	text := bytes.TrimPrefix(head, []byte(markUTF8))
	if len(text) == 0 {
		return true // nothing speaks against it yet
	}
	if isUTF16(head) || !extendsASCII(o.encodingOf(head)) {
		return false
	}
	kind := o.Detect(name, head)
	if kind == JSON && o.isDocument(text) {
		return false
	}
	return formats()[kind].resume != nil
}

// extendsASCII reports whether a line end is the same single byte as in ASCII.
func extendsASCII(encoding textenc.Encoding) bool {
	const lineEnds = "\n\n"
	text, err := encoding.Decode([]byte(lineEnds))
	return err == nil && string(text) == lineEnds
}

// Resume reads a Resumable file from start. in begins there.
func (o Options) Resume(in Input, start Start) ResumedReader {
	o.Encoding = o.encodingOf(start.Head)
	resume := formats()[o.Detect("", start.Head)].resume
	if resume == nil {
		resume = resumeJSON // a log's older file may hold anything, and this says what
	}
	return resume(o, in, start)
}

// A decoder reads part of a file as UTF-8, and turns offsets in that text back
// into offsets in the file.
//
// Decoding changes lengths, and the library does not say how. So the decoder
// hands it the file in pieces that end where a record can, and notes both
// offsets each time that it comes back for more.
type decoder struct {
	raw  *bufio.Reader
	text io.Reader
	now  offsets   // handed to the library, and received from it
	ends []offsets // of the pieces that fileOffset has not yet passed
}

type offsets struct{ file, text int64 }

// recordEnds are the bytes at which a line or a JSON object ends.
const recordEnds = "\n}"

func newDecoder(r io.Reader, start int64, encoding textenc.Encoding) *decoder {
	d := &decoder{text: r, now: offsets{file: start}}
	if encoding != (textenc.Encoding{}) {
		d.raw = bufio.NewReader(r)
		d.text = encoding.NewReader(readerFunc(d.readPiece))
	}
	return d
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (d *decoder) Read(p []byte) (int, error) {
	n, err := d.text.Read(p)
	d.now.text += int64(n)
	if d.raw == nil { // it is UTF-8 already
		d.now.file += int64(n)
	}
	return n, err
}

func (d *decoder) readPiece(p []byte) (int, error) {
	d.ends = append(d.ends, d.now)
	if _, err := d.raw.Peek(1); err != nil {
		return 0, err
	}
	ahead, _ := d.raw.Peek(min(len(p), d.raw.Buffered())) // these bytes are buffered
	if end := bytes.IndexAny(ahead, recordEnds); end >= 0 {
		ahead = ahead[:end+1]
	}
	n, err := d.raw.Read(p[:len(ahead)])
	d.now.file += int64(n)
	return n, err
}

// fileOffset translates the offset at which a record ends. Offsets must come in order.
func (d *decoder) fileOffset(textOffset int64) int64 {
	for len(d.ends) > 0 && d.ends[0].text < textOffset {
		d.ends = d.ends[1:]
	}
	end := d.now
	if len(d.ends) > 0 {
		end = d.ends[0]
	}
	// Between a record and the end of its piece is only ASCII, such as a line end.
	return end.file - (end.text - textOffset)
}
