package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tidwall/pretty"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// ErrEmpty is wrapped by the error for a file with nothing in it.
var ErrEmpty = errors.New("is empty")

// ReadJSON returns a hand-written JSON file as compact, standard JSON. It takes
// UTF-8, UTF-16 with a byte-order mark, comments and trailing commas. An empty
// file is refused: it is more likely a failed copy than a wish for every default.
func ReadJSON(path string) ([]byte, error) {
	text, err := ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 && path != os.DevNull {
		return nil, fmt.Errorf("%s %w; restore it, or write {} for the defaults", path, ErrEmpty)
	}
	doc, err := standardize(jsonl.Unfence(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return doc, nil
}

func standardize(text []byte) ([]byte, error) {
	text = bytes.TrimRight(text, " \t\r\n\x1a")
	if len(text) == 0 {
		return []byte("{}"), nil
	}
	doc := pretty.Spec(text) // comments and trailing commas become spaces, so positions stay
	if depth(doc) > jsonl.MaxDepth {
		return nil, fmt.Errorf("nested over the limit of %d levels; flatten it", jsonl.MaxDepth)
	}
	syntax, invalid := errors.AsType[*json.SyntaxError](json.Unmarshal(doc, new(json.RawMessage)))
	if !invalid {
		return jsonl.Compact(doc), nil
	}
	// The parser's own words may quote a secret, so only its position is used.
	before := doc[:max(syntax.Offset-1, 0)]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := len(before) - bytes.LastIndexByte(before, '\n')
	return nil, fmt.Errorf(
		`not valid JSON at line %d, column %d; look for a missing comma or brace, quotes other than ", or a \ `+
			`that is not doubled`,
		line, column)
}

// depth returns how deeply text nests, whether or not it is valid.
func depth(text []byte) (deepest int) {
	open := 0
	for len(text) > 0 {
		switch text[0] {
		case '"':
			text = afterString(text)
		case '{', '[':
			open++
			deepest = max(deepest, open)
			text = text[1:]
		case '}', ']':
			open = max(open-1, 0)
			text = text[1:]
		default:
			text = text[1:]
		}
	}
	return deepest
}

// afterString returns what follows the string that text starts with.
func afterString(text []byte) []byte {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[i+1:]
		}
	}
	return nil
}

// ReadFile reads a hand-written JSON file into a struct; see Decode.
func ReadFile[T any](path string, into *T) error {
	doc, err := ReadJSON(path)
	if err != nil {
		return err
	}
	return Decode(doc, path, into)
}
