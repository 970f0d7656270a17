package question

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// MaxBytes is the limit on a request, as measured with one space after each
// comma and colon and with no needless escapes.
const MaxBytes = 1_000_000

// strict reads a document that every JSON parser would read in the same way,
// and returns it compact.
func strict(raw []byte) (gjson.Result, error) {
	fail := func(code Code, format string, args ...any) (gjson.Result, error) {
		return gjson.Result{}, &Error{code, []string{fmt.Sprintf(format, args...)}}
	}
	raw = bytes.TrimPrefix(raw, []byte("\uFEFF"))
	switch {
	case len(bytes.TrimSpace(raw)) == 0:
		return fail(InvalidJSON, "the input is empty")
	case !utf8.Valid(raw):
		return fail(InvalidJSON, "the input is not UTF-8; save it as that")
	case !json.Valid(raw):
		return fail(InvalidJSON, "%v", jsonl.SyntaxError(raw, 1))
	}
	compact := jsonl.Compact(raw)
	m := measure(compact)
	switch {
	case m.size > MaxBytes:
		return fail(TooLarge, "the request is %d bytes and the limit is %d; shorten the state", m.size, MaxBytes)
	case m.depth > jsonl.MaxDepth:
		return fail(InvalidJSON, "the input is nested over %d levels deep", jsonl.MaxDepth)
	case m.loneSurrogate:
		return fail(InvalidJSON, "a string holds half of a surrogate pair; it was probably cut inside an emoji")
	}
	doc := gjson.ParseBytes(compact)
	if !doc.IsObject() {
		return fail(InvalidJSON, "the input must be a JSON object")
	}
	if path, found := repeatedKey(doc); found {
		if strings.HasPrefix(path, "state.") { // deeper names are the user's data
			return fail(InvalidJSON, "state: an object in it has a key twice; keep one")
		}
		return fail(InvalidJSON, "%s: the key is there twice; keep one", path)
	}
	return doc, nil
}

type measures struct {
	size, depth   int
	loneSurrogate bool
}

// measure reads the output of jsonl.Compact, in which whole surrogate pairs
// have become characters.
func measure(compact []byte) measures {
	m := measures{size: len(compact)}
	depth, inString := 0, false
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; {
		case c == '\\':
			i++
			if compact[i] == 'u' && compact[i+1]|0x20 == 'd' && compact[i+2] >= '8' {
				m.loneSurrogate = true
			}
		case c == '"':
			inString = !inString
		case inString:
		case c == ',' || c == ':':
			m.size++
		case c == '{' || c == '[':
			depth++
			m.depth = max(m.depth, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return m
}

// repeatedKey returns the path of the first key that its object has twice.
func repeatedKey(v gjson.Result) (path string, found bool) {
	if v.Type != gjson.JSON {
		return "", false
	}
	seen := map[string]bool{}
	for key, value := range v.ForEach {
		if v.IsObject() && seen[key.Str] {
			return pathName(key.Str), true
		}
		seen[key.Str] = true
		if below, found := repeatedKey(value); found {
			return pathName(key.String()) + "." + below, true
		}
	}
	return "", false
}

// pathName makes a key fit for one line of an error.
func pathName(key string) string {
	const longest = 60
	quoted := fmt.Sprintf("%.*q", longest, key)
	if quoted[1:len(quoted)-1] != key || strings.ContainsAny(key, ". ") {
		return quoted
	}
	return cmp.Or(key, quoted)
}
