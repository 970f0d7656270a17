package jsonl

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const bom = "\uFEFF"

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
		s.mark = s.pos
		s.overflow = true
	}
	if s.mark > 0 {
		kept := copy(s.buf, s.buf[s.mark:])
		s.buf = s.buf[:kept]
		s.dropped += int64(s.mark)
		s.pos -= s.mark
		s.mark = 0
	}
	if cap(s.buf)-len(s.buf) < readSize/2 {
		doubling := min(len(s.buf), s.limit-len(s.buf))
		s.buf = slices.Grow(s.buf, max(readSize, doubling))
	}
	for s.err == nil {
		var n int
		n, s.err = s.src.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+n]
		if n > 0 {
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

// countSpace notes a byte of white space in the line number or the indent.
func (s *scanner) countSpace(c byte) {
	if c == '\n' {
		s.line++
		s.blank = true
		s.indent = 0
	} else if s.blank {
		s.indent++
	}
}

// skipSpace moves to the next token and marks it. Control characters and the
// byte-order marks of files that were joined count as space.
func (s *scanner) skipSpace() (byte, bool) {
	for {
		s.mark = s.pos
		s.overflow = false
		c, ok := s.peek(0)
		switch {
		case !ok:
			return 0, false
		case c <= ' ':
			s.countSpace(c)
			s.pos++
		case c == bom[0] && s.ahead(bom):
			s.pos += len(bom)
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
// a new record, so a torn record never swallows the next. The exceptions are a
// document that is pretty-printed with no indent at all, and one that gives each
// element of a list a line. The latter is not looked for in an array of records,
// where any line may end in a comma.
func (s *scanner) scanObject(inArray bool) (sh shape) {
	firstLine := s.line
	firstIndent := s.indent
	depth := 0
	unindented := false // the object is pretty-printed, so far with no indent
	var last byte       // the last one that is not space
	for {
		c, ok := s.peek(0)
		if !ok {
			sh.atEnd = true
			return sh
		}
		if c <= ' ' {
			sh.loose = true
			if c == '\n' && s.line == firstLine && depth == 1 && last == '{' {
				unindented = true
			}
			s.countSpace(c)
			s.pos++
			continue
		}
		if s.blank {
			if s.indent != firstIndent {
				unindented = false
			}
			if c == '{' && last == '[' && s.indent == firstIndent && !inArray && s.lineIsElement() {
				unindented = true
			}
			valueIsDue := last == '[' || last == ',' || last == ':'
			isNested := s.indent > firstIndent || (unindented && valueIsDue)
			if c == '{' && !isNested {
				sh.torn = true
				return sh
			}
			s.blank = false
		}
		s.pos++
		last = c
		switch c {
		case '{', '[':
			depth++
			if depth > MaxDepth {
				sh.tooDeep = true
			}
		case '}', ']':
			depth--
			if depth == 0 {
				return sh
			}
		case '"':
			closed := s.scanString(&sh)
			stoppedAtLineEnd := !closed && s.pos < len(s.buf)
			if stoppedAtLineEnd && s.line == firstLine {
				sh.torn = true
				return sh
			}
		}
	}
}

// lineIsElement reports whether the object at pos is followed, on its line, by a comma
// or the end of a list. A record of JSON Lines never is.
func (s *scanner) lineIsElement() bool {
	length := 0
	for c, ok := s.peek(0); ok && c != '\n'; c, ok = s.peek(length) {
		length++
	}
	line := string(s.buf[s.pos : s.pos+length])
	object := gjson.Get("["+line, "0").Raw
	rest := strings.TrimSpace(line[len(object):])
	return strings.HasPrefix(rest, ",") || strings.HasPrefix(rest, "]")
}

// scanString moves past the closing quote, or else stops at the end of the
// line and returns false.
func (s *scanner) scanString(sh *shape) bool {
	for {
		s.pos += ordinaryBytes(s.buf[s.pos:])
		c, ok := s.peek(0)
		if !ok || c == '\n' {
			return false
		}
		s.pos++
		if c == '"' {
			return true
		}
		if c != '\\' {
			continue
		}
		escaped, ok := s.peek(0)
		if ok && escaped != '\n' {
			s.pos++
		}
		if escaped == 'u' || escaped == '/' {
			sh.loose = true
		}
	}
}

// ordinaryBytes counts the bytes before the first that may end a string or start an escape.
func ordinaryBytes(text []byte) int {
	for i, c := range text {
		if c == '"' || c == '\\' || c == '\n' {
			return i
		}
	}
	return len(text)
}

// scanStray moves to the end of the line or, in an array, of the element.
func (s *scanner) scanStray(inArray bool) {
	depth := 0
	for first := true; ; first = false {
		c, ok := s.peek(0)
		endsElement := inArray && !first && depth <= 0 && (c == ',' || c == ']')
		if !ok || c == '\n' || endsElement {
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
