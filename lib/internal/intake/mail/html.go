package mail

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/judge/judge/lib/internal/language/prose"
)

// fromHTML returns the text that a reader of the document sees, with quoted
// history marked by "> " as in plain mail.
func fromHTML(document string) body {
	root, whole := parseHTML(document)
	p := layout{sheet: readSheet(root)}
	p.node(root, look{})
	return body{text: p.text.String(), html: true, hid: p.hid, truncated: !whole}
}

// The line ends between two lines, and between two paragraphs.
const (
	lineBreak      = 1
	paragraphBreak = 2
)

// A layout lays text out in lines and paragraphs.
type layout struct {
	sheet  sheet
	text   strings.Builder
	breaks int  // line ends to write before the next word
	space  bool // a space comes before the next word
	hid    bool
}

func (p *layout) node(n *html.Node, l look) {
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Style, atom.Script, atom.Template,
		atom.Iframe, atom.Noembed, atom.Noframes, atom.Svg, atom.Select:
		return
	}
	if n.Type == html.TextNode {
		p.write(n.Data, l)
		return
	}
	l = l.within(n, p.sheet)
	if n.DataAtom == atom.Br && !l.gone {
		p.breaks = min(p.breaks+1, paragraphBreak)
	}
	p.edge(n, l)
	for child := range n.ChildNodes() {
		p.node(child, l)
	}
	p.edge(n, l)
}

// edge separates an element from its neighbours.
func (p *layout) edge(n *html.Node, l look) {
	if l.gone {
		return
	}
	switch n.DataAtom {
	case atom.P:
		if strings.HasPrefix(attribute(n, "class"), "mso") { // Outlook makes each line a paragraph
			p.breaks = max(p.breaks, lineBreak)
		} else {
			p.breaks = paragraphBreak
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6,
		atom.Blockquote, atom.Pre, atom.Hr, atom.Table, atom.Ul, atom.Ol:
		p.breaks = paragraphBreak
	case atom.Div, atom.Li, atom.Tr, atom.Dt, atom.Dd,
		atom.Section, atom.Article, atom.Header, atom.Footer, atom.Center, atom.Address, atom.Caption:
		p.breaks = max(p.breaks, lineBreak)
	case atom.Td, atom.Th, atom.Img, atom.Button:
		p.space = true
	}
}

func (p *layout) write(text string, l look) {
	if text == "\u00a0" && p.breaks > 0 { // how editors write an empty line
		p.breaks = paragraphBreak
	}
	text = prose.Visible(text)
	if l.unseen() {
		p.hid = p.hid || strings.TrimSpace(text) != ""
		return
	}
	for text != "" {
		end := strings.IndexAny(text, " \n")
		if end < 0 {
			end = len(text)
		}
		switch {
		case end > 0:
			p.word(text[:end], l)
		case text[0] == '\n' && l.preformatted:
			p.breaks = min(p.breaks+1, paragraphBreak)
		default:
			p.space = true
		}
		text = text[max(end, 1):]
	}
}

func (p *layout) word(word string, l look) {
	switch {
	case p.text.Len() == 0:
		p.text.WriteString(strings.Repeat("> ", l.quotes))
	case p.breaks > 0:
		p.text.WriteString("\n\n"[:p.breaks] + strings.Repeat("> ", l.quotes))
	case p.space:
		p.text.WriteByte(' ')
	}
	p.text.WriteString(word)
	p.breaks = 0
	p.space = false
}

// isHistory tells a quoted mail from a passage that the sender only indented.
func isHistory(n *html.Node) bool {
	if n.DataAtom != atom.Blockquote {
		return false
	}
	return attribute(n, "type") == "cite" ||
		strings.Contains(attribute(n, "class"), "quote") ||
		strings.Contains(attribute(n, "style"), "border-left")
}

func attribute(n *html.Node, key string) string {
	value, _ := findAttribute(n, key)
	return value
}

func findAttribute(n *html.Node, key string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == key {
			return strings.ToLower(a.Val), true
		}
	}
	return "", false
}
