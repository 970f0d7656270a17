package mail

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"
	"sync"

	"github.com/judge/judge/lib/internal/intake/htmltext"
)

const (
	// maxDepth is how deep parts may nest. An attached mail takes two levels.
	maxDepth = 200
	// maxDeep is the bytes that are read of the parts below hashedDepth. Each level
	// looks at every byte within it, so deep parts cost many times what others do.
	maxDeep = 1 << 20
)

// A walker goes once through a mail's parts, and keeps only those of text.
type walker struct {
	hashed   hashed
	room     int // bytes of text that may still be kept
	deepRoom int64
	// mail describes the mail that the present parts belong to, and forwarding
	// says that this is an attached one.
	mail       func() htmltext.Options
	forwarding bool

	calendars []string
	things    []*thing
	report    report
	link      string
	truncated bool
	// passedOver says that the reader is shown something whose words were not read.
	passedOver bool
}

func newWalker(h header) *walker {
	return &walker{hashed: hashed{room: hashedMail}, room: maxRead, deepRoom: maxDeep, mail: sync.OnceValue(h.htmlOptions)}
}

// entity reads a part that is nested this deep.
func (w *walker) entity(h header, r io.Reader, depth int) body {
	if depth > maxDepth {
		w.truncated = true
		return body{}
	}
	if depth != hashedDepth+1 {
		return w.content(h, r, depth)
	}
	before := w.hashed
	limited := &io.LimitedReader{R: r, N: w.deepRoom}
	b := w.content(h, limited, depth)
	w.hashed = before
	w.deepRoom = limited.N
	w.truncated = w.truncated || limited.N == 0
	return b
}

func (w *walker) content(h header, r io.Reader, depth int) body {
	kind, params := h.typed("Content-Type")
	disposition, given := h.typed("Content-Disposition")
	file := strings.ToLower(cmp.Or(given["filename"], params["name"]))
	// A named part is an attachment too, unless it is all the text that the mail has so far.
	attached := depth > 0 && (disposition == "attachment" || (file != "" && len(w.hashed.parts) > 0))
	untyped := !strings.Contains(kind, "/")
	onlyText := depth == 0 && strings.HasPrefix(kind, "text/")
	w.truncated = w.truncated || isSealed(kind)
	switch {
	case strings.HasPrefix(kind, "multipart/"):
		return w.multipart(kind, params, r, depth)
	case kind == "message/rfc822" || kind == "message/global":
		return w.forwarded(h, r, depth)
	case kind == "text/calendar" || kind == "application/ics" || strings.HasSuffix(file, ".ics"):
		w.calendars = append(w.calendars, toUTF8(unfold(w.read(h, r)), params["charset"]))
		return body{}
	case attached:
	case kind == "text/html":
		return w.html(toUTF8(w.read(h, r), params["charset"]))
	case kind == "text/plain" || untyped || onlyText:
		return fromPlain(toUTF8(w.read(h, r), params["charset"]), params)
	}
	w.passedOver = true // the caller reads past it
	return body{}
}

// isSealed reports whether a part holds a mail's words in a form that is not read here.
func isSealed(kind string) bool {
	return kind == "multipart/encrypted" || strings.HasSuffix(kind, "pkcs7-mime")
}

func (w *walker) html(document string) body {
	page := htmltext.Read(document, w.mail())
	if len(w.things) < maxThings {
		w.things = append(w.things, readThings(document)...)
	}
	w.truncated = w.truncated || page.Truncated
	w.passedOver = w.passedOver || page.Pictured || page.Hidden || page.Struck
	if !w.forwarding {
		w.link = cmp.Or(w.link, page.Link)
	}
	return body{text: page.Text, html: true, hid: page.Hidden || page.Struck, struck: page.Struck}
}

func (w *walker) multipart(kind string, params map[string]string, r io.Reader, depth int) body {
	parts := splitParts(r, params["boundary"])
	preamble, _ := io.ReadAll(io.LimitReader(parts, hashedPart+1)) // what is cut short is still text
	separator, err := parts.next()
	if err != nil || closes(parts, separator) { // no part is marked, so all of it is text
		w.truncated = w.truncated || len(preamble) > hashedPart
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
			if !w.forwarding {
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
		limit := min(w.hashed.room, hashedPart)
		data, _ := io.ReadAll(io.LimitReader(r, int64(limit))) // what is cut short is still text
		w.truncated = w.truncated || len(data) == limit
		// Its text parts are counted when they are read, so count only what base64 adds.
		w.hashed.room -= len(data) / 4
		r = bytes.NewReader(decodeBase64(data))
	}
	buffered := bufio.NewReader(r)
	h := readHeader(buffered)
	const rule = "---------- Forwarded message ----------"
	from := "\nFrom: " + h.sender()
	subject := "\nSubject: " + h.text("Subject")
	// These three count against what is hashed, though they are no part of it.
	size := len(rule) + len(from) + len(subject)
	if size > w.hashed.room {
		w.truncated = true
		return body{}
	}
	w.hashed.room -= size
	var date string
	if h.Has("Date") {
		date = "\nDate: " + cut(h.text("Date"), maxName)
	}

	wasForwarding := w.forwarding
	outerMail := w.mail
	w.forwarding = true
	w.mail = sync.OnceValue(h.htmlOptions)
	content := w.entity(h, buffered, depth+1)
	w.forwarding = wasForwarding
	w.mail = outerMail
	return join(body{text: rule + from + date + subject}, content)
}
