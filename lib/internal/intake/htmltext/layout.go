package htmltext

import (
	"bytes"
	"strings"

	"github.com/judge/judge/lib/internal/language/prose"
)

// A gap is what comes between two words.
type gap uint8

const (
	noBreak gap = iota
	wordBreak
	lineBreak
	paragraphBreak
)

// A layout lays words out in lines.
type layout struct {
	lines []line
	size  int // of the text so far

	breaks gap  // noBreak, or the break before the next word
	space  bool // a space comes before the next word, if that is on the same line
	indent int  // the spaces before the next word, where they are kept
}

// A line has at least one word.
type line struct {
	text            []byte
	startsParagraph bool
	quotes          int
	part            part
}

// isOwn reports whether nothing marks the line as one of an earlier mail.
func (l line) isOwn() bool { return l.quotes == 0 && l.part < earlierMail }

const (
	quoteMark     = "> "
	signatureMark = "-- "
	// maxIndent bounds the spaces that are kept before a word.
	maxIndent = 80
)

func (p *layout) separate(g gap) {
	if g == wordBreak {
		p.space = true
	} else {
		p.breaks = max(p.breaks, g)
	}
}

// breakLine ends a line. If that is empty, it ends a paragraph.
func (p *layout) breakLine() {
	p.breaks = min(max(p.breaks+1, lineBreak), paragraphBreak)
	p.indent = 0
}

func (p *layout) write(text string, l look) {
	if text == "\u00a0" && p.breaks > noBreak { // how editors write an empty line
		p.breaks = paragraphBreak
	}
	text = prose.Visible(text)
	for text != "" {
		end := 0
		for end < len(text) && text[end] != ' ' && text[end] != '\n' {
			end++
		}
		switch {
		case end > 0:
			p.word(text[:end], l)
			if text[:end] == "--" && strings.HasPrefix(text, signatureMark) {
				p.keepSignatureMark()
			}
		case text[0] == '\n' && l.keepsLines:
			p.breakLine()
		case l.keepsLines:
			p.indent = min(p.indent+1, maxIndent)
		default:
			p.space = true
		}
		text = text[max(end, 1):]
	}
}

func (p *layout) word(word string, l look) {
	if len(p.lines) == 0 || p.breaks > noBreak {
		p.lines = append(p.lines, line{startsParagraph: p.breaks == paragraphBreak, quotes: l.quotes, part: l.part})
		p.size += len("\n") + l.quotes*len(quoteMark)
		p.space = false
	}
	last := &p.lines[len(p.lines)-1]
	before := len(last.text)
	if p.space && p.indent == 0 {
		p.indent = 1
	}
	last.text = bytes.TrimSuffix(last.text, []byte(" ")) // it was no signature's mark after all
	for range p.indent {
		last.text = append(last.text, ' ')
	}
	last.text = append(last.text, word...)
	p.size += len(last.text) - before
	p.breaks = noBreak
	p.space = false
	p.indent = 0
}

// keepSignatureMark keeps the space that tells a line of "-- " from a mere rule.
func (p *layout) keepSignatureMark() {
	if last := &p.lines[len(p.lines)-1]; string(last.text) == "--" {
		last.text = append(last.text, ' ')
	}
}

// lastLine returns the line that was written last, or nil.
func (p *layout) lastLine() []byte {
	if len(p.lines) == 0 {
		return nil
	}
	return p.lines[len(p.lines)-1].text
}

// text returns all the lines, of a mail by this sender.
func (p *layout) text(sender string) string {
	lines := liftAfterword(p.lines)
	signatureAt := signatureStart(lines, sender)
	var out strings.Builder
	out.Grow(p.size)
	for i, l := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		if i > 0 && l.startsParagraph {
			out.WriteByte('\n')
		}
		if i == signatureAt {
			out.WriteString(signatureMark + "\n")
		}
		for range l.quotes {
			out.WriteString(quoteMark)
		}
		out.Write(l.text)
	}
	return out.String()
}
