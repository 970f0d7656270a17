package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/triage"
)

const textHint = "use --lines to take each line as a message" + table.Hint

func startsJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	return len(head) == 0 || head[0] == '{' || head[0] == '['
}

// isDocument reports whether JSON is one value that holds all the records.
func (o Options) isDocument(head []byte) bool {
	return o.RecordsPath != "" || bytes.HasPrefix(bytes.TrimSpace(head), []byte("["))
}

// A jsonReader reads records, each of which holds any number of messages.
type jsonReader struct {
	records *jsonl.Reader
	layout  record.Layout
	skipped *atomic.Int64

	// Of the last record: its messages, how many of them have been returned, and
	// the fault that comes after them.
	messages []triage.Message
	returned int
	bad      error
}

func newJSONReader(o Options, records *jsonl.Reader) jsonReader {
	o.Layout.Listed = o.RecordsPath != ""
	return jsonReader{records: records, layout: o.Layout, skipped: cmp.Or(o.Skipped, new(atomic.Int64))}
}

func openJSON(o Options, in Input) Reader {
	opts := jsonl.Options{RecordsPath: o.RecordsPath, TextHint: textHint, Encoding: o.Encoding}
	return new(newJSONReader(o, jsonl.NewReader(in.Reader, in.Name, opts)))
}

func (r *jsonReader) Next() (Message, error) {
	for {
		m, err := r.next()
		if !m.Skipped {
			return m, err
		}
	}
}

// isInsideRecord reports whether the last record has more to give.
func (r *jsonReader) isInsideRecord() bool { return r.returned < len(r.messages) || r.bad != nil }

func (r *jsonReader) next() (Message, error) {
	if !r.isInsideRecord() {
		if err := r.readRecord(); err != nil {
			return Message{}, err
		}
	}
	if r.returned < len(r.messages) {
		m := &r.messages[r.returned]
		r.returned++
		return Message{Message: *m, Arrived: m.ReceivedAt}, nil
	}
	bad := r.bad
	r.bad = nil
	return Message{Skipped: bad == nil}, bad
}

func (r *jsonReader) readRecord() error {
	rec, err := r.records.Next()
	if bad, ok := errors.AsType[*triage.InputError](err); ok && errors.Is(bad.Err, jsonl.ErrTooLarge) {
		bad.Err = fmt.Errorf("%w, or if it is a whole export, name its list with --records-path", bad.Err)
	}
	if err != nil {
		return err
	}
	var skipped int
	r.messages, skipped, err = r.layout.AppendMessages(r.messages[:0], rec.Raw)
	r.returned = 0
	if skipped > 0 {
		r.skipped.Add(int64(skipped))
	}
	for i := range r.messages {
		r.messages[i].Origin = triage.Origin{Name: rec.Name, Line: rec.Line}
	}
	if err != nil {
		r.bad = rec.Bad(err)
	}
	return nil
}

func messageOf(rec jsonl.Record, layout record.Layout) (Message, error) {
	m, err := layout.Message(rec.Raw)
	if err != nil {
		return Message{}, rec.Bad(err)
	}
	m.Origin = triage.Origin{Name: rec.Name, Line: rec.Line}
	return Message{Message: m, Arrived: m.ReceivedAt}, nil
}

type resumedJSON struct {
	jsonReader
	encoding textenc.Encoding
	text     *decoder
	// offset and lines are the end of the last record that has given all its messages.
	// To resume after only some of a record's messages would lose the others.
	offset int64
	lines  int
}

func resumeJSON(o Options, in Input, start Start) ResumedReader {
	text := newDecoder(in.Reader, start.Offset, o.Encoding)
	records := jsonl.NewReader(text, in.Name, jsonl.Options{
		RecordsPath: o.RecordsPath,
		TextHint:    textHint,
		LinesBefore: start.Lines,
		Decoded:     true,
		Continues:   start.Offset > 0,
	})
	return &resumedJSON{
		jsonReader: newJSONReader(o, records),
		encoding:   o.Encoding,
		text:       text,
		offset:     start.Offset,
		lines:      start.Lines,
	}
}

func (r *resumedJSON) Next() (Message, error) {
	m, err := r.next()
	if !r.isInsideRecord() {
		offset, lines := r.records.Position()
		r.offset = r.text.fileOffset(offset)
		r.lines = lines
	}
	// The reader was given decoded text, so its error would blame UTF-8.
	if bad, ok := errors.AsType[*triage.InputError](err); ok && errors.Is(bad.Err, textenc.ErrInvalid) {
		if cause := r.encoding.Check(bad.Raw); cause != nil {
			bad.Err = cause
		}
	}
	return m, err
}

func (r *resumedJSON) Position() (offset int64, lines int) { return r.offset, r.lines }
