package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// ReadJSON returns a hand-written JSON file as compact, standard JSON. It takes
// any encoding that jsonl does, comments and trailing commas. An empty file is
// an empty object.
func ReadJSON(path string) ([]byte, error) {
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	doc, err := standardize(jsonl.Unfence(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return doc, nil
}

func standardize(text []byte) ([]byte, error) {
	if text = bytes.TrimRight(text, " \t\r\n\x1a"); len(text) == 0 {
		return []byte("{}"), nil
	}
	if depth(text) > jsonl.MaxDepth {
		return nil, fmt.Errorf("nested over the limit of %d levels; flatten it", jsonl.MaxDepth)
	}
	doc, err := hujson.Standardize(append(bytes.Clone(text), '\n'))
	if err == nil {
		return jsonl.Compact(doc), nil
	}
	// The parser's own words may quote a secret, so only its position is used.
	var line, column int
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column); scanErr != nil {
		return nil, errors.New("not valid JSON")
	}
	return nil, fmt.Errorf(`not valid JSON at line %d, column %d; look for a missing comma or brace, quotes other than ", or a \ that is not doubled`, line, column)
}

// depth bounds the nesting of text from above.
func depth(text []byte) (deepest int) {
	open, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"' || c == '\n':
			inString = c == '"' && !inString
		case !inString && (c == '{' || c == '['):
			open++
			deepest = max(deepest, open)
		case !inString && (c == '}' || c == ']'):
			open = max(open-1, 0)
		}
	}
	return deepest
}

// ReadFile reads a hand-written JSON file into a struct; see Decode.
func ReadFile[T any](path string, into *T) error {
	doc, err := ReadJSON(path)
	if err != nil {
		return err
	}
	return Decode(doc, path, into)
}

// Decode fills a struct from the valid JSON of file. It reports every fault by
// its path, and suggests the nearest key for an unknown one.
func Decode[T any](doc []byte, file string, into *T) error {
	d := decoder{file: file}
	d.value(gjson.ParseBytes(doc), reflect.ValueOf(into).Elem(), "")
	if len(d.faults) > 0 {
		return fmt.Errorf("%s: %s", file, strings.Join(d.faults, "\n  "))
	}
	return nil
}
