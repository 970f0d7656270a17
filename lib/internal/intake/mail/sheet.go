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
		switch {
		case n.DataAtom != atom.Style || n.FirstChild == nil:
		case strings.ContainsAny(attribute(n, "media"), "(p"): // for some widths, or print
			s.doubt(strings.ToLower(n.FirstChild.Data))
		default:
			s.read(strings.ToLower(n.FirstChild.Data))
		}
	}
	return s
}

func (s *sheet) read(css string) {
	for css = withoutComments(css); ; {
		selectors, rest, found := strings.Cut(css, "{")
		if !found {
			return
		}
		end := blockEnd(rest)
		block := rest[:end]
		css = rest[min(end+1, len(rest)):]
		if selectors = selectors[strings.LastIndexByte(selectors, ';')+1:]; strings.Contains(selectors, "@") {
			s.doubt(block)
			continue
		}
		declared := style{}
		declared.read(block)
		for selector := range strings.SplitSeq(selectors, ",") {
			s.add(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(selector), "<!--")), declared)
		}
	}
}

// doubt notes what the rules for some screens would display.
func (s *sheet) doubt(css string) {
	for rule := range strings.SplitSeq(css, "}") {
		at := strings.LastIndexByte(rule, '{')
		declared := style{}
		if declared.read(rule[at+1:]); at < 0 || declared["display"] == "" || declared["display"] == "none" {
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
		s.paints = s.paints || cmp.Or(declared["background"], declared["background-color"], declared["background-image"]) != ""
		return
	}
	if s.rules[selector] == nil {
		s.rules[selector] = style{}
	}
	maps.Copy(s.rules[selector], declared)
}

func (s sheet) styleOf(n *html.Node) style {
	st := style{}
	maps.Copy(st, s.rules[n.Data])
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		maps.Copy(st, s.rules["."+class])
		maps.Copy(st, s.rules[cut(n.Data, 16)+"."+class])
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
			if depth--; depth < 0 {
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
		if out.WriteString(before); !found {
			return out.String()
		}
		_, css, _ = strings.Cut(after, "*/")
	}
}
