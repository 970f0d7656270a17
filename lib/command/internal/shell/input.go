package shell

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/lines"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/triage"
)

// Inputs returns the arguments as inputs, with "-" for stdin when there are
// none. It is wrong usage if that would wait on a terminal, or if no input exists.
func (s *Session) Inputs(args []string) ([]string, error) {
	if len(args) == 0 {
		if IsTerminal(s.Stdio.In) {
			return nil, Usagef("no input; give a file or pipe records in\nusage: %s\nsee %s --help for examples",
				strings.ReplaceAll(s.usage, "\n", "\n       "), s.Program)
		}
		return []string{"-"}, nil
	}
	if slices.ContainsFunc(args, mayExist) {
		return args, nil
	}
	if program := s.elsewhere[args[0]]; program != "" {
		return nil, Usagef("%s is a command of %s; run %[2]s %[1]s", args[0], program)
	}
	looksLikePath := strings.ContainsAny(args[0], `./\`)
	if nearest := suggest.Nearest(args[0], s.commands); nearest != "" && !looksLikePath {
		return nil, Usagef("%s: no such file or command; did you mean %q?", args[0], nearest)
	}
	return nil, Usagef("%s: no such file; check the path", args[0])
}

func mayExist(arg string) bool {
	_, err := os.Stat(arg)
	isAddress := strings.Contains(arg, "://") || strings.HasPrefix(arg, "imap:") || strings.HasPrefix(arg, "imaps:")
	return arg == "-" || isAddress || !errors.Is(err, fs.ErrNotExist)
}

// open opens one input, and returns the name to use for it in errors.
func (s *Session) open(arg string) (r io.ReadCloser, name string, err error) {
	if arg == "-" {
		return io.NopCloser(s.Stdio.In), "stdin", nil
	}
	f, err := os.Open(arg)
	if err != nil {
		return nil, arg, &triage.InputError{Name: arg, Err: fmt.Errorf("%w; check the path", errors.Unwrap(err))}
	}
	return f, arg, nil
}

// An Input is a record, or else the error that stands in its place.
type Input struct {
	jsonl.Record
	Err error
}

// Size is the bytes that the input holds.
func (in Input) Size() int { return len(in.Raw) }

// NextInput yields the records of a command's inputs in turn, and then io.EOF. It
// suits stream.Reader.
type NextInput = func(context.Context) (Input, error)

// nextRecord yields the records of one input. After a *triage.InputError it goes on.
type nextRecord func() (jsonl.Record, error)

// Records reads the inputs as JSON.
func (s *Session) Records(args []string, opts jsonl.Options) (NextInput, error) {
	opts.Encoding = s.Encoding
	return s.inTurn(args, func(r io.Reader, name string) nextRecord { return jsonl.NewReader(r, name, opts).Next })
}

// RecordsOrRows is Records for a command that also reads tables. Of rows, only
// Fields and what is done with their columns need be set.
func (s *Session) RecordsOrRows(args []string, opts jsonl.Options, rows table.Options) (NextInput, error) {
	opts.Encoding = s.Encoding
	rows.Encoding = s.Encoding
	rows.Settings = s.Tables
	rows.Zone = s.Zone
	rows.MaxBytes = opts.MaxBytes
	return s.inTurn(args, func(r io.Reader, name string) nextRecord {
		buffered := bufio.NewReader(r)
		if rows.Sniff(name, buffered) {
			return table.NewReader(buffered, name, rows).Next
		}
		return jsonl.NewReader(buffered, name, opts).Next
	})
}

// Packets is Records for judge-score's packets, which a table holds only if --format csv wrote it.
func (s *Session) Packets(args []string) (NextInput, error) {
	opts := jsonl.Options{TextHint: "put the draft in a packet; judge-score template prints one"}
	return s.RecordsOrRows(args, opts, table.Options{
		Foreign: errors.New("this is a table, and not packets; make them with judge-grok packets and assess, " +
			"or give it to judge-score sent or outcome"),
		Fields: []table.Field{
			{Key: "rubric_version", Names: []string{"rubric_version"}},
			{Key: "message", Names: []string{"message"}},
		},
	})
}

// Lines reads the inputs as lines of at most limit bytes, and skips blank ones.
// The Raw of each is the line itself, which is also what --rejects should keep.
func (s *Session) Lines(args []string, limit int) (NextInput, error) {
	return s.inTurn(args, func(r io.Reader, name string) nextRecord {
		reader := lines.NewReader(s.Encoding.NewReader(r), lines.Options{Limit: limit})
		at := jsonl.Record{Name: name}
		var rest []byte // of a line with bare carriage returns, each of which ends a line too
		return func() (jsonl.Record, error) {
			for {
				at.Line++
				if len(rest) == 0 {
					line, err := reader.Next()
					if err != nil {
						return at, fmt.Errorf("%s: %w", name, err)
					}
					if line.TooLong {
						return at, at.Bad(fmt.Errorf("the line is over the limit of %d bytes; split it", limit))
					}
					rest = bytes.Clone(line.Text)
					if line.Number == 1 {
						table.WarnOfLines(name, rest, s.Warn)
					}
				}
				rec := at
				rec.Raw, rest, _ = bytes.Cut(rest, []byte("\r"))
				if err := s.Encoding.Check(rec.Raw); err != nil {
					return rec, rec.Bad(err)
				}
				if len(bytes.TrimSpace(rec.Raw)) > 0 {
					return rec, nil
				}
			}
		}
	})
}

// inTurn opens each input when the one before has ended. One that cannot be read
// is reported in the place of a record.
func (s *Session) inTurn(args []string, read func(r io.Reader, name string) nextRecord) (NextInput, error) {
	args, err := s.Inputs(args)
	if err != nil {
		return nil, err
	}
	var file io.ReadCloser
	var name string
	var next nextRecord // nil between inputs
	return func(context.Context) (Input, error) {
		for next != nil || len(args) > 0 {
			if next == nil {
				var err error
				file, name, err = s.open(args[0])
				args = args[1:]
				if err != nil {
					return Input{Err: err}, nil
				}
				next = read(file, name)
			}
			rec, err := next()
			if err == nil {
				return Input{Record: rec}, nil
			}
			if triage.IsInputError(err) {
				return Input{Err: err}, nil
			}
			file.Close()
			next = nil
			if !errors.Is(err, io.EOF) {
				return Input{Err: &triage.InputError{Name: name, Err: errors.Unwrap(err)}}, nil
			}
		}
		return Input{}, io.EOF
	}, nil
}
