package htmltext

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"
)

// A look is as much of an element's appearance as decides whether its text can
// be seen, and how it is laid out. Where it is in doubt whether it can, it can.
type look struct {
	gone            bool // for good: nothing within can show again
	invisible, tiny bool
	struck          bool
	color, backdrop string // "" when not given
	keepsLines      bool

	quotes       int
	part         part
	inViewAction bool

	// These are not inherited. A block has lines of its own, and one that is set
	// apart has paragraphs.
	block, setApart bool
}

func (l look) unseen() bool {
	blendsIn := l.color != unknownColor && l.color == cmp.Or(l.backdrop, white)
	return l.gone || l.invisible || l.tiny || l.color == transparent || blendsIn
}

// within returns the look of e, whose parent has l.
func (l look) within(e *element, s *sheet) look {
	l.block = false
	l.setApart = false
	switch e.tag {
	case atom.Template, atom.Option:
		l.gone = true
	case atom.S, atom.Strike, atom.Del:
		l.struck = true
	case atom.Pre, atom.Textarea, atom.Xmp, atom.Listing, atom.Plaintext:
		l.keepsLines = true
	}
	isUnstyled := !e.hasAttrs && len(s.rules) == 0 && !s.paints
	if l.gone || isUnstyled {
		return l
	}
	st := s.styleOf(e)
	l.gone = (e.hidden || st.removes()) && !s.shows(e)
	l.block = st[display] == "block"
	l.struck = l.struck || strings.Contains(st[textDecoration], "line-through")
	if value := st[whiteSpace]; value != "" && value != "inherit" {
		l.keepsLines = strings.HasPrefix(value, "pre") || value == "break-spaces"
	}
	if value := st[visibility]; value != "" {
		l.invisible = value == "hidden" || value == "collapse"
	}
	if size, unit, ok := length(st[fontSize]); ok && (unit == "em" || unit == "%") {
		l.tiny = l.tiny || size == 0
	} else if st[fontSize] != "" || st[font] != "" || e.size != "" {
		l.tiny = isSpeck(st[fontSize])
	}
	if value := cmp.Or(st[textColor], e.color); value != "" {
		l.color = color(value)
	} else if e.tag == atom.A {
		l.color = unknownColor
	}
	if paint := st.paint(e); paint != "" {
		l.backdrop = paint
	} else if s.paints {
		l.backdrop = unknownColor
	}
	return l
}
