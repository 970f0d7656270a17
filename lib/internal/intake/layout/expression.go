package layout

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonvalue"
)

// A scope is what paths are looked up in.
type scope struct {
	message string
	// outer is the record that the message is within, or the document that lists it.
	outer string
}

// A path is a gjson path. "^" before it looks in the scope's outer object, and
// " ~ PATTERN" after it takes only the part of the value that matches.
type path struct {
	steps   string
	isOuter bool
	part    *regexp.Regexp
}

func parsePath(text string) (path, error) {
	steps, pattern, hasPattern := strings.Cut(strings.TrimSpace(text), " ~ ")
	var p path
	p.steps, p.isOuter = strings.CutPrefix(steps, "^")
	if p.steps == "" {
		return p, errors.New("a path is empty; name a key, such as labels.severity")
	}
	if !hasPattern {
		return p, nil
	}
	var err error
	p.part, err = regexp.Compile(pattern)
	return p, err
}

func (p *path) find(s scope) gjson.Result {
	if p.isOuter {
		return gjson.Get(s.outer, p.steps)
	}
	return gjson.Get(s.message, p.steps)
}

func (p *path) text(s scope) string {
	text := jsonvalue.Words(p.find(s))
	if p.part != nil {
		return p.part.FindString(text)
	}
	return text
}

// A template is words with paths between them: words[0], paths[0], words[1] and
// so on. A bare path is a template whose words are empty.
type template struct {
	words []string
	paths []path
}

func parseTemplate(text string) (template, error) {
	text = strings.TrimSpace(text)
	rest, isQuoted := strings.CutPrefix(text, "'")
	if !isQuoted {
		p, err := parsePath(text)
		return template{words: []string{"", ""}, paths: []path{p}}, err
	}
	rest, isClosed := strings.CutSuffix(rest, "'")
	if !isClosed {
		return template{}, fmt.Errorf("%s lacks its closing quote", text)
	}
	var t template
	for {
		words, after, hasPath := strings.Cut(rest, "{")
		t.words = append(t.words, words)
		if !hasPath {
			return t, nil
		}
		inner, after, isClosed := strings.Cut(after, "}")
		if !isClosed {
			return t, fmt.Errorf("%s lacks a closing brace", text)
		}
		p, err := parsePath(inner)
		if err != nil {
			return t, err
		}
		t.paths = append(t.paths, p)
		rest = after
	}
}

// text is empty if any of the paths has no value.
func (t *template) text(s scope) string {
	text := t.words[0]
	for i := range t.paths {
		value := t.paths[i].text(s)
		if value == "" {
			return ""
		}
		text += value + t.words[i+1]
	}
	return text
}

// An expression is alternatives, of which the first with a value holds.
type expression []template

const orElse = "||"

func parseExpression(text string) (expression, error) {
	return parseEach(strings.Split(text, orElse), parseTemplate)
}

func (e expression) text(s scope) string {
	for i := range e {
		if text := e[i].text(s); text != "" {
			return text
		}
	}
	return ""
}

// places are alternative paths to an object or a list.
type places []path

func parsePlaces(text string) (places, error) {
	if text == "" {
		return nil, nil
	}
	return parseEach(strings.Split(text, orElse), parsePath)
}

// find returns the first value that is an object or a list.
func (p places) find(s scope) gjson.Result {
	for i := range p {
		if value := p[i].find(s); value.Type == gjson.JSON {
			return value
		}
	}
	return gjson.Result{}
}

func parseEach[From, To any](all []From, parse func(From) (To, error)) ([]To, error) {
	var parsed []To
	for _, one := range all {
		next, err := parse(one)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, next)
	}
	return parsed, nil
}
