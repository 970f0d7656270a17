package mail

import (
	"strings"
	"unicode"

	"github.com/judge/judge/lib/internal/language/prose"
)

// A body is the text of a part and of the parts within it.
type body struct {
	text string
	html bool
	hid  bool // some text was hidden from the reader

	truncated bool
}

func join(bodies ...body) (all body) {
	var texts []string
	for _, b := range bodies {
		if all.html, all.hid = all.html || b.html, all.hid || b.hid; b.text != "" {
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
	if rich.text == "" {
		return plain
	}
	if !rich.hid && saysMore(plain.text, rich.text) {
		return join(rich, plain)
	}
	return rich
}

// saysMore reports whether a has more words than b, and mostly other ones.
func saysMore(a, b string) bool {
	inA, inB := words(a), words(b)
	shared := 0
	for word := range inA {
		if inB[word] {
			shared++
		}
	}
	return len(inA) > len(inB) && 2*shared < len(inA)
}

func words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(cut(text, MaxText)) {
		if word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }); word != "" && !strings.Contains(word, "://") {
			set[strings.ToLower(word)] = true
		}
	}
	return set
}

func fromPlain(text string, params map[string]string) body {
	if strings.EqualFold(params["format"], "flowed") {
		text = unflow(text, strings.EqualFold(params["delsp"], "yes"))
	}
	return body{text: strings.TrimSpace(prose.Visible(text))}
}

// unflow joins the lines that format=flowed broke, which end with a space.
func unflow(text string, deleteSpace bool) string {
	var out strings.Builder
	open := -1 // the quote depth of a line that goes on
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		depth := len(line) - len(strings.TrimLeft(line, ">"))
		line = strings.TrimPrefix(line[depth:], " ")
		if depth != open || line == "-- " {
			out.WriteString("\n" + strings.Repeat("> ", depth))
		}
		if open = -1; strings.HasSuffix(line, " ") && line != "-- " {
			if open = depth; deleteSpace {
				line = line[:len(line)-1]
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
