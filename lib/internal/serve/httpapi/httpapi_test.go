package httpapi

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/llm/questions"
)

// A rig is a server in front of a fake model, which answers while gate is free.
type rig struct {
	*server
	dir  string
	gate chan struct{}
}

func newRig(t *testing.T, key string) rig {
	testenv.Isolate(t)
	r := rig{dir: t.TempDir(), gate: make(chan struct{}, 1)}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.gate <- struct{}{}
		defer func() { <-r.gate }()
		modeltest.API{Dir: r.dir}.ServeHTTP(w, req)
	}))
	t.Cleanup(api.Close)
	service := questions.New(modelclient.Options{Backend: config.Backend{Name: modelclient.OpenAI, BaseURL: api.URL}})
	r.server = &server{Options: Options{Service: service, Key: key}, batches: newBatches(service)}
	return r
}

// send takes "METHOD /path", and headers as "Name: value".
func (r rig) send(ctx context.Context, route, body string, headers ...string) (*httptest.ResponseRecorder, gjson.Result) {
	method, path, _ := strings.Cut(route, " ")
	req := httptest.NewRequestWithContext(ctx, method, "http://127.0.0.1:8018"+path, strings.NewReader(body))
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if req.Header.Set(name, value); name == "Host" {
			req.Host = value
		}
	}
	w := httptest.NewRecorder()
	r.ServeHTTP(w, req)
	return w, gjson.Parse(w.Body.String())
}

const post = "POST /v1/systemone"

func about(state string) string {
	return fmt.Sprintf(`{"state":%q,"questions":{"a":{"type":"noul"},"b":{"type":"score","criteria":["x",null]},"c":{"type":"choice","criteria":{"y":null}}}}`, state)
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	w.Close()
	return b.String()
}

func zstded(text string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(text), nil))
}

// documented returns a schema of the server's own OpenAPI document.
func documented(t *testing.T, name string) *jsonschema.Resolved {
	t.Helper()
	defs := strings.ReplaceAll(gjson.GetBytes(openAPI, "components.schemas").Raw, "#/components/schemas/", "#/$defs/")
	var schema jsonschema.Schema
	if err := json.Unmarshal(fmt.Appendf(nil, `{"$ref":"#/$defs/%s","$defs":%s}`, name, defs), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestRoutes(t *testing.T) {
	r, good, huge := newRig(t, ""), about("secret"), about(strings.Repeat("x", 1_000_000))
	success, failure := documented(t, "JudgmentResponse"), documented(t, "Failure")
	if err := documented(t, "Evaluation").Validate(gjson.Parse(good).Value()); err != nil {
		t.Error(err)
	}
	for _, c := range []struct{ route, body, header, want string }{
		{post, good, "Host: LOCALHOST", "200 "},
		{post, good, "Authorization: Bearer anything", "200 "},
		{"POST /v1/decisions", good, "Host: localhost", "200 "},
		{post, good, "Host: [::1]:8018", "200 "},
		{post, gzipped(good), "Content-Encoding: x-gzip", "200 "},
		{post, zstded(good), "Content-Encoding: zstd", "200 "},
		{post, good, "X-Project-Id: a.b:c", "200 "},

		{post, good, "Host: rebound.example:8018", "403 forbidden"},
		{post, good, "Origin: https://page.example", "403 forbidden"},
		{post, good, "Origin: null", "403 forbidden"},
		{post, good, "Content-Type: text/plain", "415 unsupported_media_type"},
		{post, good, "X-Project-Id: a b", "400 invalid_project_id"},
		{post, good, "Content-Encoding: br", "415 unsupported_encoding"},
		{post, good, "Content-Encoding: gzip", "400 invalid_json"},
		{post, gzipped(good) + "x", "Content-Encoding: gzip", "400 invalid_json"},
		{post, zstded(good) + "x", "Content-Encoding: zstd", "400 invalid_json"},
		{post, huge, "A: b", "413 request_too_large"},
		{post, gzipped(huge), "Content-Encoding: gzip", "413 request_too_large"},
		{post, zstded(huge), "Content-Encoding: zstd", "413 request_too_large"},
		{post, `["secret"]`, "A: b", "400 invalid_json"},
		{post, `{"state":"secret"}`, "A: b", "422 invalid_request"},
		{post, `{"model":"gpt-9",` + good[1:], "A: b", "422 unsupported_model"},
		{post, about("secret [fault=rejected]"), "A: b", "502 judgment_failed"},
		{"GET /v1/systemone", "", "A: b", "405 method_not_allowed"},
		{"POST /v1/v1/systemone", good, "A: b", "404 not_found"},
	} {
		before := len(modeltest.Calls(r.dir))
		w, body := r.send(t.Context(), c.route, c.body, c.header)
		schema, asked := failure, len(modeltest.Calls(r.dir)) > before
		if w.Code == http.StatusOK {
			schema = success
		}
		if got := fmt.Sprint(w.Code, " ", body.Get("error.code")); got != c.want || asked != (w.Code == 200 || w.Code == 502) || strings.Contains(body.Raw, "secret") {
			t.Errorf("%s with %s: got %s (model asked: %v), want %s: %s", c.route, c.header, got, asked, c.want, body.Raw)
		}
		id := body.Get("request_id").Str
		if err := schema.Validate(body.Value()); err != nil || w.Header().Get("X-Request-Id") != id || w.Header().Get("X-Typesafe-Request-Id") != id {
			t.Errorf("%s: %v, %v", body.Raw, err, w.Header())
		}
		if project, given := strings.CutPrefix(c.header, "X-Project-Id: "); given && w.Code == 200 && body.Get("project_id").Str != project {
			t.Errorf("the project is not echoed: %s", body.Raw)
		}
	}
}

func TestKey(t *testing.T) {
	r := newRig(t, "letmein")
	for _, c := range []struct{ route, header, path, want string }{
		{post, "A: b", "error.code", "unauthorized"},
		{post, "Authorization: Bearer letmein2", "error.code", "unauthorized"},
		{"GET /v1/models", "Authorization: letmein", "error.code", "unauthorized"},
		{post, "Authorization: bearer letmein", "answers.a.noul", "0.25"},
		{post, "Authorization: Bearer letmein", "answers.a.noul", "0.25"},
		{"GET /v1/models", "Authorization: Bearer letmein", "models.#.name", `["grok-bot","jev-latest"]`},
		{"GET /health", "A: b", "[status,backend,shared_bot]", `["ok","openai",false]`},
		{"GET /openapi.json", "A: b", "openapi", "3.1.0"},
	} {
		if _, body := r.send(t.Context(), c.route, about(""), c.header, "Host: judge.example"); body.Get(c.path).String() != c.want {
			t.Errorf("%s with %s: got %.200s", c.route, c.header, body.Raw)
		}
	}
}

func TestARetryJoinsItsBatch(t *testing.T) {
	const retry = "X-TypeSafe-Retry-Count: 1"
	r, now := newRig(t, ""), time.Now()
	r.batches.now = func() time.Time { return now }
	task := func(body string, headers ...string) string {
		_, got := r.send(t.Context(), post, body, headers...)
		return got.Get("task_id").Str
	}
	r.gate <- struct{}{}
	left, leave := context.WithCancel(t.Context())
	leave()
	r.send(left, post, about("slow"))
	joined := make(chan string)
	go func() { joined <- task(about("slow"), retry) }()
	<-r.gate
	first := <-joined
	if first == "" || task(about("slow"), retry) != first || len(modeltest.Calls(r.dir)) != 1 {
		t.Fatalf("task %q, %d calls", first, len(modeltest.Calls(r.dir)))
	}
	if task(about("other"), retry) == first || task(about("slow"), retry, "X-Project-Id: p") == first {
		t.Error("another request got this one's answer")
	}
	second := task(about("slow"))
	if now = now.Add(keepFor + time.Second); second == first || task(about("slow"), retry) == second {
		t.Error("a fresh request, or a retry after five minutes, must be a new batch")
	}
}

func TestKeptResponsesAreBounded(t *testing.T) {
	const retry = "X-TypeSafe-Retry-Count: 1"
	r := newRig(t, "")
	_, first := r.send(t.Context(), post, about("old"))
	if r.batches.kept == 0 {
		t.Fatal("the response is not counted")
	}
	r.batches.kept += maxKeptBytes // as if large ones had followed
	if _, again := r.send(t.Context(), post, about("old"), retry); again.Get("task_id").Str == first.Get("task_id").Str {
		t.Error("the oldest response was kept past the limit")
	}
}

func TestServeFinishesWhatIsInFlight(t *testing.T) {
	r := newRig(t, "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- Serve(ctx, listener, r.Options) }()
	go func() { // the retry's wait leaves time to stop in the middle
		for modeltest.Calls(r.dir) == nil && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		stop()
	}()
	res, err := http.Post("http://"+listener.Addr().String()+"/v1/systemone", "application/json", strings.NewReader(about("[fault=limited][once=]")))
	if err != nil {
		t.Fatal(err)
	}
	res.Body.Close()
	if err := <-stopped; err != nil || res.StatusCode != http.StatusOK {
		t.Errorf("got %s, %v", res.Status, err)
	}
}

func TestCapturedCompressedRequest(t *testing.T) {
	body, err := os.ReadFile(testenv.Data(t, "wire/js-sdk-captured-large-request.json.zst"))
	if err != nil {
		t.Fatal(err)
	}
	if w, got := newRig(t, "").send(t.Context(), post, string(body), "Content-Encoding: zstd"); w.Code != http.StatusOK {
		t.Errorf("got %s", got.Raw)
	}
}
