package mail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A splitter cuts a stream into sections at separator lines, and is a reader of
// the current one. It holds no more than a line.
type splitter struct {
	r *bufio.Reader
	// A separator starts with lead, and is tells it by the text from there on.
	lead []byte
	is   func(ahead []byte) bool
	// escaped says that ">" is put before a line that starts with lead.
	escaped bool

	offset  int64
	pending []byte // of the line being read
	midLine bool
	err     error
}

// next moves past the next separator and returns it, or else io.EOF.
func (s *splitter) next() (separator []byte, _ error) {
	for s.err == nil && !s.atSeparator() {
		s.take()
	}
	if s.pending = nil; s.err != nil {
		return nil, s.err
	}
	s.take()
	separator, s.pending = s.pending, nil
	return separator, nil
}

func (s *splitter) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(s.pending) == 0 {
			if s.err != nil || s.atSeparator() {
				break
			}
			s.take()
		}
		copied := copy(p[n:], s.pending)
		n, s.pending = n+copied, s.pending[copied:]
	}
	switch {
	case n > 0 || len(p) == 0:
		return n, nil
	case s.err != nil:
		return 0, s.err
	}
	return 0, io.EOF
}

func (s *splitter) atSeparator() bool {
	if start, _ := s.r.Peek(len(s.lead)); s.midLine || !bytes.Equal(start, s.lead) {
		return false
	}
	ahead, _ := s.r.Peek(len(s.lead) + 512)
	return s.is(ahead)
}

// take reads a line, or as much of it as fits.
func (s *splitter) take() {
	line, err := s.r.ReadSlice('\n')
	s.offset += int64(len(line))
	if s.escaped && !s.midLine && len(line) > 0 && line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), s.lead) {
		line = line[1:]
	}
	if s.pending, s.midLine = line, errors.Is(err, bufio.ErrBufferFull); !s.midLine {
		s.err = err
	}
}

// splitParts cuts a multipart body. go-message gives up on all the rest at the
// first part with a malformed header, as libraries_test.go shows.
func splitParts(r io.Reader, boundary string) *splitter {
	lead := []byte("--" + boundary)
	return &splitter{r: bufio.NewReader(r), lead: lead, is: func(ahead []byte) bool {
		rest, _, _ := bytes.Cut(ahead[len(lead):], []byte("\n"))
		rest = bytes.TrimSpace(rest)
		return boundary != "" && (len(rest) == 0 || string(rest) == "--")
	}}
}

// closes reports whether a separator of splitParts is the one after the last part.
func closes(parts *splitter, separator []byte) bool {
	return bytes.HasPrefix(separator[len(parts.lead):], []byte("--"))
}
