package mail

import (
	"bytes"
	"encoding/hex"
	"strings"
)

// The decoders of go-message and the standard library stop at the first stray
// byte, and mail is full of those. These carry on; libraries_test.go compares them.

// The transfer encodings that change a part's bytes.
const (
	inBase64          = "base64"
	inQuotedPrintable = "quoted-printable"
)

func transferEncoding(h header) string {
	return strings.ToLower(strings.Trim(h.Get("Content-Transfer-Encoding"), "\"; \t"))
}

// wholeUnits returns how much of a piece of a part can be decoded without what follows.
func wholeUnits(piece []byte, encoding string) int {
	// A unit that is cut has a few bytes. Anything longer is malformed, and is not waited for.
	const longest = 16
	end := len(piece)
	switch encoding {
	case inQuotedPrintable:
		if escape := bytes.LastIndexByte(piece, '='); escape >= len(piece)-longest {
			end = escape
		}
	case inBase64:
		const group = 4 // characters
		count := 0
		for i, c := range piece {
			if _, ok := sextet(c); ok {
				count++
			}
			if c == '=' {
				count = 0
			}
			if count%group == 0 && i >= len(piece)-longest {
				end = i + 1
			}
		}
	}
	return end
}

func decodeTransfer(data []byte, encoding string) []byte {
	switch encoding {
	case inBase64:
		return decodeBase64Body(data)
	case inQuotedPrintable:
		return decodeQuoted(data)
	}
	return data
}

// decodeBase64Body keeps as it is the plain footer that some mailing lists add
// after the encoded lines.
func decodeBase64Body(data []byte) []byte {
	end := 0
	for line := range bytes.Lines(data) {
		text := bytes.TrimSpace(line)
		isRule := bytes.HasPrefix(text, []byte("--")) || bytes.HasPrefix(text, []byte("__"))
		isProse := bytes.Count(text, []byte(" ")) > 1
		if isRule || isProse {
			return append(append(decodeBase64(data[:end]), '\n'), data[end:]...)
		}
		end += len(line)
	}
	return decodeBase64(data)
}

// decodeBase64 skips what is not of its alphabet, and starts afresh after padding.
func decodeBase64(data []byte) []byte {
	out := make([]byte, 0, len(data)*3/4)
	var bits, count uint
	for _, c := range data {
		if c == '=' {
			count = 0
		} else if value, ok := sextet(c); ok {
			bits = bits<<6 | uint(value)
			count += 6
			if count >= 8 {
				count -= 8
				out = append(out, byte(bits>>count))
			}
		}
	}
	return out
}

func sextet(c byte) (byte, bool) {
	switch {
	case 'A' <= c && c <= 'Z':
		return c - 'A', true
	case 'a' <= c && c <= 'z':
		return c - 'a' + 26, true
	case '0' <= c && c <= '9':
		return c - '0' + 52, true
	case c == '+':
		return 62, true
	}
	return 63, c == '/'
}

// decodeQuoted reads quoted-printable. An "=" that starts no escape is itself.
func decodeQuoted(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for {
		before, after, found := bytes.Cut(data, []byte("="))
		out = append(out, before...)
		if !found {
			return out
		}
		if decoded, err := hex.AppendDecode(out, after[:min(len(after), 2)]); err == nil && len(after) > 0 {
			out = decoded
			data = after[2:]
			continue
		}
		rest := bytes.TrimLeft(after, " \t\r")
		softBreak := len(rest) == 0 || rest[0] == '\n'
		if softBreak {
			data = rest[min(len(rest), 1):]
		} else {
			out = append(out, '=')
			data = after
		}
	}
}

// decodeWords reads the encoded words of a header field. Neighbours in one
// charset are joined first, since senders split them in mid-character.
func decodeWords(value string) string {
	var out strings.Builder
	var run []byte
	var runCharset string
	flush := func() {
		out.WriteString(toUTF8(run, runCharset))
		run = run[:0]
	}
	// No word ends past here, and to look for an end from each start would be quadratic.
	end := 0
	if last := strings.LastIndex(value, "?="); last >= 0 {
		end = last + len("?=")
	}
	tail := value[end:]
	value = value[:end]
	for {
		before, after, found := strings.Cut(value, "=?")
		charset, data, rest, ok := cutWord(after)
		adjoins := ok && len(run) > 0 && strings.TrimSpace(before) == ""
		if !adjoins {
			flush()
			out.WriteString(before)
		} else if charset != runCharset {
			flush()
		}
		switch {
		case !found:
			return out.String() + tail
		case !ok:
			out.WriteString("=?")
			value = after
		default:
			run = append(run, data...)
			runCharset = charset
			value = rest
		}
	}
}

// cutWord decodes "charset?B?text?=" from the start of s.
func cutWord(s string) (charset string, data []byte, rest string, ok bool) {
	charset, s, _ = strings.Cut(s, "?")
	encoding, s, _ := strings.Cut(s, "?")
	encoding = strings.ToUpper(encoding)
	if encoding != "B" && encoding != "Q" {
		return "", nil, "", false
	}
	text, rest, ok := strings.Cut(s, "?=")
	charset, _, _ = strings.Cut(strings.ToLower(charset), "*") // a language may follow
	if encoding == "B" {
		return charset, decodeBase64([]byte(text)), rest, ok
	}
	return charset, decodeQuoted([]byte(strings.ReplaceAll(text, "_", " "))), rest, ok
}
