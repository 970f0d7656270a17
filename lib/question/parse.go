package question

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tidwall/gjson"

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
	state, name := doc.Get("state"), doc.Get("model")
	if !isContent(state) {
		p.fault("state", "give the text, object or array that the questions are about")
	}
	if n := utf8.RuneCountInString(name.Str); name.Exists() && (n == 0 || n > maxModelName) {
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
		p.fault("questions", `must be an object of 1 to %d questions, like {"urgent":{"type":"noul","instructions":"Is it urgent?"}}`, maxQuestions)
	}
	if len(p.faults) > 0 {
		return nil, &Error{InvalidRequest, p.faults}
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
	switch criteria, at := v.Get("criteria"), path+".criteria"; q.kind {
	case Choice:
		if q.criteria = p.labels(criteria, at); len(q.criteria) == 0 || len(q.criteria) > maxLabels {
			p.fault(at, `must be an object of 1 to %d labels, like {"bug":"Something is broken","other":null}`, maxLabels)
		}
	case Score:
		if q.criteria = p.levels(criteria, at); len(q.criteria) < minLevels || len(q.criteria) > maxLevels {
			p.fault(at, "must be an array of %d to %d levels, lowest first", minLevels, maxLevels)
		}
	case Noul:
		if q.criteria = p.labels(criteria, at); criteria.IsObject() {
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
			criteria = append(criteria, criterion{label.Str, p.content(meaning, path+"."+pathName(label.Str))})
		}
	}
	return criteria
}

func (p *parser) levels(v gjson.Result, path string) (criteria []criterion) {
	if v.IsArray() {
		for i, meaning := range v.Array() {
			criteria = append(criteria, criterion{strconv.Itoa(i), p.content(meaning, fmt.Sprintf("%s[%d]", path, i))})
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
		switch {
		case slices.Contains(known, key.Str):
		case prefix == "" && key.Str == "document":
			p.fault("document", `this key is now called "state"`)
		default:
			p.fault(prefix+pathName(key.Str), "unknown key; %s", suggest.Hint(key.Str, known))
		}
	}
}

func isContent(v gjson.Result) bool { return v.Type == gjson.String || v.Type == gjson.JSON }
