package question

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func asking(q string) string { return `{"state":"secret","questions":{"q":` + q + `}}` }

func about(state string) string { return `{"state":` + state + `,"questions":{"q":{"type":"noul"}}}` }

// many returns an object of n members with that value.
func many(n int, value string) string {
	members := make([]string, n)
	for i := range members {
		members[i] = fmt.Sprintf(`"k%d":%s`, i, value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// requests maps each to the start of its "code: error", or to "" if it is good.
var requests = map[string]string{
	"\uFEFF" + about(`""`):    "",
	about(`[]`):               "",
	about(`"\ud83d\ude00"`):   "",
	about(`"\\ud83d \ud7ff"`): "",
	asking(`{"type":"noul","instructions":null,"criteria":{"true":null}}`):          "",
	asking(`{"type":"noul","instructions":{"a":[1]},"criteria":null}`):              "",
	asking(`{"type":"choice","criteria":{"only":null}}`):                            "",
	asking(`{"type":"choice","criteria":` + many(255, "null") + `}`):                "",
	asking(`{"type":"score","criteria":[null,["x"]]}`):                              "",
	`{"state":{},"model":"jev-x","questions":` + many(256, `{"type":"noul"}`) + `}`: "",

	``:                                 "invalid_json: the input is empty",
	`[]`:                               "invalid_json: the input must be a JSON object",
	about(`NaN`):                       "invalid_json: not valid JSON at column",
	about(`""`) + `{}`:                 "invalid_json: not valid JSON",
	about("\"\xff\""):                  "invalid_json: the input is not UTF-8",
	about(`"\uDE00"`):                  "invalid_json: a string holds half",
	about(`[{"secret":1,"secret":2}]`): "invalid_json: state: an object in it has a key twice",
	about(strings.Repeat("[", 200) + strings.Repeat("]", 200)):      "invalid_json: the input is nested",
	asking(`{"type":"choice","criteria":{"a":null,"\u0061":null}}`): "invalid_json: questions.q.criteria.a: the key is there twice",

	about(`null`):                                                    "invalid_request: state:",
	about(`7`):                                                       "invalid_request: state:",
	`{"document":"secret"}`:                                          `invalid_request: document: this key is now called "state"; state:`,
	`{"state":"","questions":[]}`:                                    "invalid_request: questions: must be an object of 1 to 256",
	about(`"","model":null`):                                         "invalid_request: model:",
	about(`"","models":"x"`):                                         `invalid_request: models: unknown key; did you mean "model"?`,
	asking(`"Is it?"`):                                               "invalid_request: questions.q: must be an object",
	asking(`{"type":"box"}`):                                         "invalid_request: questions.q.type:",
	asking(`{"type":"noul","instructions":1}`):                       "invalid_request: questions.q.instructions:",
	asking(`{"type":"noul","criteria":{"yes":"x"}}`):                 "invalid_request: questions.q.criteria.yes: unknown key",
	asking(`{"type":"noul","criteria":["x"]}`):                       "invalid_request: questions.q.criteria:",
	asking(`{"type":"choice","criteria":["a","b"]}`):                 "invalid_request: questions.q.criteria: must be an object",
	asking(`{"type":"choice","criteria":{"a b":true}}`):              `invalid_request: questions.q.criteria."a b":`,
	asking(`{"type":"choice","criteria":` + many(256, "null") + `}`): "invalid_request: questions.q.criteria:",
	asking(`{"type":"score","criteria":["one"]}`):                    "invalid_request: questions.q.criteria: must be an array of 2 to 10",
	asking(`{"type":"score","criteria":["a",2]}`):                    "invalid_request: questions.q.criteria[1]:",
	`{"state":"","questions":` + many(257, `{"type":"noul"}`) + `}`:  "invalid_request: questions:",
}

func outcome(request string) string {
	_, err := ParseRequest([]byte(request))
	if fault, ok := errors.AsType[*Error](err); ok {
		return fmt.Sprintf("%s: %v", fault.Code, fault)
	}
	return ""
}

func TestParseRequest(t *testing.T) {
	for request, want := range requests {
		if got := outcome(request); !strings.HasPrefix(got, want) || want == "" && got != "" || strings.Contains(got, "secret") {
			t.Errorf("%.80s: got %q, want %q", request, got, want)
		}
	}
}

func TestSizeIsMeasuredAsTheBridgeDoes(t *testing.T) {
	room := MaxBytes - len(`{"state": "é", "questions": {"q": {"type": "noul"}}}`)
	sized := func(n int) string { return about(`    "\u00e9` + strings.Repeat(",", n) + `"`) }
	if got := outcome(sized(room)); got != "" {
		t.Errorf("at the limit: %s", got)
	}
	if got := outcome(sized(room + 1)); !strings.HasPrefix(got, "request_too_large") {
		t.Errorf("past the limit: %q", got)
	}
}

func TestPromptShowsEachQuestionOnceAndKeepsTheStateApart(t *testing.T) {
	r, err := ParseRequest([]byte(asking(`{"type":"choice","instructions":"Which fruit?","criteria":{"pear":"Green and soft","other":null}}`)))
	if err != nil {
		t.Fatal(err)
	}
	prompt, _ := r.Questions.Prompt(r.State)
	schema, _ := json.Marshal(prompt.Schema)
	for _, words := range []string{"Which fruit?", "Green and soft"} {
		if strings.Count(prompt.Instructions, words) != 1 || strings.Contains(string(schema), words) {
			t.Errorf("%q must be in the instructions alone:\n%s\n%s", words, prompt.Instructions, schema)
		}
	}
	if strings.Contains(prompt.Instructions, "secret") || prompt.Input != "<document>\n\"secret\"\n</document>" {
		t.Errorf("got %+v", prompt)
	}
}

func FuzzParseRequest(f *testing.F) {
	for request := range requests {
		if len(request) < 200 {
			f.Add([]byte(request))
		}
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		r, err := ParseRequest(raw)
		if err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || len(fault.Faults) == 0 {
				t.Fatalf("%q: %#v", raw, err)
			}
			return
		}
		prompt, err := r.Questions.Prompt(r.State)
		if _, schemaErr := json.Marshal(prompt.Schema); err != nil || schemaErr != nil || strings.Count(prompt.Input, "<") != 2 {
			t.Fatalf("%q: %v, %v, %s", raw, err, schemaErr, prompt.Input)
		}
		// Whatever can be asked can be answered.
		given := map[string]json.RawMessage{}
		for _, q := range r.Questions.questions {
			spread := map[string]float64{}
			for _, c := range q.criteria {
				spread[c.label] = 1 / float64(len(q.criteria))
			}
			if given[q.id], _ = json.Marshal(spread); q.kind == Noul {
				given[q.id] = []byte("0.5")
			}
		}
		reply, _ := json.Marshal(map[string]map[string]json.RawMessage{"answers": given})
		answers, err := r.Questions.Read(reply)
		if _, marshalErr := json.Marshal(answers); err != nil || marshalErr != nil {
			t.Fatalf("%q: %v, %v", raw, err, marshalErr)
		}
	})
}
