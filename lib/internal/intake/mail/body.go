package mail

import (
	"slices"
	"strings"
	"unicode"

	"github.com/judge/judge/lib/internal/language/prose"
)

// A body is the text of a part and of the parts within it.
type body struct {
	text   string
	html   bool
	hid    bool // some text was left out, as hidden or struck out
	struck bool
}

func join(bodies ...body) body {
	var all body
	var texts []string
	for _, b := range bodies {
		all.html = all.html || b.html
		all.hid = all.hid || b.hid
		all.struck = all.struck || b.struck
		if b.text != "" {
			texts = append(texts, b.text)
		}
	}
	all.text = strings.Join(texts, "\n\n")
	return all
}

// choose picks among alternatives. HTML is what the reader is shown, and the
// plain part may be a stub or a list's footer. Only a plain part that is longer
// and says something else is kept too, unless it may be the hidden text again.
func choose(bodies []body) body {
	var plain, rich body
	for _, b := range bodies {
		if b.html {
			rich = b
		} else if len(b.text) > len(plain.text) {
			plain = b
		}
	}
	if rich.text == "" && !rich.struck {
		return plain
	}
	if !rich.hid && saysMore(plain.text, rich.text) {
		return join(rich, plain)
	}
	return rich
}

// saysMore reports whether a has more words than b, and mostly other ones.
func saysMore(a, b string) bool {
	fieldsA := strings.Fields(cut(a, MaxText))
	fieldsB := strings.Fields(cut(b, MaxText))
	if slices.Equal(fieldsA, fieldsB) {
		return false // as when a program has made the one from the other
	}
	inA := words(fieldsA)
	inB := words(fieldsB)
	shared := 0
	for word := range inA {
		if inB[word] {
			shared++
		}
	}
	return len(inA) > len(inB) && 2*shared < len(inA)
}

func words(fields []string) map[string]bool {
	set := make(map[string]bool, len(fields)/2)
	for _, word := range fields {
		word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
		if word != "" && !strings.Contains(word, "://") {
			set[strings.ToLower(word)] = true
		}
	}
	return set
}

func fromPlain(text string, params map[string]string) body {
	text = unescapeFrom(text)
	if strings.EqualFold(params["format"], "flowed") {
		text = unflow(text, strings.EqualFold(params["delsp"], "yes"))
	}
	return body{text: strings.TrimSpace(prose.Visible(text))}
}

// unescapeFrom undoes the ">" that a server or an mbox put before a line that starts
// with "From ", which would make the sender's own words a quotation. A real one has
// quoted neighbours.
func unescapeFrom(text string) string {
	const escaped = ">From "
	if !strings.Contains(text, escaped) {
		return text
	}
	var out strings.Builder
	afterQuote := false
	rest := text
	for line := range strings.Lines(text) {
		rest = rest[len(line):]
		beforeQuote := strings.HasPrefix(rest, ">") && !strings.HasPrefix(rest, escaped)
		if strings.HasPrefix(line, escaped) && !afterQuote && !beforeQuote {
			line = line[1:]
		}
		afterQuote = strings.HasPrefix(line, ">")
		out.WriteString(line)
	}
	return out.String()
}

// unflow joins the lines that format=flowed broke, which end with a space.
func unflow(text string, deleteSpace bool) string {
	const none = -1
	var out strings.Builder
	continuing := none // the quote depth of the previous line, if that goes on
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		depth := len(line) - len(strings.TrimLeft(line, ">"))
		line = strings.TrimPrefix(line[depth:], " ")
		startsSignature := line == "-- " // it ends with a space, yet stands alone
		// Editors leave a space at the end of a paragraph, which must still end there.
		if depth != continuing || startsSignature || line == "" {
			out.WriteString("\n" + strings.Repeat("> ", depth))
		}
		continuing = none
		if strings.HasSuffix(line, " ") && !startsSignature {
			continuing = depth
			if deleteSpace {
				line = line[:len(line)-1]
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
