package layout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A condition is a Condition that is ready for use.
type condition []test

// A test is one entry of a Condition.
type test struct {
	paths   places
	matches func(string) bool
	isSlow  bool
}

func parseCondition(c Condition) (condition, error) {
	if len(c) == 0 {
		return nil, errors.New(`the condition is empty; write it like {"level": "error|fatal"}, where ".+" is any value`)
	}
	tests, err := parseEach(slices.Sorted(maps.Keys(c)), func(key string) (test, error) {
		t, err := parseTest(key, c[key])
		if err != nil {
			return t, fmt.Errorf("%q: %w", key, err)
		}
		return t, nil
	})
	// Most records fail a condition, and should do so at its cheapest test.
	var quick, slow condition
	for _, t := range tests {
		if t.isSlow {
			slow = append(slow, t)
		} else {
			quick = append(quick, t)
		}
	}
	return append(quick, slow...), err
}

// parseTest spares the two usual kinds of pattern a regular expression.
func parseTest(key, pattern string) (test, error) {
	paths, err := parseEach(strings.Split(key, orElse), parsePath)
	if err != nil {
		return test{}, err
	}
	if pattern == ".+" {
		return test{paths: paths, matches: func(value string) bool { return value != "" }}, nil
	}
	if !strings.ContainsAny(pattern, `\.+*?()[]{}^$`) {
		words := strings.Split(pattern, "|")
		return test{paths: paths, matches: func(value string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, value) })
		}}, nil
	}
	re, err := regexp.Compile("(?is)^(?:" + pattern + ")$")
	if err != nil {
		return test{}, fmt.Errorf("%w; patterns are RE2, where .* is any text", err)
	}
	return test{paths: paths, matches: re.MatchString, isSlow: true}, nil
}

func (c condition) holds(s scope) bool {
	for i := range c {
		if !c[i].passes(s) {
			return false
		}
	}
	return true
}

// passes takes a list if it, or any of its elements, matches.
func (t *test) passes(s scope) bool {
	for i := range t.paths {
		value := t.paths[i].find(s)
		text := value.Str
		if value.Type != gjson.String && value.Type != gjson.Null {
			text = cmp.Or(value.Raw, value.String())
		}
		if text == "" {
			continue
		}
		isMatch := func(element gjson.Result) bool { return t.matches(element.String()) }
		return t.matches(text) || (value.IsArray() && slices.ContainsFunc(value.Array(), isMatch))
	}
	return t.matches("")
}

// neededKeys returns top-level keys without which no record meets the condition.
func (c condition) neededKeys() []string {
	var keys []string
	for _, t := range c {
		key, _, _ := strings.Cut(t.paths[0].steps, ".")
		isPlainKey := len(t.paths) == 1 && !t.paths[0].isOuter && !strings.ContainsAny(key, `*?|@#\()[]{}!`)
		if isPlainKey && !t.matches("") {
			keys = append(keys, key)
		}
	}
	return keys
}
