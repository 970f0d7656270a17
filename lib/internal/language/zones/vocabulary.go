package zones

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/language/lex"
)

//go:embed words/*.txt
var wordFiles embed.FS

// A vocabulary is the words of all the languages. words/README.md has the format.
type vocabulary struct {
	whole  map[string]cues
	months map[string]time.Month
	// starts has each choice for the first part of each pattern, by its first bytes.
	starts *lex.Table[[]start]
}

// A pattern is a row of parts, each of which has some choices.
type pattern struct {
	cue   cues
	later [][]choice // the parts after the first
}

type start struct {
	choice
	pattern *pattern
}

type choice struct {
	text                 string
	stem, atStart, atEnd bool
}

// words is built at first use, which a run over short messages never makes.
var words = sync.OnceValue(func() *vocabulary {
	const roughCount = 1500 // of whole phrases, and of first bytes
	v := &vocabulary{
		whole:  make(map[string]cues, roughCount),
		months: map[string]time.Month{},
		starts: lex.NewTable[[]start](roughCount),
	}
	names, _ := fs.Glob(wordFiles, "words/*.txt") // the pattern is valid
	for _, name := range names {
		file, _ := wordFiles.ReadFile(name) // it was just listed
		if err := v.read(string(file)); err != nil {
			panic(fmt.Sprintf("%s: %v", name, err))
		}
	}
	return v
})

func (v *vocabulary) read(file string) error {
	named := map[string]string{}
	for line := range strings.SplitSeq(file, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if line[0] == '$' {
			name, choices, _ := strings.Cut(line, " = ")
			named[name] = choices
			continue
		}
		kind, list, _ := strings.Cut(line, ": ")
		if kind == "months" {
			v.addMonths(list)
			continue
		}
		cue, known := cueNames[kind]
		if !known {
			return fmt.Errorf("no kind of line is called %q", kind)
		}
		for entry := range strings.SplitSeq(list, " | ") {
			if cue.has(wholePhrase) {
				v.whole[withoutHyphens(entry)] |= cue
			} else {
				v.addPattern(cue, entry, named)
			}
		}
	}
	return nil
}

func (v *vocabulary) addMonths(list string) {
	for i, names := range strings.Split(list, " | ") {
		for name := range strings.SplitSeq(names, "/") {
			v.months[name] = time.Month(i + 1)
		}
	}
}

func (v *vocabulary) addPattern(cue cues, entry string, named map[string]string) {
	p := &pattern{cue: cue}
	first, later, _ := strings.Cut(entry, " … ")
	if later != "" {
		for part := range strings.SplitSeq(later, " … ") {
			p.later = append(p.later, appendChoices(nil, part, named))
		}
	}
	var few [16]choice
	for _, c := range appendChoices(few[:0], first, named) {
		key := firstBytes(c.text)
		v.starts.Put(key, append(v.starts.Get(key), start{choice: c, pattern: p}))
	}
}

func appendChoices(all []choice, part string, named map[string]string) []choice {
	for text := range strings.SplitSeq(part, "/") {
		if text[0] == '$' {
			all = appendChoices(all, named[text], named)
			continue
		}
		var c choice
		text, c.atStart = strings.CutPrefix(text, "^")
		text, c.atEnd = strings.CutSuffix(text, "$")
		text, c.stem = strings.CutSuffix(text, "*")
		c.text = withoutHyphens(text)
		all = append(all, c)
	}
	return all
}

func withoutHyphens(phrase string) string {
	if !strings.Contains(phrase, "-") {
		return phrase
	}
	return string(fold(nil, phrase))
}
