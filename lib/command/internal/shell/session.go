package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// A Session is one run of a command, with the common flags applied.
type Session struct {
	// Ctx ends at SIGINT or SIGTERM.
	Ctx    context.Context
	Flags  *cli.Context
	Args   []string
	Config config.Config
	Zone   *time.Location
	Now    func() time.Time
	Stdio  Stdio
	// Out is stdout, buffered. It is flushed at the end; a stream flushes it
	// whenever it has to wait.
	Out *bufio.Writer
	// Text says that output is for a person, and Style how to draw it.
	Text  bool
	Style Style

	program, usage string

	mu         sync.Mutex // guards stderr and what follows
	failures   int
	summarized bool
	rejects    *os.File
	progress   progress
}

func newSession(program, usage string, flags *cli.Context, std Stdio) (s *Session, err error) {
	s = &Session{
		Ctx: flags.Context, Flags: flags, Args: flags.Args().Slice(), Now: time.Now,
		Stdio: std, Out: bufio.NewWriterSize(std.Out, 64<<10), Style: styleOf(std.Out),
		program: program, usage: usage, progress: progress{on: IsTerminal(std.Err), last: time.Now()},
	}
	if s.Config, err = config.Load(flags.String("config")); err != nil {
		return nil, err
	}
	if s.Zone, err = clock.Zone(s.String("tz", s.Config.Timezone)); err != nil {
		return nil, err
	}
	if flags.IsSet("now") {
		now, err := clock.ParseInstant(flags.String("now"), s.Zone)
		if err != nil {
			return nil, fmt.Errorf("--now: %w", err)
		}
		s.Now = func() time.Time { return now }
	}
	switch format := flags.String("format"); format {
	case "":
		s.Text = IsTerminal(std.Out)
	case "text", "jsonl", "json":
		s.Text = format == "text"
	default:
		return nil, fmt.Errorf("--format %q: use jsonl or text", format)
	}
	return s, s.checkRejects()
}

// String returns a flag's value if it was given, and otherwise the config's.
func (s *Session) String(flag, configured string) string {
	if s.Flags.IsSet(flag) {
		return s.Flags.String(flag)
	}
	return configured
}

// Span returns a flag that is a length of time, or 0 if it has no value.
func (s *Session) Span(flag string) (time.Duration, error) {
	if !s.Flags.IsSet(flag) && s.Flags.String(flag) == "" {
		return 0, nil
	}
	span, err := clock.ParseSpan(s.Flags.String(flag))
	if err != nil {
		return 0, Usagef("--%s: %w", flag, err)
	}
	return span, nil
}

// StatePath returns where the state file is.
func (s *Session) StatePath() (string, error) {
	path, err := s.Config.StatePath(s.Flags.String("db"))
	return path, Usage(err)
}

// Line writes one line to Out.
func (s *Session) Line(line []byte) error {
	_, _ = s.Out.Write(line) // a bufio.Writer keeps its error
	return s.Out.WriteByte('\n')
}

// Print writes v to Out as one line of JSON.
func Print[T any](s *Session, v T) error {
	line, err := jsonl.Marshal(v)
	if err != nil {
		return err
	}
	return s.Line(line)
}

// finish turns how a command ended into the error that decides the exit code.
func (s *Session) finish(err error) error {
	flushErr := s.Out.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clearProgress()
	if s.Flags.Bool("stats") && !s.summarized && !errors.As(err, new(usageError)) {
		fmt.Fprintf(s.Stdio.Err, "{\"errors\":%d}\n", s.failures)
	}
	if s.rejects != nil {
		err = errors.Join(err, s.rejects.Close())
	}
	switch {
	case isClosedPipe(flushErr) && (err == nil || errors.Is(err, flushErr)):
		err = nil
	case flushErr != nil && !isClosedPipe(flushErr):
		err = fmt.Errorf("cannot write the output: %w", flushErr)
	case s.Ctx.Err() != nil && errors.Is(err, context.Canceled):
		err = s.interrupted()
	}
	if s.failures > 0 && (err == nil || errors.As(err, new(Exit))) {
		return Exit(1)
	}
	return err
}

// interrupted is the result of a run that a signal ended. For a stream that is
// the normal end; a file, though, was not finished.
func (s *Session) interrupted() error {
	if s.Flags.Bool("follow") || s.Flags.IsSet("from") || len(s.inputFiles()) == 0 {
		return nil
	}
	return errors.New("interrupted before the end of the input")
}

// inputFiles describes the inputs that are files or directories, stdin included.
func (s *Session) inputFiles() (files []os.FileInfo) {
	add := func(info os.FileInfo, err error) {
		if err == nil && (info.Mode().IsRegular() || info.IsDir()) {
			files = append(files, info)
		}
	}
	for _, arg := range s.Args {
		add(os.Stat(arg))
	}
	if stdin, ok := s.Stdio.In.(*os.File); ok && (len(s.Args) == 0 || slices.Contains(s.Args, "-")) {
		add(stdin.Stat())
	}
	return files
}

func isClosedPipe(err error) bool {
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe) ||
		runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData))
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal[T any](stream T) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
