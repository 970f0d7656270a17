package mail

import (
	"bytes"
	"encoding/hex"
	"strings"
)

// The decoders of go-message and the standard library stop at the first stray
// byte, and mail is full of those. These carry on; libraries_test.go compares them.

func decodeTransfer(data []byte, encoding string) []byte {
	switch strings.ToLower(strings.Trim(encoding, "\"; \t")) {
	case "base64":
		return decodeBase64Body(data)
	case "quoted-printable":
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
		rest := bytes.TrimLeft(after, " \t\r")
		softBreak := len(rest) == 0 || rest[0] == '\n'
		if softBreak {
			data = rest[min(len(rest), 1):]
		} else if decoded, err := hex.AppendDecode(out, after[:min(len(after), 2)]); err == nil {
			out = decoded
			data = after[2:]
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
			return out.String()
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
	text, rest, ok := strings.Cut(s, "?=")
	charset, _, _ = strings.Cut(strings.ToLower(charset), "*") // a language may follow
	switch strings.ToUpper(encoding) {
	case "B":
		return charset, decodeBase64([]byte(text)), rest, ok
	case "Q":
		return charset, decodeQuoted([]byte(strings.ReplaceAll(text, "_", " "))), rest, ok
	}
	return "", nil, "", false
}
