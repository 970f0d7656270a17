package mail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A splitter cuts a stream into sections at separator lines, and is a reader of
// the current one. It holds no more than its buffer.
type splitter struct {
	r *bufio.Reader
	// A separator is a line that starts with prefix and that isSeparator accepts,
	// given the text from the start of that line.
	prefix      []byte
	isSeparator func(ahead []byte) bool
	// escaped says that ">" is put before a line that starts with prefix.
	escaped bool
	// lineStart is a newline and prefix. It is needed unless escaped is set.
	lineStart []byte

	offset  int64
	pending []byte // of the line being read
	midLine bool
	err     error
}

// lookahead is how much text past its prefix decides whether a line is a separator.
const lookahead = 512

// next moves past the next separator and returns it, or else io.EOF.
func (s *splitter) next() (separator []byte, _ error) {
	for s.err == nil && !s.atSeparator() {
		s.takeLines()
	}
	s.pending = nil
	if s.err != nil {
		return nil, s.err
	}
	s.take()
	separator = s.pending
	s.pending = nil
	return separator, nil
}

func (s *splitter) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(s.pending) == 0 {
			if s.err != nil || s.atSeparator() {
				break
			}
			s.takeLines()
		}
		copied := copy(p[n:], s.pending)
		n += copied
		s.pending = s.pending[copied:]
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
	start, _ := s.r.Peek(len(s.prefix))
	if s.midLine || !bytes.Equal(start, s.prefix) {
		return false
	}
	ahead, _ := s.r.Peek(len(s.prefix) + lookahead)
	return s.isSeparator(ahead)
}

// takeLines reads the buffered lines up to the next that may be a separator, or else
// one line. A part is read through a splitter for each level that it is nested in.
func (s *splitter) takeLines() {
	buffered, _ := s.r.Peek(s.r.Buffered()) // it reads nothing
	end := 0
	if !s.escaped {
		end = bytes.Index(buffered, s.lineStart) + 1
		if end == 0 {
			end = bytes.LastIndexByte(buffered, '\n') + 1
		}
	}
	if end == 0 {
		s.take()
		return
	}
	s.pending = buffered[:end]
	s.midLine = false
	s.offset += int64(end)
	_, _ = s.r.Discard(end) // these bytes are buffered
}

// take reads a line, or as much of it as fits.
func (s *splitter) take() {
	line, err := s.r.ReadSlice('\n')
	s.offset += int64(len(line))
	startsQuoted := !s.midLine && len(line) > 0 && line[0] == '>'
	if s.escaped && startsQuoted && bytes.HasPrefix(bytes.TrimLeft(line, ">"), s.prefix) {
		line = line[1:]
	}
	s.pending = line
	s.midLine = errors.Is(err, bufio.ErrBufferFull)
	if !s.midLine {
		s.err = err
	}
}

// splitParts cuts a multipart body. go-message gives up on all the rest at the
// first part with a malformed header, as libraries_test.go shows.
func splitParts(r io.Reader, boundary string) *splitter {
	prefix := []byte("--" + boundary)
	isSeparator := func(ahead []byte) bool {
		rest, _, _ := bytes.Cut(ahead[len(prefix):], []byte("\n"))
		rest = bytes.TrimSpace(rest)
		return boundary != "" && (len(rest) == 0 || string(rest) == "--")
	}
	return &splitter{r: bufio.NewReader(r), prefix: prefix, lineStart: append([]byte("\n"), prefix...), isSeparator: isSeparator}
}

// closes reports whether a separator of splitParts is the one after the last part.
func closes(parts *splitter, separator []byte) bool {
	return bytes.HasPrefix(separator[len(parts.prefix):], []byte("--"))
}
