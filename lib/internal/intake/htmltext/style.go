package htmltext

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A property is one of those of CSS that bear on whether text is seen.
type property int

const (
	display property = iota
	visibility
	opacity
	overflow
	position
	left
	top
	textIndent
	textDecoration
	whiteSpace
	height
	maxHeight
	width
	maxWidth
	font
	fontSize
	textColor
	background
	backgroundColor
	backgroundImage
	properties // how many there are
)

var propertyNames = map[string]property{
	"display": display, "visibility": visibility, "opacity": opacity, "overflow": overflow,
	"position": position, "left": left, "top": top, "text-indent": textIndent,
	"text-decoration": textDecoration, "text-decoration-line": textDecoration, "white-space": whiteSpace,
	"height": height, "max-height": maxHeight, "width": width, "max-width": maxWidth,
	"font": font, "font-size": fontSize, "color": textColor,
	"background": background, "background-color": backgroundColor, "background-image": backgroundImage,
}

const (
	unknownColor = "?"
	transparent  = "transparent"
	white        = "#ffffff"

	// maxValue bounds a property's value. None that matters here is longer.
	maxValue = 64
	// Text is taken to be hidden at this opacity or less, or at this offset or less.
	faintOpacity = 0.01
	offScreen    = -999
)

// A style has the value of each property, in lower case, or "".
type style [properties]string

// read adds declarations.
func (st *style) read(declarations string) {
	for declaration := range strings.SplitSeq(declarations, ";") {
		name, value, _ := strings.Cut(declaration, ":")
		if p, known := propertyNames[strings.TrimSpace(name)]; known {
			value, _, _ = strings.Cut(value, "!") // as in "!important"
			value = strings.TrimSpace(value)
			st[p] = value[:min(len(value), maxValue)]
		}
	}
}

// add lays other, which may be nil, over st.
func (st *style) add(other *style) {
	if other == nil {
		return
	}
	for p, value := range other {
		if value != "" {
			st[p] = value
		}
	}
}

// paint returns the colour of the topmost background of e that is not clear, or "".
func (st *style) paint(e *element) string {
	for _, layer := range [...]string{st[backgroundImage], e.background, st[backgroundColor], st[background], e.bgcolor} {
		if layer == "" {
			continue
		}
		if c := color(layer); c != transparent {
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
func (st *style) removes() bool {
	atMost := func(limit float64, p property) bool {
		n, _, ok := length(st[p])
		return ok && n <= limit
	}
	sizes := []string{st[height], st[maxHeight], st[width], st[maxWidth]}
	clipped := st[overflow] == "hidden" && slices.ContainsFunc(sizes, isSpeck)
	positioned := st[position] == "absolute" || st[position] == "fixed"
	shifted := atMost(offScreen, left) || atMost(offScreen, top)
	movedAway := atMost(offScreen, textIndent) || (positioned && shifted)
	return st[display] == "none" || atMost(faintOpacity, opacity) || clipped || movedAway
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
	case value == transparent || value == "none":
		return transparent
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
		return transparent
	case scanned == 3 || (hasAlpha && alpha == 1):
		return fmt.Sprintf("#%02x%02x%02x", r, g, b)
	}
	return unknownColor
}
