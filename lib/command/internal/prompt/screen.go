package prompt

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/judge/judge/lib/command/internal/shell"
)

// A Screen is the user's side of a command. What it says goes to stderr, and only if
// that is a terminal; what the user must hear goes there in any case.
type Screen struct {
	out     io.Writer
	watched bool
	style   shell.Style

	plainInput *bufio.Reader
	history    []string
	barDrawn   time.Time // zero while there is no bar
}

// New returns the Screen of a process with this stderr.
func New(stderr io.Writer) *Screen {
	return &Screen{
		out:        stderr,
		watched:    shell.IsTerminal(stderr),
		style:      shell.StyleOf(stderr),
		plainInput: bufio.NewReader(os.Stdin),
	}
}

// Watched reports whether anybody sees what is said.
func (sc *Screen) Watched() bool { return sc.watched }

// Heading starts a step.
func (sc *Screen) Heading(title string) {
	if sc.watched {
		sc.endBar()
		fmt.Fprintln(sc.out, "\n"+sc.style.Paint(shell.Bold, title))
	}
}

// Say explains.
func (sc *Screen) Say(format string, args ...any) {
	if sc.watched {
		sc.paragraph("", shell.Plain, fmt.Sprintf(format, args...))
	}
}

// Done tells of something that has worked.
func (sc *Screen) Done(format string, args ...any) {
	if sc.watched {
		sc.paragraph("✓ ", shell.Green, fmt.Sprintf(format, args...))
	}
}

// Warn is for what the user must hear.
func (sc *Screen) Warn(format string, args ...any) {
	sc.paragraph("! ", shell.Yellow, fmt.Sprintf(format, args...))
}

// Break leaves a line empty, or ends one that was left unanswered.
func (sc *Screen) Break() {
	if sc.watched {
		sc.endBar()
		fmt.Fprintln(sc.out)
	}
}

func (sc *Screen) paragraph(mark string, colour shell.Colour, text string) {
	const widest = 79
	sc.endBar()
	indent := strings.Repeat(" ", shell.Columns(mark))
	room := min(sc.style.Width-1, widest) - len(indent)
	lead := sc.style.Paint(colour, mark)
	for given := range strings.Lines(text) {
		for _, line := range shell.Fill(strings.Fields(shell.Safe(given)), room) {
			fmt.Fprintln(sc.out, lead+line)
			lead = indent
		}
	}
}

// Bar shows how far some work has got, until something else is said. total may be an underestimate.
func (sc *Screen) Bar(label string, done, total int) {
	const (
		barWidth   = 20
		labelWidth = 24
		every      = 100 * time.Millisecond
	)
	if !sc.watched || time.Since(sc.barDrawn) < every {
		return
	}
	total = max(total, done)
	filled := barWidth * done / max(total, 1)
	line := fmt.Sprintf("%s [%-*s] %d of %d", shell.Cut(label, labelWidth), barWidth, strings.Repeat("#", filled), done, total)
	fmt.Fprint(sc.out, "\r\x1b[K"+ansi.Truncate(line, sc.style.Width-1, ""))
	sc.barDrawn = time.Now()
}

func (sc *Screen) endBar() {
	if !sc.barDrawn.IsZero() {
		fmt.Fprint(sc.out, "\r\x1b[K")
		sc.barDrawn = time.Time{}
	}
}
