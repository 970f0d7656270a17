package question

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

const (
	maxQuestions = 256
	maxLabels    = 255
	minLevels    = 2
	maxLevels    = 10
	maxModelName = 128
	maxFaults    = 20
)

// ParseRequest reads {"state":…, "questions":{…}, "model":…}. Its error is an
// *Error.
func ParseRequest(raw []byte) (Request, error) {
	doc, err := strict(raw)
	if err != nil {
		return Request{}, err
	}
	var p parser
	p.onlyKeys(doc, "", "state", "questions", "model")
	state := doc.Get("state")
	name := doc.Get("model")
	if !isContent(state) {
		p.fault("state", "give the text, object or array that the questions are about")
	}
	length := utf8.RuneCountInString(name.Str)
	if name.Exists() && (length == 0 || length > maxModelName) {
		p.fault("model", "must be a string of 1 to %d characters; or leave it out", maxModelName)
	}
	set, err := p.set(doc.Get("questions"))
	if err != nil {
		return Request{}, err
	}
	return Request{State: json.RawMessage(state.Raw), Questions: set, Model: name.Str}, nil
}

// ParseSet reads the object that a request has under "questions". Its error is
// an *Error.
func ParseSet(raw []byte) (*Set, error) {
	doc, err := strict(raw)
	if err != nil {
		return nil, err
	}
	return new(parser).set(doc)
}

// A parser goes on after a fault, so that one run shows them all.
type parser struct{ faults []string }

func (p *parser) fault(path, format string, args ...any) {
	if len(p.faults) < maxFaults {
		p.faults = append(p.faults, path+": "+fmt.Sprintf(format, args...))
	}
}

func (p *parser) set(v gjson.Result) (*Set, error) {
	var questions []question
	if v.IsObject() {
		for id, q := range v.ForEach {
			questions = append(questions, p.question(id.Str, q))
		}
	}
	if len(questions) == 0 || len(questions) > maxQuestions {
		p.fault("questions",
			`must be an object of 1 to %d questions, like {"urgent":{"type":"noul","instructions":"Is it urgent?"}}`,
			maxQuestions)
	}
	if len(p.faults) > 0 {
		return nil, &Error{Code: InvalidRequest, Faults: p.faults}
	}
	return &Set{questions: questions, instructions: instructionsFor(questions), schema: schemaFor(questions)}, nil
}

func (p *parser) question(id string, v gjson.Result) question {
	path := "questions." + pathName(id)
	if !v.IsObject() {
		p.fault(path, `must be an object with "type" and "instructions"`)
		return question{}
	}
	p.onlyKeys(v, path+".", "type", "instructions", "criteria")
	q := question{id: id, kind: Type(v.Get("type").Str)}
	if text := v.Get("instructions"); text.Type != gjson.Null {
		q.instructions = p.content(text, path+".instructions")
	}
	criteria := v.Get("criteria")
	at := path + ".criteria"
	switch q.kind {
	case Choice:
		q.criteria = p.labels(criteria, at)
		if len(q.criteria) == 0 || len(q.criteria) > maxLabels {
			p.fault(at,
				`must be an object of 1 to %d labels, like {"bug":"Something is broken","other":null}`, maxLabels)
		}
	case Score:
		q.criteria = p.levels(criteria, at)
		if len(q.criteria) < minLevels || len(q.criteria) > maxLevels {
			p.fault(at, "must be an array of %d to %d levels, lowest first", minLevels, maxLevels)
		}
	case Noul:
		q.criteria = p.labels(criteria, at)
		if criteria.IsObject() {
			p.onlyKeys(criteria, at+".", "true", "false")
		} else if criteria.Type != gjson.Null {
			p.fault(at, `must be an object with "true", "false" or both; or leave it out`)
		}
	default:
		p.fault(path+".type", `must be "choice" (a label), "score" (a level) or "noul" (yes or no)`)
	}
	return q
}

func (p *parser) labels(v gjson.Result, path string) (criteria []criterion) {
	if v.IsObject() {
		for label, meaning := range v.ForEach {
			criteria = append(criteria, criterion{
				label:   label.Str,
				meaning: p.content(meaning, path+"."+pathName(label.Str)),
			})
		}
	}
	return criteria
}

func (p *parser) levels(v gjson.Result, path string) (criteria []criterion) {
	if v.IsArray() {
		for i, meaning := range v.Array() {
			at := fmt.Sprintf("%s[%d]", path, i)
			criteria = append(criteria, criterion{label: strconv.Itoa(i), meaning: p.content(meaning, at)})
		}
	}
	return criteria
}

func (p *parser) content(v gjson.Result, path string) json.RawMessage {
	if !isContent(v) && v.Type != gjson.Null {
		p.fault(path, "must be a string, object, array or null")
	}
	return json.RawMessage(v.Raw)
}

func (p *parser) onlyKeys(object gjson.Result, prefix string, known ...string) {
	for key := range object.ForEach {
		if slices.Contains(known, key.Str) {
			continue
		}
		if prefix == "" && key.Str == "document" {
			p.fault("document", `this key is now called "state"`)
		} else {
			p.fault(prefix+pathName(key.Str), "unknown key; %s", suggest.Hint(key.Str, known))
		}
	}
}

func isContent(v gjson.Result) bool { return v.Type == gjson.String || v.Type == gjson.JSON }

// MaxBytes is the limit on a request, as measured with one space after each
// comma and colon and with no needless escapes.
const MaxBytes = 1_000_000

// strict reads a document that every JSON parser would read in the same way,
// and returns it compact.
func strict(raw []byte) (gjson.Result, error) {
	fail := func(code Code, format string, args ...any) (gjson.Result, error) {
		return gjson.Result{}, errorf(code, format, args...)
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
	if fault := ambiguity(raw); fault != "" {
		return fail(InvalidJSON, "%s", fault)
	}
	spaced, err := jsontext.AppendFormat(nil, raw, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	if err != nil {
		return fail(InvalidJSON, "not valid JSON")
	}
	if len(spaced) > MaxBytes {
		return fail(TooLarge, "the request is %d bytes and the limit is %d; shorten the state", len(spaced), MaxBytes)
	}
	doc := gjson.ParseBytes(jsonl.Compact(raw))
	if !doc.IsObject() {
		return fail(InvalidJSON, "the input must be a JSON object")
	}
	return doc, nil
}

// ambiguity returns the first thing in valid JSON and UTF-8 that parsers may
// disagree on, or "". The decoder's own errors are not shown, as they quote the input.
func ambiguity(raw []byte) string {
	decoder := jsontext.NewDecoder(bytes.NewReader(raw))
	for decoder.StackDepth() <= jsonl.MaxDepth {
		_, err := decoder.ReadToken()
		if err == nil {
			continue
		}
		if errors.Is(err, io.EOF) {
			return ""
		}
		syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
		if ok && errors.Is(err, jsontext.ErrDuplicateName) {
			return repeatedKey(syntax.JSONPointer)
		}
		// Besides repeated keys, this is all that jsontext refuses and json.Valid allows.
		return "a string holds half of a surrogate pair; it was probably cut inside an emoji"
	}
	return fmt.Sprintf("the input is nested over %d levels deep", jsonl.MaxDepth)
}

func repeatedKey(at jsontext.Pointer) string {
	var names []string
	for key := range at.Tokens() {
		names = append(names, pathName(key))
	}
	path := strings.Join(names, ".")
	if strings.HasPrefix(path, "state.") { // deeper names are the user's data
		return "state: an object in it has a key twice; keep one"
	}
	return path + ": the key is there twice; keep one"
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
