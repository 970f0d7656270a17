package shell

import (
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// A Style is what a terminal can show.
type Style struct {
	Width    int // columns
	colour   bool
	terminal bool
}

// StyleOf returns what a stream can show.
func StyleOf(out io.Writer) Style {
	const usualWidth = 80
	const narrowest = 40
	style := Style{Width: usualWidth, terminal: IsTerminal(out)}
	// A pipe may end on a screen all the same, as with fzf or less, which only the environment can say.
	columns, _ := strconv.Atoi(os.Getenv("COLUMNS"))
	force := os.Getenv("CLICOLOR_FORCE")
	style.colour = force != "" && force != "0"
	if f, ok := out.(*os.File); ok && style.terminal {
		style.colour = os.Getenv("TERM") != "dumb"
		columns, _, _ = term.GetSize(int(f.Fd())) // 0 if it has no size
	}
	style.colour = style.colour && os.Getenv("NO_COLOR") == ""
	if columns >= narrowest {
		style.Width = columns
	}
	return style
}

// A Colour is an ANSI rendition.
type Colour string

// The colours.
const (
	Plain  Colour = ""
	Bold   Colour = "1"
	Dim    Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Cyan   Colour = "36"
)

// Paint colours text, if the terminal wants colour.
func (s Style) Paint(c Colour, text string) string {
	if !s.colour || c == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// Safe returns a user's text on one line, with nothing in it that could steer a
// terminal.
func Safe(text string) string { return strings.Join(strings.Fields(harmless(text, false)), " ") }

func harmless(text string, keepLines bool) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' && keepLines:
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r):
			return unicode.ReplacementChar
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}

// A harmlessWriter takes whole characters in each write.
type harmlessWriter struct{ out io.Writer }

func (w harmlessWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.out, harmless(string(p), true))
	return len(p), err
}

// Columns is how wide text is on a terminal.
func Columns(text string) int { return ansi.StringWidth(text) }

// Cut makes a user's text Safe and at most n columns wide.
func Cut(text string, n int) string { return ansi.Truncate(Safe(text), max(n, 1), "…") }

// Fit is Cut, padded to exactly n columns.
func Fit(text string, n int) string {
	text = Cut(text, n)
	return text + strings.Repeat(" ", max(n-Columns(text), 0))
}

// Wrap makes a user's text Safe and breaks it into lines of at most n columns.
func Wrap(text string, n int) (lines []string) {
	const widestCharacter = 2
	for line := range strings.Lines(ansi.Wrap(Safe(text), max(n, widestCharacter), "")) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// Fill joins words into lines of at most room columns. Unlike Wrap it breaks no word, so
// that a flag or a path can be copied.
func Fill(words []string, room int) (lines []string) {
	for _, word := range words {
		last := len(lines) - 1
		if last >= 0 && Columns(lines[last]+" "+word) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
