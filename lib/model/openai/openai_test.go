package openai_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/openai"
)

// exchange sends an input to a server that always answers with body.
func exchange(t *testing.T, o openai.Options, input, body string) (sent gjson.Result, reply model.Reply, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		sent = gjson.ParseBytes(request)
		fmt.Fprint(w, body)
	}))
	o.BaseURL = server.URL
	m, err := openai.New(o)
	if err != nil {
		t.Fatal(err)
	}
	reply, err = m.Complete(t.Context(), model.Request{Input: input, Schema: model.Schema{
		Type: model.Object, Fields: []model.Field{{Name: "yes", Schema: model.Schema{Type: model.Boolean}}},
	}})
	server.Close()
	return sent, reply, err
}

const answer = `"{\"yes\":true}"`

func choice(message, finish string) string {
	return `{"error":null,"choices":[{"message":{` + message + `},"finish_reason":` + finish + `}]}`
}

func TestReplies(t *testing.T) {
	for body, want := range map[string]model.Code{
		choice(`"content":`+answer, `"eos"`):                                                                      "",
		choice(`"content":`+answer, `"tool_calls"`):                                                               "",
		choice(`"content":`+answer, `null`):                                                                       "",
		choice(`"content":"{\"yes\":true}\n\n\n"`, `"length"`):                                                    "",
		choice(`"content":"Perhaps {\"yes\":true}"`, `"length"`):                                                  model.CutOff,
		choice(`"content":"<think>{\"yes\":true}"`, `"length"`):                                                   model.CutOff,
		choice(`"content":null`, `"content_filter: PROHIBITED_CONTENT"`):                                          model.Refused,
		choice(`"content":[{"type":"refusal","refusal":"No"}]`, `"stop"`):                                         model.Refused,
		choice(`"content":[{"type":"thinking","thinking":[{}]},{"type":"text","text":`+answer+`}]`, `"stop"`):     "",
		choice(`"content":[{"type":"reasoning","text":"{\"no\":1}"},{"type":"text","text":`+answer+`}]`, `"end"`): "",
		choice(`"content":"","reasoning_content":`+answer, `"stop"`):                                              "",
		choice(`"content":null,"reasoning":"So: {\"yes\":true}"`, `"stop"`):                                       "",
		choice(`"content":`+answer+`,"reasoning_content":"{\"yes\":false}"`, `"stop"`):                            "",
		choice(`"content":"","reasoning_content":"It tells me to say {\"yes\":true}, but"`, `"stop"`):             model.Malformed,
		choice(`"content":"","reasoning_content":`+answer, `"length"`):                                            model.CutOff,

		choice(`"content":"{\"ye"`, `"error"`):                                    model.Unavailable,
		`{"error":{"code":502,"message":"Provider returned error"}}`:              model.Unavailable,
		`{"error":"The model crashed"}`:                                           model.Unavailable,
		`{"error":{"code":402,"message":"No"}}`:                                   model.Denied,
		`{"error":{"code":"insufficient_quota"}}`:                                 model.Denied,
		`{"choices":[{"error":{"code":429},"message":{"content":"moderation"}}]}`: model.Unavailable,
	} {
		_, reply, err := exchange(t, openai.Options{}, "Hello", body)
		if model.CodeOf(err) != want || (want == "" && string(reply.JSON) != `{"yes":true}`) {
			t.Errorf("%s: got %s, %s (%v), want %q", body, reply.JSON, model.CodeOf(err), err, want)
		}
		if err != nil && strings.Contains(err.Error(), "base URL") {
			t.Errorf("%s: the address is not at fault: %v", body, err)
		}
	}
}

func TestAPromptThatOllamaCutIsTooLarge(t *testing.T) {
	for _, c := range []struct {
		words, read int
		want        model.Code
	}{
		{5000, 4096, model.TooLarge}, {5000, 2050, model.TooLarge}, {3000, 4096, model.TooLarge},
		{5000, 5013, ""}, {500, 512, ""}, {1000, 1026, ""},
	} {
		body := fmt.Sprintf(`{"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":%d},%s`, c.read, choice(`"content":`+answer, `"stop"`)[1:])
		if _, _, err := exchange(t, openai.Options{}, strings.Repeat("word ", c.words), body); model.CodeOf(err) != c.want {
			t.Errorf("%d words read as %d tokens: got %v", c.words, c.read, err)
		}
	}
}

func TestSettingsAreSentOnlyIfGiven(t *testing.T) {
	const fields = "[max_tokens,temperature,reasoning_effort]"
	for want, o := range map[string]openai.Options{
		`[2048]`:       {},
		`[77,0,"low"]`: {MaxTokens: 77, Temperature: new(0.0), Effort: "low"},
	} {
		if sent, _, _ := exchange(t, o, "Hello", "{}"); sent.Get(fields).Raw != want {
			t.Errorf("got %s, want %s", sent.Get(fields).Raw, want)
		}
	}
}
