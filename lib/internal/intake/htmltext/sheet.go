package htmltext

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A sheet holds the rules of a document that always apply, by their selector:
// "tag", ".class", "tag.class" or "#id".
type sheet struct {
	rules map[string]*style
	// paints says that some other rule sets a background, so none is certain.
	paints bool
	// shown are the classes and ids that some screens display, whatever else is said.
	shown map[string]bool
}

// maxSelectors bounds the memory of a sheet to a few megabytes. A big newsletter has
// a few hundred. A sheet with more is not read, and hides nothing.
const maxSelectors = 10_000

// readSheet reads all of a document's styles, which apply to what is above them too.
func readSheet(document string) sheet {
	s := sheet{rules: map[string]*style{}, shown: map[string]bool{}}
	// Styles are mostly in the head, and then the rest need not be read twice.
	left := max(strings.LastIndex(document, "<style"), strings.LastIndex(document, "<STYLE"))
	if left < 0 {
		return s
	}
	for tokens := newTokens(document); left >= 0 && tokens.Next() != html.ErrorToken; {
		left -= len(tokens.Raw())
		if tokens.kind != html.StartTagToken && tokens.kind != html.SelfClosingTagToken {
			continue
		}
		e := tokens.element()
		if e.tag != atom.Style {
			continue
		}
		css := strings.ToLower(tokens.rawText(e))
		conditional := strings.ContainsAny(e.media, "(p") // as in "(max-width…)" and "print"
		if conditional {
			s.readConditional(css)
		} else {
			s.read(css)
		}
	}
	if s.isFull() {
		return sheet{paints: true} // a rule that was left out may undo any other
	}
	return s
}

func (s *sheet) isFull() bool { return len(s.rules)+len(s.shown) > maxSelectors }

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
			s.add(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(selector), "<!--")), &declared)
		}
	}
}

// readConditional notes what the rules for only some screens would display.
func (s *sheet) readConditional(css string) {
	for rule := range strings.SplitSeq(css, "}") {
		at := strings.LastIndexByte(rule, '{')
		declared := style{}
		declared.read(rule[at+1:])
		if at < 0 || declared[display] == "" || declared[display] == "none" {
			continue
		}
		for selector := range strings.SplitSeq(rule[:at], ",") {
			if i := strings.LastIndexAny(selector, ".#"); i >= 0 && !s.isFull() {
				s.shown[strings.TrimSpace(selector[i:])] = true
			}
		}
	}
}

// shows reports whether some screen displays e.
func (s *sheet) shows(e *element) bool {
	for class := range strings.FieldsSeq(e.class) {
		if s.shown["."+class] {
			return true
		}
	}
	return s.shown["#"+e.id]
}

func (s *sheet) add(selector string, declared *style) {
	if strings.ContainsAny(selector, " \t\n>+~[:*") || strings.Count(selector, ".") > 1 {
		// This selector is too complex to match, so its background may be behind any text.
		if cmp.Or(declared[background], declared[backgroundColor], declared[backgroundImage]) != "" {
			s.paints = true
		}
		return
	}
	if *declared == (style{}) || s.isFull() {
		return
	}
	if s.rules[selector] == nil {
		s.rules[selector] = &style{}
	}
	s.rules[selector].add(declared)
}

// maxTag bounds the name that is joined to each class of an element. No real tag is longer.
const maxTag = 16

func (s *sheet) styleOf(e *element) (st style) {
	if len(s.rules) > 0 {
		st.add(s.rules[e.name])
		tag := e.name[:min(len(e.name), maxTag)]
		for class := range strings.FieldsSeq(e.class) {
			st.add(s.rules["."+class])
			st.add(s.rules[tag+"."+class])
		}
		st.add(s.rules["#"+e.id])
	}
	st.read(withoutComments(e.style))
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
	if !strings.Contains(css, "/*") {
		return css
	}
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
