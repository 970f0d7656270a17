package mail

import (
	"cmp"
	"maps"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A sheet holds the rules of a document that always apply, by their selector:
// "tag", ".class", "tag.class" or "#id".
type sheet struct {
	rules map[string]style
	// paints says that some other rule sets a background, so none is certain.
	paints bool
	// shown are the classes and ids that some screens display, whatever else is said.
	shown map[string]bool
}

func readSheet(root *html.Node) sheet {
	s := sheet{rules: map[string]style{}, shown: map[string]bool{}}
	for n := range root.Descendants() {
		if n.DataAtom != atom.Style || n.FirstChild == nil {
			continue
		}
		css := strings.ToLower(n.FirstChild.Data)
		conditional := strings.ContainsAny(attribute(n, "media"), "(p") // as in "(max-width…)" and "print"
		if conditional {
			s.readConditional(css)
		} else {
			s.read(css)
		}
	}
	return s
}

func (s *sheet) read(css string) {
	css = withoutComments(css)
	for {
		selectors, rest, found := strings.Cut(css, "{")
		if !found {
			return
		}
		end := blockEnd(rest)
		block := rest[:end]
		css = rest[min(end+1, len(rest)):]
		selectors = selectors[strings.LastIndexByte(selectors, ';')+1:] // past any "@import …;"
		if strings.Contains(selectors, "@") {
			s.readConditional(block)
			continue
		}
		declared := style{}
		declared.read(block)
		for selector := range strings.SplitSeq(selectors, ",") {
			s.add(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(selector), "<!--")), declared)
		}
	}
}

// readConditional notes what the rules for only some screens would display.
func (s *sheet) readConditional(css string) {
	for rule := range strings.SplitSeq(css, "}") {
		at := strings.LastIndexByte(rule, '{')
		declared := style{}
		declared.read(rule[at+1:])
		if at < 0 || declared["display"] == "" || declared["display"] == "none" {
			continue
		}
		for selector := range strings.SplitSeq(rule[:at], ",") {
			if i := strings.LastIndexAny(selector, ".#"); i >= 0 {
				s.shown[strings.TrimSpace(selector[i:])] = true
			}
		}
	}
}

// shows reports whether some screen displays n.
func (s sheet) shows(n *html.Node) bool {
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		if s.shown["."+class] {
			return true
		}
	}
	return s.shown["#"+attribute(n, "id")]
}

func (s *sheet) add(selector string, declared style) {
	if strings.ContainsAny(selector, " \t\n>+~[:*") || strings.Count(selector, ".") > 1 {
		// This selector is too complex to match, so its background may be behind any text.
		if cmp.Or(declared["background"], declared["background-color"], declared["background-image"]) != "" {
			s.paints = true
		}
		return
	}
	if s.rules[selector] == nil {
		s.rules[selector] = style{}
	}
	maps.Copy(s.rules[selector], declared)
}

// maxTag bounds the name that is joined to each class of an element. No real tag is longer.
const maxTag = 16

func (s sheet) styleOf(n *html.Node) style {
	st := style{}
	maps.Copy(st, s.rules[n.Data])
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		maps.Copy(st, s.rules["."+class])
		maps.Copy(st, s.rules[cut(n.Data, maxTag)+"."+class])
	}
	maps.Copy(st, s.rules["#"+attribute(n, "id")])
	st.read(withoutComments(attribute(n, "style")))
	return st
}

// blockEnd finds the brace that closes a block, past any within it.
func blockEnd(css string) int {
	depth := 0
	for i := range len(css) {
		switch css[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth < 0 {
				return i
			}
		}
	}
	return len(css)
}

func withoutComments(css string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(css, "/*")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		_, css, _ = strings.Cut(after, "*/")
	}
}
