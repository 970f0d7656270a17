package mail

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A look is as much of an element's appearance as decides whether its text can
// be seen. Where that is in doubt, it can.
type look struct {
	gone            bool // for good: nothing within can show again
	invisible, tiny bool
	color, backdrop string // "" when not given
	preformatted    bool
	quotes          int
}

const (
	unknownColor = "?"
	white        = "#ffffff"
	maxQuotes    = 5
)

func (l look) unseen() bool {
	return l.gone || l.invisible || l.tiny || l.color == "transparent" ||
		l.color != unknownColor && l.color == cmp.Or(l.backdrop, white)
}

// within returns the look of n, whose parent has l.
func (l look) within(n *html.Node, s sheet) look {
	if n.Type != html.ElementNode || l.gone {
		return l
	}
	if isHistory(n) {
		l.quotes = min(l.quotes+1, maxQuotes)
	}
	l.preformatted = l.preformatted || n.DataAtom == atom.Pre
	if len(n.Attr) == 0 && len(s.rules) == 0 && !s.paints {
		return l
	}
	st := s.styleOf(n)
	_, hidden := findAttribute(n, "hidden")
	l.gone = hidden || st.removes()
	l.preformatted = l.preformatted || strings.HasPrefix(st["white-space"], "pre")
	if value := st["visibility"]; value != "" {
		l.invisible = value == "hidden" || value == "collapse"
	}
	if size, unit, ok := length(st["font-size"]); ok && (unit == "em" || unit == "%") {
		l.tiny = l.tiny || size == 0
	} else if st["font-size"] != "" || st["font"] != "" {
		l.tiny = ok && (size == 0 || size <= 1 && unit != "rem")
	}
	if value := cmp.Or(st["color"], attribute(n, "color"), attribute(n, "text")); value != "" {
		l.color = color(value)
	} else if n.DataAtom == atom.A {
		l.color = unknownColor
	}
	if value := cmp.Or(st["background-image"], attribute(n, "background"), st["background-color"], st["background"], attribute(n, "bgcolor")); value != "" && color(value) != "transparent" {
		l.backdrop = color(value)
	} else if s.paints {
		l.backdrop = unknownColor
	}
	return l
}

// A style maps properties to values, both in lower case.
type style map[string]string

func (st style) read(declarations string) {
	for declaration := range strings.SplitSeq(declarations, ";") {
		property, value, _ := strings.Cut(declaration, ":")
		switch property = strings.TrimSpace(property); property {
		case "display", "visibility", "opacity", "overflow", "position", "left", "top", "text-indent", "white-space",
			"height", "max-height", "width", "max-width", "font", "font-size", "color", "background", "background-color", "background-image":
			value, _, _ = strings.Cut(value, "!")
			st[property] = cut(strings.TrimSpace(value), 64)
		}
	}
}

// removes reports whether the style takes an element off the page.
func (st style) removes() bool {
	atMost := func(limit float64, properties ...string) bool {
		for _, property := range properties {
			if n, _, ok := length(st[property]); ok && n <= limit {
				return true
			}
		}
		return false
	}
	return st["display"] == "none" || atMost(0.01, "opacity") || atMost(-999, "text-indent") ||
		st["overflow"] == "hidden" && atMost(1, "height", "max-height", "width", "max-width") ||
		(st["position"] == "absolute" || st["position"] == "fixed") && atMost(-999, "left", "top")
}

func length(value string) (n float64, unit string, ok bool) {
	number := strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%")
	if number == "" {
		return 0, "", false
	}
	n, err := strconv.ParseFloat(number, 64)
	return n, value[len(number):], err == nil
}

// color gives one spelling to each colour that it knows.
func color(value string) string {
	var r, g, b uint8
	var alpha float64
	switch value = strings.ReplaceAll(value, " ", ""); {
	case value == "white":
		return white
	case value == "black":
		return "#000000"
	case value == "transparent" || value == "none":
		return "transparent"
	case len(value) == len("#fff") && value[0] == '#':
		return string([]byte{'#', value[1], value[1], value[2], value[2], value[3], value[3]})
	case len(value) == len(white) && value[0] == '#':
		return value
	case !strings.HasPrefix(value, "rgb"):
		return unknownColor
	}
	switch n, _ := fmt.Sscanf(strings.TrimLeft(value, "rgba"), "(%d,%d,%d,%g)", &r, &g, &b, &alpha); {
	case n == 4 && alpha == 0:
		return "transparent"
	case n == 3 || n == 4 && alpha == 1:
		return fmt.Sprintf("#%02x%02x%02x", r, g, b)
	}
	return unknownColor
}

// A sheet holds the rules of a document that always apply, by their selector:
// "tag", ".class", "tag.class" or "#id".
type sheet struct {
	rules map[string]style
	// paints says that some other rule sets a background, so none is certain.
	paints bool
}

func readSheet(root *html.Node) sheet {
	s := sheet{rules: map[string]style{}}
	for n := range root.Descendants() {
		if n.DataAtom == atom.Style && n.FirstChild != nil && !strings.ContainsAny(attribute(n, "media"), "(p") { // not for some widths, or print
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
			continue
		}
		declared := style{}
		declared.read(block)
		for selector := range strings.SplitSeq(selectors, ",") {
			s.add(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(selector), "<!--")), declared)
		}
	}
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
