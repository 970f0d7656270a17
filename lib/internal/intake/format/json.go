package format

import (
	"bytes"
	"errors"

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

type jsonReader struct {
	records *jsonl.Reader
	layout  record.Layout
}

func openJSON(o Options, in Input) Reader {
	opts := jsonl.Options{RecordsPath: o.RecordsPath, TextHint: textHint, Encoding: o.Encoding}
	return &jsonReader{records: jsonl.NewReader(in.Reader, in.Name, opts), layout: o.Layout}
}

func (r *jsonReader) Next() (Message, error) {
	rec, err := r.records.Next()
	if err != nil {
		return Message{}, err
	}
	return messageOf(rec, r.layout)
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
		jsonReader: jsonReader{records: records, layout: o.Layout},
		encoding:   o.Encoding,
		text:       text,
	}
}

func (r *resumedJSON) Next() (Message, error) {
	m, err := r.jsonReader.Next()
	// The reader was given decoded text, so its error would blame UTF-8.
	if bad, ok := errors.AsType[*triage.InputError](err); ok && errors.Is(bad.Err, textenc.ErrInvalid) {
		if cause := r.encoding.Check(bad.Raw); cause != nil {
			bad.Err = cause
		}
	}
	return m, err
}

func (r *resumedJSON) Position() (offset int64, lines int) {
	offset, lines = r.records.Position()
	return r.text.fileOffset(offset), lines
}
