package format

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/triage"
)

// An Ending says how likely a message of plain lines is to go on.
type Ending int

// The endings.
const (
	Ended Ending = iota
	// Error is that of a line about an error. A logger writes any traceback along with it.
	Error
	// Whole is that of a traceback that is complete, though another may be chained to it.
	Whole
	// Unmarked is that of a traceback with no last line to know it by.
	Unmarked
	// Unfinished is that of a traceback whose last line has yet to come.
	Unfinished
)

// IsTraceback reports whether the message is one that may go on.
func (e Ending) IsTraceback() bool { return e >= Whole }

// Patience is how long a message with this ending waits for its next line.
func (e Ending) Patience() time.Duration {
	const (
		sameWrite   = 10 * time.Millisecond
		nextLine    = 3 * time.Second
		missingLine = 30 * time.Second
	)
	switch e {
	case Whole, Unmarked:
		return nextLine
	case Unfinished:
		return missingLine
	default:
		return sameWrite
	}
}

// A stage is how far into a traceback a message has got.
type stage int

const (
	plainLine stage = iota
	errorLine
	pythonFrames
	pythonRaised
	pythonChained
	javaFrames
	goFrames
)

// A step says that a line which matches a pattern takes a message to a stage.
type step struct {
	pattern *regexp.Regexp
	to      stage
}

// steps lists how a message goes on from each stage. Those of errorLine also open one.
var steps = sync.OnceValue(func() map[stage][]step {
	on := func(pattern string, to stage) step { return step{pattern: regexp.MustCompile(pattern), to: to} }
	python := on(`Traceback \(most recent call last\):$`, pythonFrames)
	return map[stage][]step{
		errorLine: {
			python,
			on(`^(Exception in thread "|Caused by: |\s+at \S+ ?\(.*\))`, javaFrames),
			on(`^([a-z]\w*\.)+[A-Z][\w$]*(:|$)`, javaFrames), // the name of a class
			on(`^(panic: |fatal error: |goroutine \d+ .*\]:$)`, goFrames),
		},
		pythonFrames: {on(`^\s`, pythonFrames), on(`^[\pL_][\pL\d_.<>]*(:.*)?$`, pythonRaised)},
		pythonRaised: {
			on(`^\s`, pythonRaised),
			on(`^(During handling of the above exception|The above exception was the direct cause)`, pythonChained),
		},
		pythonChained: {python},
		javaFrames:    {on(`^(\s|Caused by: |Suppressed: )`, javaFrames)},
		goFrames: {
			on(`^(\s|goroutine \d+ .*\]:$|\[signal |created by |runtime stack:|exit status \d+$|\.\.\..* elided)`, goFrames),
			on(`^[^\s(]+(\(\*?\S+\)\.\S+)?\([^()]*\)$`, goFrames), // a call
		},
	}
})

func (s stage) next(text string) (stage, bool) {
	for _, step := range steps()[s] {
		if step.pattern.MatchString(text) {
			return step.to, true
		}
	}
	return s, false
}

// stageOf is that of a message with only this line.
func stageOf(text string) stage {
	if mayOpenTraceback(text) {
		opened, ok := errorLine.next(text)
		if ok {
			return opened
		}
	}
	lower := strings.ToLower(text)
	words := []string{"error", "exception", "fail", "fatal", "critical", "severe", "panic", "warn"}
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) }) {
		return errorLine
	}
	return plainLine
}

// mayOpenTraceback spares the patterns most lines, which start with a time.
func mayOpenTraceback(text string) bool {
	startsWithDigit := lex.IsDigit(text[0])
	return !startsWithDigit || strings.HasSuffix(text, "):")
}

// maxGroup is the most bytes of a traceback that are kept. Go prints every goroutine.
const maxGroup = 1 << 20

// A group is the lines of one message.
type group struct {
	lines     []string
	size      int
	stage     stage
	origin    triage.Origin
	truncated bool
}

func newGroup(first line, origin triage.Origin) group {
	return group{
		lines:     []string{strings.TrimSpace(first.text)},
		size:      len(first.text),
		stage:     stageOf(first.text),
		origin:    origin,
		truncated: first.tooLong,
	}
}

// groupOf takes up a message again, so that more lines can join it.
func groupOf(m *triage.Message) group {
	texts := strings.Split(m.Text, "\n")
	g := newGroup(line{text: texts[0], tooLong: m.Truncated}, m.Origin)
	for _, text := range texts[1:] {
		g.stage, _ = g.stage.next(text) // each has joined it once
		g.lines = append(g.lines, text)
	}
	g.size = len(m.Text)
	return g
}

func (g *group) isEmpty() bool { return len(g.lines) == 0 }

// add reports whether a line belongs to the message.
func (g *group) add(l line) bool {
	next, belongs := g.stage.next(l.text)
	if !belongs {
		return false
	}
	g.stage = next
	g.size += len(l.text)
	if g.size > maxGroup {
		g.truncated = true
		return true
	}
	if l.afterBlank {
		g.lines = append(g.lines, "")
	}
	g.lines = append(g.lines, l.text)
	return true
}

func (g *group) ending() Ending {
	switch g.stage {
	case errorLine:
		return Error
	case pythonRaised:
		return Whole
	case pythonFrames, pythonChained:
		return Unfinished
	case javaFrames, goFrames:
		return Unmarked
	default:
		return Ended
	}
}

func (g *group) message() triage.Message {
	return triage.Message{Text: strings.Join(g.lines, "\n"), Truncated: g.truncated, Origin: g.origin}
}
