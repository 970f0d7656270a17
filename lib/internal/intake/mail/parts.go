package mail

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"
)

// These limits decide what a revision covers, so they cannot change.
const (
	maxPart  = 4 << 20 // bytes read of one text part
	maxRead  = 8 << 20 // and of all of them
	maxDepth = 20
)

// A walker goes once through a mail's parts, and keeps only those of text.
type walker struct {
	room      int      // bytes that may still be read
	parts     []string // what the revision is made of
	calendars []string
	truncated bool
	report    report
	inForward bool // the parts are those of an attached mail
}

func (w *walker) entity(h header, r io.Reader, depth int) body {
	kind, params := h.typed("Content-Type")
	disposition, given := h.typed("Content-Disposition")
	file := strings.ToLower(cmp.Or(given["filename"], params["name"]))
	// A named part is an attachment too, unless it is all the text that the mail has so far.
	attached := depth > 0 && (disposition == "attachment" || (file != "" && len(w.parts) > 0))
	untyped := !strings.Contains(kind, "/")
	onlyText := depth == 0 && strings.HasPrefix(kind, "text/")
	switch {
	case depth > maxDepth:
		w.truncated = true
	case strings.HasPrefix(kind, "multipart/"):
		return w.multipart(kind, params, r, depth)
	case kind == "message/rfc822" || kind == "message/global":
		return w.forwarded(h, r, depth)
	case kind == "text/calendar" || kind == "application/ics" || strings.HasSuffix(file, ".ics"):
		w.calendars = append(w.calendars, toUTF8(unfold(w.read(h, r)), params["charset"]))
	case attached:
		return body{} // the caller reads past it
	case kind == "text/html":
		b := fromHTML(toUTF8(w.read(h, r), params["charset"]))
		w.truncated = w.truncated || b.truncated
		return b
	case kind == "text/plain" || untyped || onlyText:
		return fromPlain(toUTF8(w.read(h, r), params["charset"]), params)
	}
	return body{}
}

// read returns a part's bytes, with the transfer encoding undone.
func (w *walker) read(h header, r io.Reader) []byte {
	limit := min(w.room, maxPart)
	data, _ := io.ReadAll(io.LimitReader(r, int64(limit)+1)) // a part that is cut short is still text
	if len(data) > limit {
		data = data[:limit]
		w.truncated = true
	}
	w.room -= len(data)
	data = decodeTransfer(data, h.Get("Content-Transfer-Encoding"))
	if part := canonical(data); part != "" {
		w.parts = append(w.parts, part)
	}
	return data
}

// canonical undoes what storing a mail does to it, so that it has one revision
// on a server, in a Maildir and in an mbox.
func canonical(data []byte) string {
	var out strings.Builder
	out.Grow(len(data) + 1)
	for line := range bytes.Lines(data) {
		if bare := bytes.TrimLeft(line, ">"); bytes.HasPrefix(bare, []byte("From ")) {
			line = bare
		}
		out.Write(bytes.TrimRight(line, " \t\r\n"))
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}

func (w *walker) multipart(kind string, params map[string]string, r io.Reader, depth int) body {
	parts := splitParts(r, params["boundary"])
	preamble, _ := io.ReadAll(io.LimitReader(parts, maxPart+1)) // what is cut short is still text
	separator, err := parts.next()
	if err != nil || closes(parts, separator) { // no part is marked, so all of it is text
		return fromPlain(toUTF8(w.read(header{}, bytes.NewReader(preamble)), params["charset"]), nil)
	}
	var bodies []body
	part := bufio.NewReader(parts)
	for err == nil && !closes(parts, separator) {
		part.Reset(parts)
		b := w.entity(readHeader(part), part, depth+1)
		if b.text != "" || b.hid {
			bodies = append(bodies, b)
		}
		if kind == "multipart/report" {
			// The rest of a bounce is the user's own mail, which asks nothing of them.
			if !w.inForward {
				w.report = readReport(params["report-type"], parts)
			}
			break
		}
		separator, err = parts.next()
	}
	if kind == "multipart/alternative" {
		return choose(bodies)
	}
	return join(bodies...)
}

// forwarded reads an attached mail as if it had been forwarded inline.
func (w *walker) forwarded(outer header, r io.Reader, depth int) body {
	if strings.EqualFold(outer.Get("Content-Transfer-Encoding"), "base64") {
		data, _ := io.ReadAll(io.LimitReader(r, int64(min(w.room, maxPart)))) // what is cut short is still text
		// Its text parts are counted when they are read, so count only what base64 adds.
		w.room -= len(data) / 4
		r = bytes.NewReader(decodeBase64(data))
	}
	buffered := bufio.NewReader(r)
	h := readHeader(buffered)
	lead := "---------- Forwarded message ----------\nFrom: " + h.people("From") + "\nSubject: " + h.text("Subject")
	if len(lead) > w.room {
		w.truncated = true
		return body{}
	}
	w.room -= len(lead)
	wasInForward := w.inForward
	w.inForward = true
	content := w.entity(h, buffered, depth+1)
	w.inForward = wasInForward
	return join(body{text: lead}, content)
}
