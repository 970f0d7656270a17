package jsonl

import (
	"bytes"
	"io"
	"slices"
)

// A scanner finds where values end, in bounded memory. It checks no grammar.
type scanner struct {
	src   io.Reader
	err   error // of the last read
	limit int   // on the bytes kept from mark on

	buf      []byte
	pos      int   // the next byte
	mark     int   // the start of the value being scanned
	overflow bool  // the value outgrew limit, and its start is gone
	dropped  int64 // bytes before buf

	line   int
	blank  bool // the line holds only space so far
	indent int  // of the line
}

// fill reads more input, and reports whether there was any.
func (s *scanner) fill() bool {
	const readSize = 64 << 10
	if s.pos-s.mark > s.limit {
		s.mark, s.overflow = s.pos, true
	}
	if s.mark > 0 {
		s.buf = s.buf[:copy(s.buf, s.buf[s.mark:])]
		s.dropped += int64(s.mark)
		s.pos, s.mark = s.pos-s.mark, 0
	}
	if cap(s.buf)-len(s.buf) < readSize/2 {
		s.buf = slices.Grow(s.buf, max(readSize, min(len(s.buf), s.limit-len(s.buf))))
	}
	for n := 0; s.err == nil; {
		n, s.err = s.src.Read(s.buf[len(s.buf):cap(s.buf)])
		if s.buf = s.buf[:len(s.buf)+n]; n > 0 {
			return true
		}
	}
	return false
}

// peek returns the byte n places ahead, waiting for it if need be.
func (s *scanner) peek(n int) (byte, bool) {
	for s.pos+n >= len(s.buf) {
		if n > s.limit || !s.fill() {
			return 0, false
		}
	}
	return s.buf[s.pos+n], true
}

// marked returns what was scanned since the mark, if it is within the limit.
func (s *scanner) marked() ([]byte, bool) {
	if s.overflow || s.pos-s.mark > s.limit {
		return nil, false
	}
	return s.buf[s.mark:s.pos], true
}

func (s *scanner) newLine() { s.line, s.blank, s.indent = s.line+1, true, 0 }

// skipSpace moves to the next token and marks it. Control characters and the
// byte-order marks of files that were joined count as space.
func (s *scanner) skipSpace() (byte, bool) {
	for ; ; s.pos++ {
		s.mark, s.overflow = s.pos, false
		c, ok := s.peek(0)
		switch {
		case !ok:
			return 0, false
		case c == '\n':
			s.newLine()
		case c <= ' ' && c != 0x1f: // 0x1f opens a gzip file
			if s.blank {
				s.indent++
			}
		case c == bom[0] && s.ahead(bom):
			s.pos += len(bom) - 1
		default:
			s.blank = false
			return c, true
		}
	}
}

func (s *scanner) ahead(text string) bool {
	_, ok := s.peek(len(text) - 1)
	return ok && bytes.HasPrefix(s.buf[s.pos:], []byte(text))
}

// A shape is what scanObject saw.
type shape struct {
	loose   bool // it has space or escapes for Compact to remove
	torn    bool // its line or the next record began before it closed
	atEnd   bool // the input ended before it closed
	tooDeep bool
}

// scanObject moves past the object that starts at pos.
//
// A brace that starts a line, no further in than the object's own line, starts
// a new record, so a torn record never swallows the next. The one exception is
// a document that is pretty-printed with no indent at all.
func (s *scanner) scanObject() (sh shape) {
	firstLine, firstIndent := s.line, s.indent
	depth, flat := 0, false
	var last byte
	for {
		c, ok := s.peek(0)
		if !ok {
			sh.atEnd = true
			return sh
		}
		if c <= ' ' {
			sh.loose = true
			if c == '\n' {
				flat = flat || s.line == firstLine && depth == 1 && last == '{'
				s.newLine()
			} else if s.blank {
				s.indent++
			}
			s.pos++
			continue
		}
		if s.blank {
			flat = flat && s.indent == firstIndent
			if c == '{' && s.indent <= firstIndent && (!flat || last != '[' && last != ',' && last != ':') {
				sh.torn = true
				return sh
			}
			s.blank = false
		}
		s.pos++
		switch last = c; c {
		case '{', '[':
			depth++
			sh.tooDeep = sh.tooDeep || depth > MaxDepth
		case '}', ']':
			if depth--; depth == 0 {
				return sh
			}
		case '"':
			if !s.scanString(&sh) && s.line == firstLine && s.pos < len(s.buf) {
				sh.torn = true
				return sh
			}
		}
	}
}

// scanString moves past the closing quote, or else stops at the end of the
// line and returns false.
func (s *scanner) scanString(sh *shape) bool {
	for {
		s.pos += plainRun(s.buf[s.pos:])
		c, ok := s.peek(0)
		if !ok || c == '\n' {
			return false
		}
		s.pos++
		if c == '"' {
			return true
		}
		if c == '\\' {
			if escaped, ok := s.peek(0); ok && escaped != '\n' {
				sh.loose = sh.loose || escaped == 'u' || escaped == '/'
				s.pos++
			}
		}
	}
}

// scanStray moves to the end of the line or, in an array, of the element.
func (s *scanner) scanStray(inArray bool) {
	for depth, first := 0, true; ; first = false {
		c, ok := s.peek(0)
		if !ok || c == '\n' || inArray && !first && depth <= 0 && (c == ',' || c == ']') {
			return
		}
		s.pos++
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '"':
			s.scanString(new(shape))
		}
	}
}
