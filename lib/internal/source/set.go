// Package source reads messages from files, stdin and mailboxes.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/judge/judge/lib/internal/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/triage"
)

// Options say how to read.
type Options struct {
	Stdin       io.Reader
	Layout      record.Layout
	RecordsPath string
}

// A Set is a triage.Source over several inputs.
type Set struct {
	opts   Options
	args   []string
	name   string
	file   io.Closer
	reader *jsonl.Reader
}

// Open returns the Set of these inputs. "-" is stdin.
func Open(args []string, opts Options) (*Set, error) { return &Set{opts: opts, args: args}, nil }

// Next implements triage.Source.
func (s *Set) Next(context.Context) (triage.Message, error) {
	for s.reader != nil || len(s.args) > 0 {
		if s.reader == nil {
			if err := s.open(); err != nil {
				return triage.Message{}, err
			}
		}
		rec, err := s.reader.Next()
		if err == nil {
			m, err := s.opts.Layout.Message(rec.Raw)
			if err != nil {
				return m, rec.Bad(err)
			}
			return m, nil
		}
		if _, bad := errors.AsType[*triage.InputError](err); bad {
			return triage.Message{}, err
		}
		s.file.Close()
		if s.reader = nil; !errors.Is(err, io.EOF) {
			return triage.Message{}, &triage.InputError{Name: s.name, Err: errors.Unwrap(err)}
		}
	}
	return triage.Message{}, io.EOF
}

func (s *Set) open() error {
	arg, file := s.args[0], io.NopCloser(s.opts.Stdin)
	s.args, s.name = s.args[1:], "stdin"
	if arg != "-" {
		f, err := os.Open(arg)
		if err != nil {
			return &triage.InputError{Name: arg, Err: fmt.Errorf("%w; check the path", errors.Unwrap(err))}
		}
		s.name, file = arg, f
	}
	s.file, s.reader = file, jsonl.NewReader(file, s.name, jsonl.Options{RecordsPath: s.opts.RecordsPath})
	return nil
}

// Wrote notes that the message with this cursor was written to the output. An
// empty cursor costs nothing.
func (s *Set) Wrote(cursor string) {}

// Flushed says that all that was written has left the process.
func (s *Set) Flushed() error { return nil }

// Close releases the inputs.
func (s *Set) Close() error { return nil }
