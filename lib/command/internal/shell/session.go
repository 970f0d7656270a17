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
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
)

// A Session is one run of a command, with the common flags applied.
type Session struct {
	// Ctx ends at SIGINT or SIGTERM.
	Ctx     context.Context
	Program string
	Flags   Flags
	Args    []string
	Config  config.Config
	Zone    *time.Location
	Now     func() time.Time
	// FixedClock says that --now was given.
	FixedClock bool
	// Encoding is that of the inputs.
	Encoding textenc.Encoding
	// Tables is what the flags say of inputs that are tables.
	Tables table.Settings
	// Endless is set by a command that runs until it is stopped, so that a signal
	// is its normal end.
	Endless bool

	Stdio Stdio
	// Out is stdout, buffered. It is flushed at the end; a stream flushes it
	// whenever it has to wait.
	Out *bufio.Writer
	// Text says that output is for a person, and Style how to draw it.
	Text  bool
	Style Style

	// Format is --format as given, for a command whose default is another.
	Format string

	csv *table.Writer // nil unless that is the format

	usage       string
	commands    []string // that the first argument could have been meant for
	elsewhere   map[string]string
	statePath   string
	rejectsPath string
	printStats  bool

	mu         sync.Mutex // guards stderr and what follows
	failures   int
	saidFault  saidFault
	summarized bool
	rejects    *os.File
	progress   progress

	rejectsHeader []byte // the last one written
}

// newSession reads the flags that every command has.
func newSession(c Command, usage string, parsed *cli.Context, std Stdio) (s *Session, err error) {
	const outputBuffer = 64 << 10
	flags := Flags{parsed: parsed}
	s = &Session{
		Ctx:         parsed.Context,
		Program:     parsed.App.Name,
		Flags:       flags,
		Args:        parsed.Args().Slice(),
		Now:         time.Now,
		FixedClock:  flags.IsSet("now"),
		Stdio:       std,
		Out:         bufio.NewWriterSize(std.Out, outputBuffer),
		Style:       StyleOf(std.Out),
		Format:      flags.String("format"),
		usage:       usage,
		statePath:   flags.String("db"),
		rejectsPath: flags.String("rejects"),
		printStats:  flags.Bool("stats"),
		progress:    progress{on: IsTerminal(std.Err), last: time.Now()},
	}
	if c.Name == s.Program {
		for _, sub := range parsed.App.VisibleCommands() {
			s.commands = append(s.commands, sub.Name)
		}
	}
	if !c.MakesConfig {
		s.Config, err = config.Load(flags.String("config"))
		if err != nil {
			return nil, err
		}
	}
	if err := s.readClock(); err != nil {
		return nil, err
	}
	if c.ReadsText {
		s.Encoding, err = textenc.Lookup(flags.String("encoding"))
		if err != nil {
			return nil, err
		}
	}
	if c.ReadsTables {
		s.Tables, err = readTableFlags(flags)
		if err != nil {
			return nil, err
		}
	}
	if err := s.readFormat(c.OwnFormat); err != nil {
		return nil, err
	}
	return s, s.checkRejects()
}

// readClock applies --tz and --now.
func (s *Session) readClock() (err error) {
	s.Zone, err = clock.Zone(s.Flags.StringOr("tz", s.Config.Timezone))
	if err != nil || !s.FixedClock {
		return err
	}
	now, err := clock.ParseInstant(s.Flags.String("now"), s.Zone)
	if err != nil {
		return fmt.Errorf("--now: %w", err)
	}
	s.Now = func() time.Time { return now }
	return nil
}

// readFormat applies --format. own is the command's OwnFormat.
func (s *Session) readFormat(own string) error {
	switch s.Format {
	case "":
		s.Text = IsTerminal(s.Stdio.Out)
	case "text", "jsonl", "json":
		s.Text = s.Format == "text"
	case "csv":
		s.csv = table.NewWriter(s.csvOutput())
	default:
		if s.Format != own {
			known := strings.TrimPrefix(own+", jsonl, csv or text", ", ")
			return fmt.Errorf("--format %q: use %s", s.Format, known)
		}
	}
	return nil
}

// csvOutput is where rows go. CSV has no escapes, so a terminal is not shown its controls.
func (s *Session) csvOutput() io.Writer {
	if s.Style.terminal {
		return harmlessWriter{out: s.Out}
	}
	return s.Out
}

// StatePath returns where the state file is.
func (s *Session) StatePath() (string, error) {
	path, err := s.Config.StatePath(s.statePath)
	return path, Usage(err)
}

// Past returns a flag that is a time, or a span back from now.
func (s *Session) Past(flag string) (time.Time, error) {
	value := s.Flags.String(flag)
	t, err := clock.ParsePast(value, s.Now().In(s.Zone))
	if err != nil {
		return t, Usagef("--%s %q: give a length of time (12h, 7d) or a date (2027-01-14, 2027-01-14T15:30:00+09:00)",
			flag, value)
	}
	return t, nil
}

// Expect names the fields that CSV output has a column for even if its first
// record lacks them, as paths such as verdict.event.date.
func (s *Session) Expect(paths ...string) {
	if s.csv != nil {
		s.csv.Expect(paths...)
	}
}

// Line writes one line of text, or one record of JSON, to Out.
func (s *Session) Line(line []byte) error {
	if s.csv != nil {
		return s.csv.Write(line)
	}
	_, _ = s.Out.Write(jsonl.EscapeControls(line)) // a bufio.Writer keeps its error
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
	if s.printStats && !s.summarized && !errors.As(err, new(usageError)) {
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
	if s.failures > 0 && (err == nil || errors.As(err, new(Exit)) || s.hasJustSaid(err)) {
		return Exit(1)
	}
	return err
}

// interrupted is the result of a run that a signal ended. For a stream that is
// the normal end; a file, though, was not finished.
func (s *Session) interrupted() error {
	if s.Endless || len(s.inputFiles()) == 0 || errors.Is(context.Cause(s.Ctx), errReaderGone) {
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
	if stdin, ok := s.Stdio.In.(*os.File); ok && s.readsStdin() {
		add(stdin.Stat())
	}
	return files
}

func (s *Session) readsStdin() bool { return len(s.Args) == 0 || slices.Contains(s.Args, "-") }

func isClosedPipe(err error) bool {
	const windowsBrokenPipe = syscall.Errno(109)
	const windowsNoData = syscall.Errno(232)
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe) {
		return true
	}
	return runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData))
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal[T any](stream T) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
