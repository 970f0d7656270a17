package htmltext

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// An element is a tag, with those of its attributes that matter here. All but
// address are in lower case.
type element struct {
	tag         atom.Atom // 0 for a name that HTML lacks
	name        string
	selfClosing bool
	hasAttrs    bool

	id, class, style string
	kind             string // its "type"
	marker           string // its "name", or what a mail program has instead
	media            string
	hidden           bool

	// These gave an element its look before there was CSS.
	color, size, bgcolor, background string

	// These are microdata. address is its "href" or "content".
	itemType, itemProperty, address string
}

type tokens struct {
	*html.Tokenizer
	kind html.TokenType
}

func newTokens(document string) *tokens {
	return &tokens{Tokenizer: html.NewTokenizer(strings.NewReader(document))}
}

// Next moves to the next token.
func (t *tokens) Next() html.TokenType {
	t.kind = t.Tokenizer.Next()
	return t.kind
}

// element returns the current token, which is a tag.
func (t *tokens) element() element {
	name, more := t.TagName()
	e := element{tag: atom.Lookup(name), selfClosing: t.kind == html.SelfClosingTagToken, hasAttrs: more}
	e.name = e.tag.String()
	if e.tag == 0 {
		e.name = string(name)
	}
	// Mail programs run no scripts. And "<title/>" must not swallow all that follows.
	if e.tag == atom.Noscript || e.selfClosing {
		t.NextIsNotRawText()
	}
	for more {
		var key, value []byte
		key, value, more = t.TagAttr()
		switch string(key) {
		case "hidden":
			e.hidden = true
		case "href", "content":
			e.address = string(value)
		default:
			if field := e.field(key); field != nil && *field == "" {
				*field = strings.ToLower(string(value))
			}
		}
	}
	return e
}

// field returns where an attribute is kept, or nil.
func (e *element) field(key []byte) *string {
	switch string(key) {
	case "id":
		return &e.id
	case "class":
		return &e.class
	case "style":
		return &e.style
	case "type":
		return &e.kind
	case "name", "data-marker", "data-smartmail":
		return &e.marker
	case "media":
		return &e.media
	case "color", "text":
		return &e.color
	case "size":
		return &e.size
	case "bgcolor":
		return &e.bgcolor
	case "background":
		return &e.background
	case "itemtype":
		return &e.itemType
	case "itemprop":
		return &e.itemProperty
	}
	return nil
}

// rawText consumes the content of e, the current token, for which holdsNoText is true.
func (t *tokens) rawText(e element) string {
	if e.selfClosing || t.Next() != html.TextToken {
		return "" // or that was its end tag
	}
	return string(t.Text())
}

// holdsNoText reports whether all up to an element's end tag is for the browser alone.
func holdsNoText(tag atom.Atom) bool {
	switch tag {
	case atom.Title, atom.Style, atom.Script, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	}
	return false
}

// isVoid reports whether an element has no content, and so no end tag.
func isVoid(tag atom.Atom) bool {
	switch tag {
	case atom.Area, atom.Base, atom.Basefont, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr, atom.Image, atom.Img,
		atom.Input, atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}

// usualEdge returns what separates an element from its neighbours, unless it is styled otherwise.
func usualEdge(tag atom.Atom) gap {
	switch tag {
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6,
		atom.Blockquote, atom.Pre, atom.Hr, atom.Table, atom.Ul, atom.Ol:
		return paragraphBreak
	case atom.Div, atom.Li, atom.Tr, atom.Dl, atom.Dt, atom.Dd, atom.Caption, atom.Center, atom.Address,
		atom.Section, atom.Article, atom.Header, atom.Footer, atom.Main, atom.Nav, atom.Aside,
		atom.Figure, atom.Figcaption, atom.Form, atom.Fieldset, atom.Legend, atom.Details, atom.Summary:
		return lineBreak
	case atom.Td, atom.Th, atom.Img, atom.Button:
		return wordBreak
	}
	return noBreak
}

func isBlock(tag atom.Atom) bool { return usualEdge(tag) >= lineBreak }

// edgeOf returns what separates an element with this look from its neighbours.
func edgeOf(e *element, l look) gap {
	switch {
	case l.gone:
		return noBreak
	case e.tag == atom.P && isOutlookLine(e):
		return lineBreak
	case l.setApart:
		return paragraphBreak
	case l.block:
		return max(usualEdge(e.tag), lineBreak)
	}
	return usualEdge(e.tag)
}
