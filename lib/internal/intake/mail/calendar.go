package mail

import (
	"bytes"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/lazyregexp"
)

// go-ical's decoder is not used here: a stranger writes this input, and it panics
// on some malformed lines and rejects the whole for any other. Nor does it know a
// Windows zone or follow a VTIMEZONE. libraries_test.go shows each.

// A component is a BEGIN…END block of iCalendar.
type component struct {
	name       string
	properties map[string][]property
	children   []*component
}

// A property is a value with those of its parameters that matter here.
type property struct{ value, zone, name, sentBy, scope, status string }

// first returns the first property of this name, which is blank if there is none.
func (c *component) first(name string) property {
	if all := c.properties[name]; len(all) > 0 {
		return all[0]
	}
	return property{}
}

func (c *component) get(name string) string { return c.first(name).value }

// list returns each of the values, between commas, of all the properties of this name.
func (c *component) list(name string) (values []property) {
	for _, p := range c.properties[name] {
		for value := range strings.SplitSeq(p.value, ",") {
			values = append(values, property{value: value, zone: p.zone})
		}
	}
	return values
}

func (c *component) is(name, value string) bool { return strings.EqualFold(c.get(name), value) }

func (c *component) all(name string) (found []*component) {
	for _, child := range c.children {
		if child.name == name {
			found = append(found, child)
		}
	}
	return found
}

// unfold joins continued lines, even across the blank lines that some gateways add.
// It comes before the charset is decoded, since a line may be folded in mid-character.
func unfold(data []byte) []byte {
	return folds().ReplaceAll(bytes.ReplaceAll(data, []byte("\r"), nil), nil)
}

var folds = lazyregexp.New(`\n+[ \t]`)

// parseCalendar returns the first VCALENDAR of unfolded text, or nil.
func parseCalendar(text string) *component {
	root := &component{properties: map[string][]property{}}
	open := []*component{root}
	for line := range strings.Lines(text) {
		name, p := parseProperty(strings.TrimSpace(line))
		top := open[len(open)-1]
		switch {
		case name == "BEGIN":
			child := &component{name: strings.ToUpper(p.value), properties: map[string][]property{}}
			top.children = append(top.children, child)
			open = append(open, child)
		case name == "END" && len(open) > 1:
			open = open[:len(open)-1]
		case p.value != "":
			top.properties[name] = append(top.properties[name], p)
		}
	}
	if calendars := root.all("VCALENDAR"); len(calendars) > 0 {
		return calendars[0]
	}
	return nil
}

// parseProperty splits a line of the form NAME;PARAMETER=x;PARAMETER="y":value.
func parseProperty(line string) (name string, p property) {
	start := 0
	quoted := false
	for i := range len(line) {
		c := line[i]
		if c == '"' {
			quoted = !quoted
		}
		if quoted || (c != ';' && c != ':') {
			continue
		}
		key, value, _ := strings.Cut(line[start:i], "=")
		if start == 0 {
			name = strings.ToUpper(key)
		} else {
			p.setParameter(strings.ToUpper(key), strings.Trim(value, `"`))
		}
		start = i + 1
		if c == ':' {
			break
		}
	}
	p.value = line[start:]
	return name, p
}

func (p *property) setParameter(key, value string) {
	switch key {
	case "TZID":
		p.zone = value
	case "CN":
		p.name = value
	case "SENT-BY":
		p.sentBy = value
	case "PARTSTAT":
		p.status = value
	case "RANGE":
		p.scope = value
	}
}

func unescape(text string) string {
	return strings.NewReplacer(`\n`, " ", `\N`, " ", `\,`, ",", `\;`, ";", `\\`, `\`).Replace(text)
}
