package grok

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/table"
)

// A view makes the state that a model is sent of each record. It takes them in order.
//
// A mistyped name would send the model too little, or what it must not see. But a
// field may well be optional. So a name is an error only until some record has had it.
type view struct {
	path     string
	excluded []string
	known    map[string]bool // the names that have been found
}

func newView(path string, excluded []string) *view {
	v := &view{path: path, known: map[string]bool{}}
	for _, list := range excluded {
		v.excluded = append(v.excluded, strings.Split(list, ",")...)
	}
	return v
}

func (v *view) of(rec jsonl.Record) (json.RawMessage, error) {
	state := rec.Raw
	if v.path == "" {
		state = withoutAnswers(state)
	}
	var faults []error
	for _, name := range v.excluded {
		var removed gjson.Result
		state, removed = cutField(gjson.ParseBytes(state), name)
		faults = append(faults, v.note("--exclude", name, removed.Exists()))
	}
	if v.path != "" {
		var err error
		state, err = v.pick(state, rec.Row != nil)
		faults = append(faults, err)
	}
	if i := slices.IndexFunc(faults, func(err error) bool { return err != nil }); i >= 0 {
		return nil, fmt.Errorf("%w; the record's keys are: %s", faults[i], strings.Join(jsonl.Keys(rec.Raw), ", "))
	}
	if string(state) == "{}" {
		return nil, errors.New("nothing of the record is left to ask about")
	}
	return state, nil
}

func (v *view) note(flag, name string, found bool) error {
	key := flag + " " + name
	if found {
		v.known[key] = true
	}
	if !v.known[key] {
		return errors.New("nothing at " + key)
	}
	return nil
}

// pick applies the path. In a table's row, a name may be spelt as in the header.
func (v *view) pick(record []byte, isRow bool) (state []byte, err error) {
	finds := func(part string) bool { return gjson.GetBytes(record, "{"+part+"}").Raw != "{}" }
	opening, parts, closing := splitPath(v.path)
	for i, part := range parts {
		if isRow && !finds(part) && finds(table.Key(part)) {
			parts[i] = table.Key(part)
		}
		isOneOfSeveral := opening != ""
		if isOneOfSeveral {
			err = cmp.Or(err, v.note("--state-path", part, finds(parts[i])))
		}
	}
	found := gjson.GetBytes(record, opening+strings.Join(parts, ",")+closing)
	// Where such a path matches nothing, gjson still builds the brackets round it.
	buildsBrackets := strings.ContainsAny(v.path, "{[#")
	if found.Type == gjson.Null || (buildsBrackets && isHollow(found)) {
		return nil, errors.New("nothing at --state-path " + v.path)
	}
	return []byte(found.Raw), err
}

// splitPath returns the parts of a path such as {subject,body}, with the brackets
// round them. Any other path is its own one part.
func splitPath(path string) (opening string, parts []string, closing string) {
	last := len(path) - 1
	if !strings.ContainsAny(path[:1], "{[") {
		return "", []string{path}, ""
	}
	depth := 0
	start := 1
	inQuotes := false
	for i := 0; i <= last; i++ {
		switch c := path[i]; {
		case c == '\\':
			i++
		case c == '"':
			inQuotes = !inQuotes
		case inQuotes:
		case c == '{' || c == '[' || c == '(':
			depth++
		case c == ',' && depth == 1:
			parts = append(parts, strings.TrimSpace(path[start:i]))
			start = i + 1
		case c == '}' || c == ']' || c == ')':
			depth--
			if depth == 0 {
				return path[:1], append(parts, strings.TrimSpace(path[start:i])), path[i:]
			}
		}
	}
	return "", []string{path}, ""
}

// isHollow reports whether a value is nothing but brackets and nulls.
func isHollow(value gjson.Result) bool {
	if value.Type != gjson.JSON {
		return value.Type == gjson.Null
	}
	for _, inner := range value.ForEach {
		if !isHollow(inner) {
			return false
		}
	}
	return true
}

// cutField returns a value without the field at a path of keys, and the field. Keys
// match however they are cased and spaced, and the path goes on in each element of a list.
func cutField(value gjson.Result, path string) (rest []byte, field gjson.Result) {
	if value.IsArray() {
		return cutFromEach(value, strings.TrimPrefix(path, "#."))
	}
	if !value.IsObject() {
		return []byte(value.Raw), field
	}
	first, below, isNested := strings.Cut(path, ".")
	rest = []byte("{")
	for key, member := range value.ForEach {
		if isSameName(key.Str, path) {
			field = member
			continue
		}
		kept := []byte(member.Raw)
		if isNested && isSameName(key.Str, first) {
			var inner gjson.Result
			kept, inner = cutField(member, below)
			if inner.Exists() {
				field = inner
			}
		}
		rest = append(jsonl.AppendKey(rest, key.Str), kept...)
	}
	return append(rest, '}'), field
}

func cutFromEach(list gjson.Result, path string) (rest []byte, field gjson.Result) {
	var elements []string
	for _, element := range list.Array() {
		kept, inner := cutField(element, path)
		elements = append(elements, string(kept))
		if inner.Exists() {
			field = inner
		}
	}
	return []byte("[" + strings.Join(elements, ",") + "]"), field
}

func isSameName(key, name string) bool {
	return key == name || (table.Key(key) != "" && table.Key(key) == table.Key(name))
}
