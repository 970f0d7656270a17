package source

import (
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/judge/judge/lib/triage"
)

// A stream is an input that is read once, from its start.
type stream struct {
	opts *Options
	arg  string

	name   string
	file   io.Closer
	reader reader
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
		m, err := s.reader.next()
		switch {
		case err == nil && s.opts.tooOld(m.Arrived):
		case err == nil || isBad(err):
			return m.Message, err
		default:
			return triage.Message{}, s.end(err)
		}
	}
}

func (s *stream) open() (err error) {
	file := io.NopCloser(s.opts.Stdin)
	if s.name = "stdin"; s.arg != "-" {
		s.name = s.arg
		if file, err = os.Open(s.arg); err != nil {
			return err
		}
	}
	s.file, s.reader = file, s.opts.newReader(file, s.name, false)
	return nil
}

func (s *stream) end(err error) error {
	if s.ended = true; s.file != nil {
		s.file.Close()
	}
	if s.reader = nil; errors.Is(err, io.EOF) {
		return io.EOF
	}
	return &triage.InputError{Name: s.name, Err: explain(err)}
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
			placeID(&m, began, strconv.Itoa(n))
		}
		if err := send(ctx, results, result{m, err}); err != nil {
			return err
		}
	}
}

// placeID makes a message's place a part of its id, if it has neither an id nor
// a time: "disk full" on Tuesday is not a repeat of "disk full" on Monday.
func placeID(m *triage.Message, file, place string) {
	if m.ItemID == "" && m.ReceivedAt.IsZero() {
		m.ItemID = triage.Hash(m.From, m.Subject, m.Text, "", file, place)
	}
}

func isBad(err error) bool {
	_, bad := errors.AsType[*triage.InputError](err)
	return bad
}
