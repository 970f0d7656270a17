package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/triage"
)

// Inputs returns the arguments as inputs, with "-" for stdin when there are
// none. It is wrong usage if that would wait on a terminal, or if no input exists.
func (s *Session) Inputs(args []string) ([]string, error) {
	if len(args) == 0 {
		if IsTerminal(s.Stdio.In) {
			return nil, Usagef("no input; give a file or pipe records in\nusage: %s\nsee %s --help for examples",
				strings.ReplaceAll(s.usage, "\n", "\n       "), s.program)
		}
		return []string{"-"}, nil
	}
	if slices.ContainsFunc(args, mayExist) {
		return args, nil
	}
	var commands []string
	for _, c := range s.Flags.App.VisibleCommands() {
		commands = append(commands, c.Name)
	}
	if nearest := suggest.Nearest(args[0], commands); nearest != "" && !strings.ContainsAny(args[0], `./\`) && isRoot(s.Flags) {
		return nil, Usagef("%s: no such file or command; did you mean %q?", args[0], nearest)
	}
	return nil, Usagef("%s: no such file; check the path", args[0])
}

func isRoot(flags *cli.Context) bool { return flags.Command.Name == flags.App.Name }

func mayExist(arg string) bool {
	_, err := os.Stat(arg)
	return arg == "-" || strings.Contains(arg, "://") || strings.HasPrefix(arg, "imap:") || strings.HasPrefix(arg, "imaps:") || !errors.Is(err, fs.ErrNotExist)
}

// Open opens one input, and returns the name to use for it in errors.
func (s *Session) Open(arg string) (r io.ReadCloser, name string, err error) {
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

// Records returns a function that yields the JSON records of the inputs in
// turn, and then io.EOF. It suits stream.Reader.
func (s *Session) Records(args []string, opts jsonl.Options) (func(context.Context) (Input, error), error) {
	args, err := s.Inputs(args)
	if err != nil {
		return nil, err
	}
	var file io.ReadCloser
	var name string
	var reader *jsonl.Reader
	return func(context.Context) (Input, error) {
		for reader != nil || len(args) > 0 {
			if reader == nil {
				var err error
				file, name, err = s.Open(args[0])
				if args = args[1:]; err != nil {
					return Input{Err: err}, nil
				}
				reader = jsonl.NewReader(file, name, opts)
			}
			rec, err := reader.Next()
			if err == nil {
				return Input{Record: rec}, nil
			}
			if _, bad := errors.AsType[*triage.InputError](err); !bad {
				file.Close()
				if reader = nil; errors.Is(err, io.EOF) {
					continue
				}
				err = &triage.InputError{Name: name, Err: errors.Unwrap(err)}
			}
			return Input{Err: err}, nil
		}
		return Input{}, io.EOF
	}, nil
}
