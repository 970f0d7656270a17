package grok

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/question"
)

// A lineReader yields the lines of its files that are not blank. The Raw of each
// is the line itself, which is also what --rejects should keep.
type lineReader struct {
	s    *shell.Session
	args []string // still to open

	file io.Closer
	src  *bufio.Reader
	at   jsonl.Record // the name and line reached
	rest []byte       // of a line that has carriage returns inside
}

func readLines(s *shell.Session) (func(context.Context) (shell.Input, error), error) {
	args, err := s.Inputs(s.Args)
	return (&lineReader{s: s, args: args}).next, err
}

func (r *lineReader) next(context.Context) (shell.Input, error) {
	for r.src != nil || len(r.args) > 0 {
		if r.src == nil {
			file, name, err := r.s.Open(r.args[0])
			if r.args = r.args[1:]; err != nil {
				return shell.Input{Err: err}, nil
			}
			r.file, r.src, r.at = file, bufio.NewReader(jsonl.UTF8(file)), jsonl.Record{Name: name}
		}
		line, tooLong, err := r.line()
		if err != nil {
			r.file.Close()
			r.src = nil
		}
		switch rec := r.at; {
		case err != nil && !errors.Is(err, io.EOF):
			return shell.Input{Err: fmt.Errorf("%s: %w", rec.Name, err)}, nil
		case tooLong:
			return shell.Input{Err: rec.Bad(fmt.Errorf("the line is over the limit of %d bytes; split it", question.MaxBytes))}, nil
		case len(bytes.TrimSpace(line)) > 0:
			rec.Raw = jsonl.Mend(line)
			return shell.Input{Record: rec}, nil
		}
	}
	return shell.Input{}, io.EOF
}

// line reads one line, without its end. One that is too long is skipped rather
// than held.
func (r *lineReader) line() (line []byte, tooLong bool, err error) {
	r.at.Line++
	if len(r.rest) == 0 {
		r.rest, tooLong, err = r.untilNewline()
	}
	if tooLong {
		r.rest = nil
	}
	line, r.rest, _ = bytes.Cut(r.rest, []byte("\r"))
	if len(r.rest) > 0 && errors.Is(err, io.EOF) {
		err = nil // the next read meets it again
	}
	return line, tooLong, err
}

func (r *lineReader) untilNewline() (line []byte, tooLong bool, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = r.src.ReadSlice('\n')
		if tooLong = tooLong || len(line)+len(part) > question.MaxBytes; !tooLong {
			line = append(line, part...)
		}
	}
	return bytes.TrimRight(line, "\r\n"), tooLong, err
}
