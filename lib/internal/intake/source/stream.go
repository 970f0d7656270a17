package source

import (
	"cmp"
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
	// source is given to messages that have none.
	source string

	file   io.Closer
	reader format.Reader
	echoes *echoes // nil unless it is a pipe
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
		if err != nil && !triage.IsInputError(err) {
			return triage.Message{}, s.end(err)
		}
		if err != nil {
			return triage.Message{}, err
		}
		if s.opts.TooOld(m.Arrived) {
			continue
		}
		m.Source = cmp.Or(m.Source, s.source)
		if s.echoes != nil {
			s.echoes.identify(&m.Message, s.opts.Now)
		}
		return m.Message, nil
	}
}

func newStream(arg string, opts *Options) *stream {
	name := arg
	if arg == stdinArg {
		name = "stdin"
	}
	return &stream{opts: opts.forPlace(name), arg: arg, stdin: opts.Stdin, source: opts.Source}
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
	live := !isRegular(content)
	if live && !s.opts.Follow { // which tells all lines apart; see pump
		s.echoes = newEchoes()
		content = timedReader{Reader: content, now: s.opts.Now, waited: &s.echoes.waited}
	}
	s.reader = s.opts.Format.Open(format.Input{Reader: content, Name: s.opts.Name, Live: live})
	return nil
}

func isRegular(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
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
