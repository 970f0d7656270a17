package manual

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/judge/judge/lib/internal/dev/terminal"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// The README's picture is this session. `make picture` draws it again.
var session = []string{
	"judge-classify inbox.jsonl | judge-route",
	"judge-classify inbox.jsonl | judge-route   # again: nothing is new",
	"judge-route explain qnaw2",
}

// The shell's own judge-route only stops the clock, so that the picture stays the same.
// It keeps no history, which it would write while the test's home is being removed.
const profile = `PS1='$ '
unset HISTFILE
judge-route() { command judge-route "$@" --now 2027-01-11T09:30:00Z; }
`

func TestThePictureIsARealSession(t *testing.T) {
	t.Parallel()
	bash := testenv.Need(t, "bash")
	r := newReader(t)
	r.write(t, "profile", profile)
	r.write(t, "config.json", `{"timezone": "Europe/London", "channels": {"calendar": "ics", "ics": {"dir": "calendar"}}}`)
	r.write(t, "inbox.jsonl", string(read(t, testenv.Path("testdata", "demo", "inbox.jsonl"))))
	r.env = append(r.env, "JUDGE_CONFIG="+filepath.Join(r.dir, "config.json"))

	term := terminal.Start(t, r.dir, r.env, bash, "--noprofile", "--rcfile", "profile")
	prompt := regexp.MustCompile(`(?m)^\$`)
	waitForPrompt := func(number int) {
		term.WaitUntil("a prompt", func(string) bool { return len(prompt.FindAllString(term.Transcript(), -1)) == number })
	}
	for i, command := range session {
		waitForPrompt(i + 1)
		term.Type(command)
		term.Press("Enter")
	}
	waitForPrompt(len(session) + 1)

	path := testenv.Path("docs", "session.svg")
	picture := draw(term.PaintedTranscript())
	if *update {
		if err := os.WriteFile(path, []byte(picture), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(read(t, path)), picture); diff != "" {
		t.Errorf("run make picture; the session has changed:\n%s", diff)
	}
}

// The measures of the picture, in pixels.
const (
	cellWidth  = 9
	lineHeight = 20
	margin     = 16
)

// draw turns a screen with escape sequences into SVG. Each word is put in its own columns,
// since fonts differ in width.
func draw(screen string) string {
	lines := strings.Split(screen, "\n")
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="monospace" font-size="15">`+"\n",
		terminal.Columns*cellWidth+2*margin, len(lines)*lineHeight+2*margin)
	svg.WriteString(`<rect width="100%" height="100%" rx="8" fill="#1b1f24"/>` + "\n")
	piece := regexp.MustCompile(`\x1b\[([0-9;]*)m|[^ \x1b]+| `)
	var current pen
	for row, line := range lines {
		column := 0
		fmt.Fprintf(&svg, `<text y="%d">`, margin+row*lineHeight+lineHeight*3/4)
		for _, match := range piece.FindAllStringSubmatch(line, -1) {
			text := match[0]
			switch {
			case text[0] == ansi.ESC:
				current.set(match[1])
			case text != " ":
				fmt.Fprintf(&svg, `<tspan x="%d"%s>%s</tspan> `, margin+column*cellWidth, current, html.EscapeString(text))
			}
			column += ansi.StringWidth(text)
		}
		svg.WriteString("</text>\n")
	}
	return svg.String() + "</svg>\n"
}

// A pen is what the escape sequences so far have asked for.
type pen struct {
	colour    string
	bold, dim bool
}

func (p *pen) set(codes string) {
	colours := map[string]string{"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "34": "#79c0ff", "35": "#d2a8ff", "36": "#76e3ea"}
	for code := range strings.SplitSeq(codes, ";") {
		switch code {
		case "", "0":
			*p = pen{}
		case "1":
			p.bold = true
		case "2":
			p.dim = true
		case "39":
			p.colour = ""
		default:
			if colour, known := colours[code]; known {
				p.colour = colour
			}
		}
	}
}

// String returns the pen as attributes.
func (p pen) String() string {
	colour := "#e6edf3"
	switch {
	case p.colour != "":
		colour = p.colour
	case p.dim:
		colour = "#8b949e"
	}
	if p.bold {
		return ` fill="` + colour + `" font-weight="bold"`
	}
	return ` fill="` + colour + `"`
}
