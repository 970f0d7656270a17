// Package htmltext reads an HTML mail as the plain text that its reader sees.
//
// What mail programs mark in HTML comes out as it is written in plain mail: "> "
// before quoted lines, a header block on lines of its own, and "-- " above a
// signature. Where it is in doubt whether text shows, or whose it is, it is kept
// as the sender's own.
//
// It builds no tree. A stranger writes this input, and the standard's parser takes
// quadratic time and memory on some. One pass over the tokens, with a stack of the
// open elements, costs the same for each byte however big the document is.
package htmltext

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Options tell what the header of the document's mail says.
type Options struct {
	// Limit is the bytes of text after which the reading stops.
	Limit int
	// Sender is the name of the mail's author, by which a signature is known.
	Sender string
	// IsReply says that a person wrote the mail in answer to another.
	IsReply bool
}

// A Page is what was read from a document.
type Page struct {
	Text string
	// Link is the target of a schema.org ViewAction, or "".
	Link string
	// Hidden says that some text was left out because it does not show, and Struck
	// that some was because it is crossed out.
	Hidden, Struck bool
	// Pictured says that the page shows a picture, whose words cannot be read.
	Pictured bool
	// Truncated says that the reader may see more than Text.
	Truncated bool
}

// Read reads a document, which is in UTF-8.
func Read(document string, opts Options) Page {
	r := reader{opts: opts, sheet: readSheet(document), open: newStack()}
	r.read(newTokens(document))
	r.page.Text = r.layout.text(opts.Sender)
	return r.page
}

type reader struct {
	opts   Options
	sheet  sheet
	open   stack
	layout layout
	page   Page

	hasBody bool // a body tag has been read
}

func (r *reader) read(tokens *tokens) {
	for r.layout.size <= r.opts.Limit {
		switch tokens.Next() {
		case html.ErrorToken:
			// A line that nobody ended may be a slip, and its reader sees through it.
			r.page.Truncated = r.page.Struck && r.open.look().struck
			return
		case html.TextToken:
			r.text(string(tokens.Text()))
		case html.StartTagToken, html.SelfClosingTagToken:
			r.start(tokens.element(), tokens)
		case html.EndTagToken:
			r.end(tokens.element())
		}
	}
	r.page.Truncated = true
}

func (r *reader) text(text string) {
	l := r.open.look()
	switch {
	case strings.TrimSpace(text) == "" && (l.unseen() || l.struck):
		// It leaves nothing out, but may be all that keeps two words apart.
		r.layout.space = r.layout.space || !l.gone
	case l.unseen():
		r.page.Hidden = true
	case l.struck:
		r.page.Struck = true
	default:
		r.layout.write(text, l)
	}
}

func (r *reader) start(e element, tokens *tokens) {
	if holdsNoText(e.tag) {
		content := tokens.rawText(e)
		if strings.Contains(e.kind, "ld+json") {
			r.noteLink(viewLink(content))
		}
		return
	}
	// A mail that was pasted together has several of these, and only the first counts.
	if e.tag == atom.Head || (r.hasBody && (e.tag == atom.Body || e.tag == atom.Html)) {
		return
	}
	r.hasBody = r.hasBody || e.tag == atom.Body

	r.layout.separate(r.open.closeImplied(e))
	parent := r.open.look()
	l := parent.within(&e, &r.sheet)
	r.mark(&e, &l)
	if l.inViewAction && e.isLinkProperty() {
		r.noteLink(e.address)
	}
	switch {
	case l.gone:
	case e.tag == atom.Br:
		r.layout.breakLine()
	case e.tag == atom.Img:
		r.page.Pictured = true
	}
	edge := edgeOf(&e, l)
	r.layout.separate(edge)
	if !isVoid(e.tag) {
		r.open.push(&e, l, edge)
	}
}

func (r *reader) end(e element) {
	switch e.tag {
	case atom.Html, atom.Body:
		// What a server adds after these is shown as part of the body.
	case atom.Br:
		r.start(e, nil) // browsers take it for <br>
	default:
		edge, wasOpen := r.open.close(&e)
		if !wasOpen && e.tag == atom.P && !r.open.look().gone {
			edge = paragraphBreak // browsers take it for an empty paragraph
		}
		r.layout.separate(edge)
	}
}

// noteLink keeps the first link that the sender gave, as opposed to an earlier mail.
func (r *reader) noteLink(address string) {
	l := r.open.look()
	if r.page.Link == "" && l.quotes == 0 && l.part < earlierMail {
		r.page.Link = asLink(address)
	}
}
