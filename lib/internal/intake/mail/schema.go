package mail

import (
	"cmp"
	"html"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	markup "golang.org/x/net/html"
)

// This file reads the two notations of schema.org, JSON-LD and microdata, into one form.

// These bound the work on a stranger's markup.
const (
	maxThings     = 2000
	maxThingDepth = 8
	maxOpen       = 512 // elements
)

// A thing is an item of schema.org, or a plain value.
type thing struct {
	kind       string // its type, such as FlightReservation
	value      string
	properties map[string][]*thing
}

func (t *thing) add(name string, value *thing) {
	if t.properties == nil {
		t.properties = map[string][]*thing{}
	}
	t.properties[name] = append(t.properties[name], value)
}

// get returns the first value of the first of these properties that it has, or a blank.
func (t *thing) get(names ...string) *thing {
	for _, name := range names {
		if values := t.properties[name]; len(values) > 0 {
			return values[0]
		}
	}
	return new(thing)
}

// text is a plain value, or an item's name.
func (t *thing) text() string { return shown(cmp.Or(t.value, t.get("name").value)) }

// term returns the last part of an address such as https://schema.org/Flight.
func term(address string) string {
	return strings.TrimSpace(address[strings.LastIndexAny(address, "/:#")+1:])
}

// A harvest gathers the items of a document, those within others included.
type harvest struct {
	things []*thing
	open   []openElement
}

// An openElement has the item that its children's properties belong to, and the value
// that its text goes into. Either may be nil.
type openElement struct {
	tag         string
	scope, text *thing
}

// readThings returns the items of an HTML document that has a booking or an invoice.
// Such markup is often hidden, so it is read apart from the words.
func readThings(document string) []*thing {
	if !strings.Contains(document, "schema.org") || (!strings.Contains(document, "Reservation") && !strings.Contains(document, "Invoice")) {
		return nil
	}
	h := harvest{open: []openElement{{}}}
	tokens := markup.NewTokenizer(strings.NewReader(document))
	for len(h.things) < maxThings && len(h.open) < maxOpen {
		switch kind := tokens.Next(); kind {
		case markup.ErrorToken:
			return h.things
		case markup.StartTagToken, markup.SelfClosingTagToken:
			element := tokens.Token()
			if strings.Contains(attribute(element, "type"), "ld+json") && tokens.Next() == markup.TextToken {
				h.readScript(string(tokens.Text()))
			} else {
				h.start(element, kind == markup.SelfClosingTagToken)
			}
		case markup.EndTagToken:
			name, _ := tokens.TagName()
			h.end(string(name))
		case markup.TextToken:
			if into := h.open[len(h.open)-1].text; into != nil && len(into.value) < maxField {
				into.value += string(tokens.Text())
			}
		}
	}
	return h.things
}

func attribute(element markup.Token, names ...string) string {
	for _, name := range names {
		for _, a := range element.Attr {
			if a.Key == name {
				return a.Val
			}
		}
	}
	return ""
}

func (h *harvest) start(element markup.Token, closed bool) {
	parent := h.open[len(h.open)-1]
	opened := openElement{tag: element.Data, scope: parent.scope, text: parent.text}
	names := strings.Fields(attribute(element, "itemprop"))
	value := &thing{kind: term(attribute(element, "itemtype")), value: attribute(element, "content", "datetime")}
	switch {
	case value.kind != "":
		h.things = append(h.things, value)
		opened.scope = value
		opened.text = nil
	case element.Data == "link" || slices.Contains(names, "url"):
		value.value = cmp.Or(value.value, attribute(element, "href"))
	case len(names) > 0 && value.value == "":
		opened.text = value
	}
	for _, name := range names {
		if parent.scope != nil {
			parent.scope.add(name, value)
		}
	}
	isVoid := slices.Contains([]string{"meta", "link", "br", "img", "hr", "input", "col"}, element.Data)
	if !closed && !isVoid {
		h.open = append(h.open, opened)
	}
}

// end closes an element, with any that were left open within it.
func (h *harvest) end(tag string) {
	for i := len(h.open) - 1; i > 0; i-- {
		if h.open[i].tag == tag {
			h.open = h.open[:i]
			return
		}
	}
}

// readScript reads JSON-LD. gjson passes over the missing commas that real senders leave.
func (h *harvest) readScript(script string) {
	if !strings.Contains(script, `"`) {
		script = html.UnescapeString(script)
	}
	if start := strings.IndexAny(script, "[{"); start >= 0 {
		h.readJSON(new(thing), "", gjson.Parse(script[start:]), 0)
	}
}

// readJSON adds a value, or each of a list, to a property of parent.
func (h *harvest) readJSON(parent *thing, name string, value gjson.Result, depth int) {
	if depth > maxThingDepth || len(h.things) >= maxThings {
		return
	}
	if !value.IsArray() && !value.IsObject() {
		parent.add(name, &thing{value: html.UnescapeString(value.String())})
		return
	}
	if value.IsArray() {
		for _, element := range value.ForEach {
			h.readJSON(parent, name, element, depth+1)
		}
		return
	}
	item := new(thing)
	parent.add(name, item)
	h.things = append(h.things, item)
	for key, member := range value.ForEach {
		h.readJSON(item, key.Str, member, depth+1)
	}
	item.kind = term(item.get("@type").value)
}
