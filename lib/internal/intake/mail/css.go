package mail

import (
	"cmp"
	"fmt"
	"slices"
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

	// maxValue bounds a property's value. None that matters here is longer.
	maxValue = 64
	// Text is taken to be hidden at this opacity or less, or at this offset or less.
	faintOpacity = 0.01
	offScreen    = -999
)

func (l look) unseen() bool {
	blendsIn := l.color != unknownColor && l.color == cmp.Or(l.backdrop, white)
	return l.gone || l.invisible || l.tiny || l.color == "transparent" || blendsIn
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
	l.gone = (hidden || st.removes()) && !s.shows(n)
	l.preformatted = l.preformatted || strings.HasPrefix(st["white-space"], "pre")
	if value := st["visibility"]; value != "" {
		l.invisible = value == "hidden" || value == "collapse"
	}
	if size, unit, ok := length(st["font-size"]); ok && (unit == "em" || unit == "%") {
		l.tiny = l.tiny || size == 0
	} else if st["font-size"] != "" || st["font"] != "" {
		l.tiny = isSpeck(st["font-size"])
	}
	if value := cmp.Or(st["color"], attribute(n, "color"), attribute(n, "text")); value != "" {
		l.color = color(value)
	} else if n.DataAtom == atom.A {
		l.color = unknownColor
	}
	if paint := st.paint(n); paint != "" {
		l.backdrop = paint
	} else if s.paints {
		l.backdrop = unknownColor
	}
	return l
}

// A style maps properties to values, both in lower case.
type style map[string]string

// read adds the declarations that bear on whether text is seen.
func (st style) read(declarations string) {
	for declaration := range strings.SplitSeq(declarations, ";") {
		property, value, _ := strings.Cut(declaration, ":")
		property = strings.TrimSpace(property)
		switch property {
		case "display", "visibility", "opacity", "overflow", "position", "left", "top", "text-indent",
			"white-space", "height", "max-height", "width", "max-width", "font", "font-size",
			"color", "background", "background-color", "background-image":
			value, _, _ = strings.Cut(value, "!") // as in "!important"
			st[property] = cut(strings.TrimSpace(value), maxValue)
		}
	}
}

// paint returns the colour of the topmost background of n that is not clear, or "".
func (st style) paint(n *html.Node) string {
	layers := []string{
		st["background-image"], attribute(n, "background"),
		st["background-color"], st["background"], attribute(n, "bgcolor"),
	}
	for _, layer := range layers {
		if c := color(layer); layer != "" && c != "transparent" {
			return c
		}
	}
	return ""
}

// isSpeck reports whether a length is too small for any text.
func isSpeck(value string) bool {
	n, unit, ok := length(value)
	if !ok {
		return false
	}
	smallUnit := unit == "" || unit == "px" || unit == "pt"
	return n == 0 || (n <= 1 && smallUnit)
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
	sizes := []string{st["height"], st["max-height"], st["width"], st["max-width"]}
	clipped := st["overflow"] == "hidden" && slices.ContainsFunc(sizes, isSpeck)
	positioned := st["position"] == "absolute" || st["position"] == "fixed"
	movedAway := atMost(offScreen, "text-indent") || (positioned && atMost(offScreen, "left", "top"))
	return st["display"] == "none" || atMost(faintOpacity, "opacity") || clipped || movedAway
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
	value = strings.ReplaceAll(value, " ", "")
	switch {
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
	var r, g, b uint8
	var alpha float64
	scanned, _ := fmt.Sscanf(strings.TrimLeft(value, "rgba"), "(%d,%d,%d,%g)", &r, &g, &b, &alpha)
	hasAlpha := scanned == 4
	switch {
	case hasAlpha && alpha == 0:
		return "transparent"
	case scanned == 3 || (hasAlpha && alpha == 1):
		return fmt.Sprintf("#%02x%02x%02x", r, g, b)
	}
	return unknownColor
}
