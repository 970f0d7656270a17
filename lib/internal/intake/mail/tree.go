package mail

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxNodes bounds the memory that one document takes, to some tens of megabytes.
const maxNodes = 300_000

// bytesPerNode is how many bytes of attributes are counted as one more node.
const bytesPerNode = 32

// parseHTML returns a document's tree, and whether that holds all of it.
func parseHTML(document string) (root *html.Node, whole bool) {
	if !outgrows(document) {
		root, err := html.ParseWithOptions(strings.NewReader(document), html.ParseOptionEnableScripting(false))
		if err == nil {
			return root, true
		}
	}
	return flatten(document) // it is too big, or nested too deep
}

// outgrows reports whether the parser might make more than maxNodes. It copies
// each formatting tag that is left open into every later paragraph, so a short
// mail can take gigabytes.
func outgrows(document string) bool {
	type opened struct {
		tag  atom.Atom
		cost int
	}
	var closable []opened
	nodes := 0
	carried := 0 // the cost of the open formatting tags, which each new node may pay again
	tokens := html.NewTokenizer(strings.NewReader(document))
	for nodes <= maxNodes {
		kind := tokens.Next()
		size := len(tokens.Raw())
		name, _ := tokens.TagName()
		tag := atom.Lookup(name)
		last := len(closable) - 1
		switch {
		case kind == html.ErrorToken:
			return false
		case kind == html.EndTagToken:
			if last >= 0 && closable[last].tag == tag {
				carried -= closable[last].cost
				closable = closable[:last]
			}
			continue
		case isFormatting(tag):
			cost := 1 + size/bytesPerNode // its attributes are copied too
			closable = append(closable, opened{tag: tag, cost: cost})
			carried += cost
		case tag == atom.Table, tag == atom.Object, tag == atom.Marquee, tag == atom.Template, tag == atom.Select:
			closable = closable[:0] // the parser ignores their end tags in there
		case tag == atom.Noscript:
			tokens.NextIsNotRawText() // as in the parser, with scripting off
		}
		nodes += 1 + carried
	}
	return true
}

func isFormatting(tag atom.Atom) bool {
	switch tag {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I,
		atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}

// flatten parses up to maxNodes, with no regard for which tag closes which.
func flatten(document string) (root *html.Node, whole bool) {
	root = &html.Node{Type: html.DocumentNode}
	parent := root
	tokens := html.NewTokenizer(strings.NewReader(document))
	for range maxNodes {
		if tokens.Next() == html.ErrorToken {
			return root, true
		}
		token := tokens.Token()
		switch token.Type {
		case html.TextToken:
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: token.Data})
		case html.StartTagToken, html.SelfClosingTagToken:
			parent = &html.Node{Type: html.ElementNode, Data: token.Data, DataAtom: token.DataAtom, Attr: token.Attr}
			root.AppendChild(parent)
		default:
			parent = root
		}
	}
	return root, false
}
