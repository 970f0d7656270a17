package score

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/judge/judge/lib/command/internal/shell"
)

const timeLayout = "Mon 2 Jan 2006 15:04 MST"

// A page is text for a terminal, of a width that is easy to read.
type page struct {
	shell.Style
	text []byte
}

func newPage(style shell.Style) *page {
	const widest = 100
	style.Width = min(style.Width, widest)
	return &page{Style: style}
}

func (p *page) line(parts ...string) {
	p.text = append(append(p.text, strings.TrimRight(strings.Join(parts, ""), " ")...), '\n')
}

func (p *page) heading(title string) {
	p.line()
	p.line(p.Paint(shell.Bold, title))
}

// hang writes lead, which is indent columns wide, and wraps text beside it.
func (p *page) hang(lead string, indent int, colour shell.Colour, text string) {
	lines := shell.Wrap(text, p.Width-indent)
	if len(lines) == 0 && strings.TrimSpace(lead) != "" {
		p.line(lead)
	}
	for _, line := range lines {
		p.line(lead, p.Paint(colour, line))
		lead = strings.Repeat(" ", indent)
	}
}

// item is hang with a lead that has no colour.
func (p *page) item(lead, text string) { p.hang(lead, shell.Columns(lead), shell.Plain, text) }

func (p *page) bytes() []byte { return bytes.TrimSuffix(p.text, []byte("\n")) }

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
