package llmclassifier

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/triage"
)

// An objection is what a vendor answers in place of a verdict. The zero value is none.
type objection struct {
	status int
	body   string
}

// A vendor is the fake model behind a front that may object to a request.
type vendor struct {
	t                 *testing.T
	settings          config.Backend
	state             *store.Store
	calls, objections atomic.Int64
}

func newVendor(t *testing.T, object func(request gjson.Result) objection) *vendor {
	api := modeltest.API{Dir: t.TempDir()}
	v := &vendor{t: t, state: store.New(filepath.Join(api.Dir, "judge.db"))}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		v.calls.Add(1)
		o := object(gjson.ParseBytes(body))
		if o.status == 0 {
			r.Body = io.NopCloser(bytes.NewReader(body))
			api.ServeHTTP(w, r)
			return
		}
		v.objections.Add(1)
		w.WriteHeader(o.status)
		fmt.Fprint(w, o.body)
	}))
	t.Cleanup(server.Close)
	v.settings = config.Backend{Name: modelclient.OpenAI, BaseURL: server.URL, APIKey: config.Secret{Literal: modeltest.Key}}
	return v
}

// run is the classifier of one run of a process.
func (v *vendor) run() *Classifier {
	client, err := modelclient.Open(modelclient.Options{Backend: v.settings, Store: v.state})
	if err != nil {
		v.t.Fatal(err)
	}
	return New(client, v.state, triage.ScheduleEN(), nil, time.UTC)
}

func saying(text string) triage.Message {
	m := triage.Message{Source: "mail", Text: text}
	m.Identify()
	return m
}

func said(status int, message string) objection {
	return objection{status, fmt.Sprintf(`{"error":{"message":%q}}`, message)}
}

func replied(content string) objection {
	return objection{http.StatusOK, fmt.Sprintf(`{"choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, content)}
}

// objections are failures of every kind. Whatever they say, each may be about one message
// or about all of them.
var objections = map[string]objection{
	"OpenRouter's moderation": said(403, `This model requires moderation. Your input was flagged for "violence"`),
	"xAI's moderation":        {403, `{"code":"The caller does not have permission","error":"Content violates usage guidelines."}`},
	"a firewall's page":       {403, `<html>Sorry, you have been blocked</html>`},
	"Anthropic's spend limit": said(400, "You have reached your specified workspace API usage limits."),
	"Gemini's bad key":        {400, `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`},
	"a bad key":               said(401, "Unauthorized"),
	"no credit":               said(402, "Payment required"),
	"a content filter":        {400, `{"error":{"code":"content_filter"}}`},
	"too long":                said(413, "Too large"),
	"unknown words":           said(400, "Die Anfrage wurde abgelehnt"),
	"an unknown status":       said(451, "请求被拒绝"),
	"an error inside a 200":   {200, `{"error":{"code":403,"message":"No"}}`},
	"no JSON":                 replied("The upstream is unwell."),
	"an empty reply":          replied(""),
}

func TestOneMessageHaltsNoRunAndGetsThreeTries(t *testing.T) {
	t.Parallel()
	for name, o := range objections {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVendor(t, func(r gjson.Result) objection {
				if strings.Contains(r.Raw, "poison") {
					return o
				}
				return objection{}
			})
			bad := saying("poison")
			// The last of a quota may do for a short message and not for a long one.
			isQuota := name == "no credit" || name == "Anthropic's spend limit"
			for run := range 3 {
				c := v.run()
				if c.GaveUp(&bad) {
					t.Fatalf("gave up after %d tries", run)
				}
				_, err := c.Classify(t.Context(), bad)
				if (model.CauseOf(err) == model.ThisMessage) == isQuota || strings.Contains(err.Error(), "the key") {
					t.Errorf("run %d: put down to the %s: %v", run, model.CauseOf(err), err)
				}
				if _, err := c.Classify(t.Context(), saying(fmt.Sprint("message ", run))); err != nil {
					t.Errorf("run %d: the next message failed: %v", run, err)
				}
			}
			if gaveUp := v.run().GaveUp(&bad); gaveUp == isQuota {
				t.Errorf("after three runs, gave up: %v", gaveUp)
			}
		})
	}
}

func TestAnOutageUsesUpNoTriesAndStopsTheCalls(t *testing.T) {
	t.Parallel()
	for name, o := range objections {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVendor(t, func(gjson.Result) objection { return o })
			first := saying("message 0")
			for run := range 4 {
				v.calls.Store(0)
				c := v.run()
				for i := range 20 {
					_, err := c.Classify(t.Context(), saying(fmt.Sprint("message ", i)))
					if cause := model.CauseOf(err); cause == "" || cause == model.ThisMessage {
						t.Fatalf("put down to %q: %v", cause, err)
					}
				}
				most := int64(4)
				if strings.Contains(o.body, "choices") { // three messages and their trials, each with a repair
					most = 12
				}
				if v.calls.Load() > most || c.GaveUp(&first) {
					t.Fatalf("run %d: %d calls; gave up: %v", run, v.calls.Load(), c.GaveUp(&first))
				}
			}
		})
	}
}

func TestAnOutageNamesItsRemedy(t *testing.T) {
	t.Parallel()
	for o, want := range map[objection]string{
		objections["Anthropic's spend limit"]: "quota: the quota is spent; add credit",
		objections["Gemini's bad key"]:        "key: the key is wrong",
		objections["a content filter"]:        "server: content filter refuses this input, and a harmless request fares the same",
		objections["unknown words"]:           "server: the account or the server; --model-log FILE",
		objections["no JSON"]:                 "server: no JSON object, even after a repair was tried; use a stronger --model",
		objections["too long"]:                "server: give the model more context",
		said(400, "Missing header X-Team"):    "server: add it with --header",
		said(400, "temperature is fixed"):     "server: leave out --temperature",
	} {
		_, err := newVendor(t, func(gjson.Result) objection { return o }).run().Classify(t.Context(), saying("Hello"))
		cause, words, _ := strings.Cut(want, ": ")
		if string(model.CauseOf(err)) != cause || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "schema") {
			t.Errorf("%s: got %s: %v, want %s", o.body, model.CauseOf(err), err, want)
		}
	}
}

func TestAnOutageThatEndsBeforeTheTrialCostsNothing(t *testing.T) {
	t.Parallel()
	var wasDown atomic.Bool
	v := newVendor(t, func(gjson.Result) objection {
		if !wasDown.Swap(true) {
			return objections["no credit"]
		}
		return objection{}
	})
	if _, err := v.run().Classify(t.Context(), saying("Hello")); err != nil {
		t.Error(err)
	}
}

// classifyAll judges n messages at once, and fails the test if the model fails on any.
func (v *vendor) classifyAll(c *Classifier, n int, text string) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			if _, err := c.Classify(v.t.Context(), saying(fmt.Sprint(i, text))); err != nil {
				v.t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestAServerWithoutJSONSchemaIsLearntOnce(t *testing.T) {
	t.Parallel()
	for _, backend := range []string{modelclient.OpenAI, modelclient.Anthropic} {
		for _, o := range []objection{
			said(400, "This response_format type is unavailable now"),
			said(500, "Input should be 'text' or 'json_object', not 'json_schema'"),
			said(422, "Champ inconnu"),
		} {
			v := newVendor(t, func(r gjson.Result) objection {
				if r.Get("response_format").Exists() || r.Get("output_config").Exists() {
					return o
				}
				return objection{}
			})
			v.settings.Name = backend
			c := v.run()
			v.classifyAll(c, 10, " first")
			v.objections.Store(0)
			v.calls.Store(0)
			v.classifyAll(c, 10, " later")
			if v.objections.Load() != 0 || v.calls.Load() != 10 {
				t.Errorf("%s, %s: 10 later messages took %d calls", backend, o.body, v.calls.Load())
			}
		}
	}
}

// within objects when the prompt and the cap on the reply are together over a context.
func within(context int, o objection) func(gjson.Result) objection {
	return func(r gjson.Result) objection {
		prompt := r.Get("messages.0.content").Str + r.Get("messages.1.content").Str
		wide := (len(prompt) - utf8.RuneCountInString(prompt)) / 2
		if wide+(utf8.RuneCountInString(prompt)-wide)*2/7+int(r.Get("max_tokens").Int()) > context {
			return o
		}
		return objection{}
	}
}

func TestTheDefaultsFitASmallContext(t *testing.T) {
	t.Parallel()
	var english, korean strings.Builder
	for i := range 700 {
		fmt.Fprintf(&english, "The figures for shop %d are in. ", i)
		fmt.Fprintf(&korean, "%d번 매장의 실적이 나왔습니다. ", i)
	}
	for _, o := range []objection{
		said(400, "'max_tokens' or 'max_completion_tokens' is too large. This model's maximum context length is 4096 tokens"),
		said(422, "Zu viele Zeichen"),
	} {
		v := newVendor(t, within(4096, o))
		c := v.run()
		v.classifyAll(c, 3, " is a short message")
		v.classifyAll(c, 3, english.String()[:6000])
		if v.objections.Load() != 0 {
			t.Errorf("%d ordinary messages were refused first", v.objections.Load())
		}
		for _, text := range []string{english.String(), korean.String()[:20_000], strings.Repeat("가", 9000)} {
			m := saying(text)
			m.Context = "[pick=info][p=0]"
			verdict, err := c.Classify(t.Context(), m)
			if err != nil || !verdict.Unsure {
				t.Errorf("%.20s…: the model saw only a part, so its verdict must be unsure; got %+v, %v", text, verdict, err)
			}
		}

		v = newVendor(t, within(2048, o))
		c = v.run()
		v.classifyAll(c, 1, " first")
		v.objections.Store(0)
		v.classifyAll(c, 5, " later")
		if v.objections.Load() != 0 {
			t.Errorf("%s: a context of 2,048 was not learnt", o.body)
		}
	}
}

func TestAModelThatThinksAtLengthGetsMoreRoom(t *testing.T) {
	t.Parallel()
	thinker := func(r gjson.Result) objection {
		if r.Get("max_tokens").Int() < 6000 {
			return objection{200, `{"choices":[{"message":{"content":"","reasoning":"Hmm"},"finish_reason":"length"}]}`}
		}
		return objection{}
	}
	v := newVendor(t, thinker)
	c := v.run()
	v.classifyAll(c, 1, " first")
	v.classifyAll(c, 5, " later")
	if v.objections.Load() != 1 {
		t.Errorf("%d replies were cut off, want only the first", v.objections.Load())
	}

	v = newVendor(t, thinker)
	v.settings.MaxTokens = 100
	if _, err := v.run().Classify(t.Context(), saying("Hello")); err == nil || !strings.Contains(err.Error(), "raise --max-reply-tokens") {
		t.Errorf("the user's own cap must hold: %v", err)
	}
}
