package mail

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	netmail "net/mail"
	"strings"
	"time"

	"github.com/emersion/go-message/textproto"

	"github.com/judge/judge/lib/internal/intake/htmltext"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/internal/plumbing/clock"
)

const (
	maxHeader = 1 << 20   // bytes kept of all fields
	maxField  = 4 << 10   // bytes of one field that reach a message
	maxPeople = 256 << 10 // and of To or Cc, which is some 5,000 recipients
	maxName   = 100       // bytes of a field's name, a date or a zone's name

	// A mail's own date is not believed if it is further than this from its arrival.
	maxEarly = 2 * clock.Day
	maxDelay = 365 * clock.Day
)

type header struct {
	textproto.Header
	incomplete bool // not all its fields could be read
}

// isCut reports whether a limit has kept from the message some of what decides its verdict.
func (h header) isCut() bool {
	return h.incomplete || len(h.all("To")) > maxPeople || len(h.all("Cc")) > maxPeople ||
		len(h.Get("Subject")) > maxField
}

// readHeader reads up to the body. The library's reader gives up at the first
// malformed line, so it is shown only the lines that are well formed.
func readHeader(r *bufio.Reader) header {
	const usualHeader = 512 // bytes
	kept := make([]byte, 0, usualHeader)
	keeping := false   // the current field, with its continuation lines
	startsLine := true // a line longer than the buffer comes in pieces
	for {
		if startsLine {
			ahead, _ := r.Peek(r.Size() / 2)
			line, _, _ := bytes.Cut(ahead, []byte("\n"))
			if len(bytes.TrimRight(line, "\r")) == 0 {
				_, _ = r.Discard(min(len(line)+1, len(ahead))) // these bytes are buffered
				break
			}
			beforeHeader := len(kept) == 0 && isEnvelope(ahead) && fieldName(pastEnvelopes(ahead)) != ""
			if !beforeHeader && startsBody(ahead) {
				break
			}
			if !isContinuation(ahead) {
				keeping = fieldName(ahead) != ""
			}
		}
		piece, err := r.ReadSlice('\n')
		keeping = keeping && len(kept) < maxHeader
		if keeping {
			kept = append(kept, piece...)
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
		startsLine = err == nil
	}
	// With bare CR for all its line ends but the last, a whole mail looks like one field.
	isOneLine := bytes.Contains(bytes.TrimRight(kept, "\r\n"), []byte("\r\r")) && bytes.Count(kept, []byte("\n")) <= 1
	kept = append(kept, "\n\n"...)
	fields := bufio.NewReaderSize(bytes.NewReader(kept), min(len(kept), r.Size()))
	h, _ := textproto.ReadHeader(fields) // it returns what it had read
	return header{Header: h, incomplete: len(kept) > maxHeader || isOneLine}
}

func isContinuation(line []byte) bool { return line[0] == ' ' || line[0] == '\t' }

// startsBody reports whether the header is over though the sender left out the
// blank line: this line is no field, and no field follows it.
func startsBody(ahead []byte) bool {
	line, rest, _ := bytes.Cut(ahead, []byte("\n"))
	return !isContinuation(line) && fieldName(line) == "" && fieldName(rest) == ""
}

// fieldName returns the name of the field that text starts with, or "".
func fieldName(text []byte) string {
	name, _, found := bytes.Cut(text[:min(len(text), maxName)], []byte(":"))
	name = bytes.TrimRight(name, " \t")
	if !found || bytes.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' }) {
		return ""
	}
	return string(name)
}

// raw returns a field as UTF-8. Bytes outside ASCII, which should not be there,
// are usually in the body's charset.
func (h header) raw(key string) string { return h.asUTF8(cut(h.Get(key), 4*maxField)) }

func (h header) asUTF8(value string) string {
	if !strings.ContainsFunc(value, func(r rune) bool { return r == '\uFFFD' || r == '\x1b' }) {
		return value
	}
	_, params := h.typed("Content-Type")
	return toUTF8([]byte(value), params["charset"])
}

func (h header) text(key string) string { return cut(oneLine(decodeWords(h.raw(key))), maxField) }

// all joins the values of a field, which some programs repeat for each recipient.
func (h header) all(key string) string {
	if key == "From" {
		return h.Get(key) // a second one is a forger's
	}
	return strings.Join(h.Values(key), ", ")
}

// people lists the addresses in a field's first limit bytes as "Name <address>, address".
func (h header) people(key string, limit int) string {
	value := h.asUTF8(cut(h.all(key), limit))
	if value == "" {
		return ""
	}
	parser := netmail.AddressParser{WordDecoder: &mime.WordDecoder{CharsetReader: charsetReader}}
	addresses, err := parser.ParseList(value)
	var all []string
	if err != nil {
		all = append(all, oneLine(decodeWords(value)))
	}
	for _, a := range addresses {
		if name := oneLine(decodeWords(a.Name)); name != "" && name != a.Address {
			all = append(all, name+" <"+a.Address+">")
		} else {
			all = append(all, a.Address)
		}
	}
	return toUTF8([]byte(strings.Join(all, ", ")), "")
}

func joinPeople(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + ", " + b
}

func (h header) sender() string { return cut(h.people("From", 4*maxField), maxField) }

// htmlOptions returns what the header says that helps to read its mail's HTML.
func (h header) htmlOptions() htmltext.Options {
	name, _, _ := strings.Cut(h.sender(), "<")
	subject := zones.ReadSubject(h.text("Subject"))
	answers := subject.Reply || h.Has("In-Reply-To") || h.Has("References")
	forwards := subject.Forward && !subject.Reply
	submitted := strings.ToLower(h.Get("Auto-Submitted"))
	isAutomatic := strings.HasPrefix(submitted, "auto-generated") || strings.EqualFold(h.Get("Precedence"), "bulk")
	return htmltext.Options{Limit: MaxText, Sender: name, IsReply: answers && !forwards && !isAutomatic}
}

func charsetReader(charset string, r io.Reader) (io.Reader, error) {
	data, err := io.ReadAll(r)
	return strings.NewReader(toUTF8(data, charset)), err
}

// id returns the first message id of a field, without its angle brackets.
func (h header) id(key string) string { return firstID(h.raw(key)) }

func firstID(value string) string {
	if _, rest, found := strings.Cut(value, "<"); found {
		value, _, _ = strings.Cut(rest, ">")
	}
	return cut(strings.Join(strings.Fields(value), ""), maxField)
}

// parent returns the id of the mail that this one answers. Some programs give it
// only as the last of References.
func (h header) parent() string {
	if id := h.id("In-Reply-To"); id != "" {
		return id
	}
	references := h.Get("References")
	return firstID(references[max(strings.LastIndexByte(references, '<'), 0):])
}

// times returns when the mail was written and when it arrived. Each stands in
// for the other, and so does the arrival for a date that cannot be true.
func (h header) times(zone *time.Location) (written, arrived time.Time) {
	stamp := h.Get("Received")
	arrived = parseDate(stamp[strings.LastIndexByte(stamp, ';')+1:], zone)
	written = parseDate(h.Get("Date"), zone)
	delay := arrived.Sub(written)
	implausible := delay < -maxEarly || delay > maxDelay
	if !arrived.IsZero() && implausible {
		written = arrived
	}
	return written, cmp.Or(arrived, written)
}

func parseDate(value string, zone *time.Location) time.Time {
	value, _, _ = strings.Cut(cut(value, maxName), "(")
	value = oneLine(value)
	if t, err := clock.ParseInstant(value, zone); err == nil || value == "" {
		return t
	}
	nonstandard := []string{
		"Mon, 2 Jan 2006 15:04:05", "2 Jan 2006 15:04:05", "Mon, 2 Jan 2006 15:04:05 -07:00", time.ANSIC,
	}
	for _, layout := range nonstandard {
		if t, err := time.ParseInLocation(layout, value, zone); err == nil && t.Year() > 1 {
			return t
		}
	}
	return time.Time{}
}

// typed splits a field such as Content-Type. One bad parameter, which makes
// mime.ParseMediaType drop them all, must not cost the boundary or the charset.
func (h header) typed(key string) (kind string, params map[string]string) {
	value := h.Get(key)
	if kind, params, err := mime.ParseMediaType(value); err == nil || value == "" {
		return kind, params
	}
	kind, rest, _ := strings.Cut(strings.TrimSpace(value), ";")
	if first, after, found := strings.Cut(kind, " "); found {
		// The sender left out the first semicolon.
		kind = first
		rest = after + ";" + rest
	}
	params = map[string]string{}
	for param := range strings.SplitSeq(rest, ";") {
		name, value, _ := strings.Cut(param, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		if params[name] == "" {
			params[name] = strings.Trim(value, "\"' \t")
		}
	}
	return strings.ToLower(kind), params
}
