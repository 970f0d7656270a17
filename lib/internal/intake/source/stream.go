package source

import (
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/triage"
)

const stdinArg = "-"

// A stream is an input that is read once, from its start.
type stream struct {
	opts  place.Options
	arg   string
	stdin io.Reader

	file   io.Closer
	reader format.Reader
	ended  bool
}

// next returns a message, a *triage.InputError or io.EOF.
func (s *stream) next() (triage.Message, error) {
	if s.ended {
		return triage.Message{}, io.EOF
	}
	if s.reader == nil {
		if err := s.open(); err != nil {
			return triage.Message{}, s.end(err)
		}
	}
	for {
		m, err := s.reader.Next()
		if err != nil && !format.IsBad(err) {
			return triage.Message{}, s.end(err)
		}
		if err != nil || !s.opts.TooOld(m.Arrived) {
			return m.Message, err
		}
	}
}

func newStream(arg string, opts *Options) *stream {
	name := arg
	if arg == stdinArg {
		name = "stdin"
	}
	return &stream{opts: opts.forPlace(name), arg: arg, stdin: opts.Stdin}
}

func (s *stream) open() error {
	content := s.stdin
	if s.arg != stdinArg {
		file, err := os.Open(s.arg)
		if err != nil {
			return err
		}
		s.file = file
		content = file
	}
	s.reader = s.opts.Format.Open(format.Input{Reader: content, Name: s.opts.Name})
	return nil
}

func (s *stream) end(err error) error {
	s.ended = true
	s.reader = nil
	if s.file != nil {
		s.file.Close()
	}
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	return &triage.InputError{Name: s.opts.Name, Err: place.Explain(err)}
}

// pump sends the whole stream. A followed pipe has no position that lasts, so
// the same words twice are told apart by when they came.
func (s *stream) pump(ctx context.Context, results chan<- result) error {
	began := strconv.FormatInt(time.Now().UnixNano(), 10)
	for n := 0; ; n++ {
		m, err := s.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if s.opts.Follow {
			place.IdentifyByPosition(&m, began, strconv.Itoa(n))
		}
		if err := send(ctx, results, result{message: m, err: err}); err != nil {
			return err
		}
	}
}
