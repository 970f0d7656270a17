package grok

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// These tests meet what others wrote: recorded replies, real servers and clients.

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func wire(t *testing.T, name string) []byte { return readFile(t, testenv.Data(t, "wire/"+name)) }

// replaying runs a request against a server that always sends body.
func replaying(t *testing.T, backend string, body []byte, request string) gjson.Result {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	}))
	defer server.Close()
	u := newUser(t)
	u.env = append(u.env, "ANTHROPIC_API_KEY=test", "XAI_API_KEY=test")
	out, _ := u.run(request, "--backend", backend, "--base-url", server.URL)
	return out
}

func TestRecordedReplies(t *testing.T) {
	t.Parallel()
	review := func(score string) string {
		return `{"state":"","questions":{"positive":{"type":"noul"},"` + score + `":{"type":"score","criteria":["1","2","3","4","5"]},
			"genre":{"type":"choice","criteria":{"fiction":null,"nonfiction":null}}}}`
	}
	probes := `{"state":"","questions":{"instruction_probe":{"type":"choice","criteria":{"marker_fen":null,"marker_tor":null}},
		"criteria_probe":{"type":"choice","criteria":{"route_7q":null,"route_2m":null}}}}`
	for _, c := range []struct{ backend, file, request, path, want string }{
		{"anthropic", "anthropic-native-probabilities-response.json", probes, "[model,answers.instruction_probe.choice,usage.input_tokens]", `["claude-haiku-4-5-20251001","marker_tor",870]`},
		{"anthropic", "anthropic-prompted-fenced-response.json", review("rating"), "[answers.positive.noul,answers.genre.choice,usage.output_tokens]", `[0.98,"fiction",118]`},
		{"anthropic", "anthropic-prompted-fenced-oldformat-response.json", review("stars"), "[code,error]", `["judgment_failed","the model's answer does not fit: reply.answers.stars must be an object`},
		{"xai", "chat-completions-grok-via-gateway.trimmed.json", probes, "[code,error]", `["judgment_failed","the model's reply holds no JSON object, even after a repair was tried; use a stronger --model`},
	} {
		if got := replaying(t, c.backend, wire(t, c.file), c.request); !strings.HasPrefix(got.Get(c.path).Raw, c.want) {
			t.Errorf("%s: got %s, want %s", c.file, got.Raw, c.want)
		}
	}
}

func TestTheBridgesExample(t *testing.T) {
	t.Parallel()
	reply, _ := json.Marshal(string(wire(t, "bridge-example-model-reply.json")))
	body := fmt.Appendf(nil, `{"choices":[{"message":{"content":%s},"finish_reason":"stop"}]}`, reply)
	got, want := replaying(t, "xai", body, string(wire(t, "bridge-example-request.json"))), gjson.ParseBytes(wire(t, "bridge-example-response.constructed.json"))
	if got.Get("answers").Raw != want.Get("answers|@ugly").Raw {
		t.Errorf("got  %s\nwant %s", got.Get("answers").Raw, want.Get("answers|@ugly").Raw)
	}
	for key := range want.ForEach {
		if !got.Get(key.Str).Exists() {
			t.Errorf("no %q in %s", key.Str, got.Raw)
		}
	}
}

func TestResponsesFitSystemOnesSchema(t *testing.T) {
	t.Parallel()
	var schema jsonschema.Schema
	if err := json.Unmarshal(wire(t, "system-one-response-v1.schema.json"), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	u := botUser(t)
	server := httptest.NewServer(modeltest.API{Dir: u.dir})
	defer server.Close()
	for _, name := range []string{"bridge-example-request.json", "js-sdk-captured-request.json"} {
		for _, args := range [][]string{nil, {"--backend", "openai", "--base-url", server.URL}} {
			if got := u.must(string(wire(t, name)), args...); resolved.Validate(got.Value()) != nil {
				t.Errorf("%s: %v", got.Raw, resolved.Validate(got.Value()))
			}
		}
	}
}

// start runs cmd until the test ends.
func start(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
}

// TestLlamaServer runs a real server on random weights, so it shows the wire and
// says nothing about accuracy.
func TestLlamaServer(t *testing.T) {
	t.Parallel()
	program, weights, u := testenv.Need(t, "llama-server"), testenv.Data(t, "tiny.gguf"), newUser(t)
	address := testenv.FreeAddr(t)
	host, port, _ := net.SplitHostPort(address)
	start(t, u.command(program, "", "-m", weights, "--host", host, "--port", port, "--offline", "--no-webui",
		"--chat-template", "chatml", "-t", "1", "-np", "1", "-c", "4096", "--api-key", modeltest.Key, "--temp", "0"))
	testenv.Eventually(t, "llama-server", func() bool {
		res, err := http.Get("http://" + address + "/health")
		return err == nil && res.Body.Close() == nil && res.StatusCode == http.StatusOK
	})
	direct, terse := "http://"+address, httptest.NewServer(tersely(address))
	defer terse.Close()
	ask := func(url, key, request string) gjson.Result {
		u := u
		u.env = append(u.env, "OPENAI_API_KEY="+key)
		out, _ := u.run(request, "--backend", "openai", "--base-url", url)
		return out
	}
	got := ask(terse.URL, modeltest.Key, requestAbout("hello"))
	if got.Get("answers.q.noul").Raw != "0" || got.Get("usage.input_tokens").Int() < 100 || got.Get("usage.output_tokens").Int() < 10 {
		t.Errorf("got %s", got.Raw)
	}
	for want, got := range map[string]gjson.Result{
		"total 0, not 1":     ask(terse.URL, modeltest.Key, `{"state":"","questions":{"q":{"type":"choice","criteria":{"a":null,"b":null}}}}`),
		"number from 0 to 1": ask(direct, modeltest.Key, requestAbout("hello")),
		"the key is wrong":   ask(direct, "wrong", requestAbout("hello")),
		"is too long":        ask(direct, modeltest.Key, requestAbout(strings.Repeat("x", 10_000))),
	} {
		if !strings.Contains(got.Get("error").Str, want) {
			t.Errorf("got %s, want %q", got.Raw, want)
		}
	}
}

// tersely passes requests on with a bias towards the tokens that end a value.
// Left alone the random model writes numbers such as 8888888889898989; this way it
// writes 0, inside the grammar that the server makes of our schema.
func tersely(address string) http.Handler {
	const firstByteToken = 3
	var biases []string
	for i, c := range `0",}{:` {
		biases = append(biases, fmt.Sprintf("[%d,%d]", firstByteToken+c, 50+10*i))
	}
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		body, _ := io.ReadAll(r.In.Body)
		biased := `{"logit_bias":[` + strings.Join(biases, ",") + "]," + string(body[1:])
		r.Out.URL.Scheme, r.Out.URL.Host = "http", address
		r.Out.Body, r.Out.ContentLength = io.NopCloser(strings.NewReader(biased)), int64(len(biased))
	}}
}

func TestTypeSafeClient(t *testing.T) {
	t.Parallel()
	node, sdk := os.Getenv("JUDGE_TEST_NODE"), os.Getenv("JUDGE_TEST_TYPESAFE_SDK")
	if node == "" || sdk == "" {
		testenv.Missing(t, "needs Node 22 in JUDGE_TEST_NODE and @typesafe-ai/sdk in JUDGE_TEST_TYPESAFE_SDK; .ci/run installs them")
	}
	u := newUser(t)
	api := httptest.NewServer(modeltest.API{Dir: u.dir, Latency: 300 * time.Millisecond})
	defer api.Close()
	u.env = append(u.env, "GROK_JUDGE_HTTP_API_KEY=letmein")
	server := u.command("judge-grok", "", "serve", "--port", "0", "--backend", "openai", "--base-url", api.URL)
	stderr, _ := server.StderrPipe()
	start(t, server)
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	_, url, listening := strings.Cut(strings.TrimSpace(line), "listening on ")
	if !listening {
		t.Fatalf("serve said %q", line)
	}
	if out, err := u.command(node, "", testenv.Path("testdata", "questions", "client.cjs"), sdk, url).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// One for the answers, one for the impatient client, and a failure with its repair.
	if calls := modeltest.Calls(u.dir); len(calls) != 4 {
		t.Errorf("the model had %d calls, want 4", len(calls))
	}
}

func TestPythonRecipeInTheDocs(t *testing.T) {
	t.Parallel()
	python, u := testenv.Need(t, "python3"), botUser(t)
	_, recipe, _ := strings.Cut(string(readFile(t, testenv.Path("docs", "reference", "grok.md"))), "```python\n")
	recipe, _, _ = strings.Cut(recipe, "```")
	out, err := u.command(python, recipe+`
async def main():
    q = {"q": {"type": "noul", "instructions": "그런가요?"}}
    results = await asyncio.gather(evaluate("[p=0.5]", q), evaluate({"state": {"a": "[p=1]"}, "questions": q}), evaluate(7, q), return_exceptions=True)
    print(results[0]["answers"]["q"]["noul"], results[1]["answers"]["q"]["noul"], results[2].code)
asyncio.run(main())
`).CombinedOutput()
	if strings.TrimSpace(string(out)) != "0.5 1 invalid_request" {
		t.Errorf("got %s, %v", out, err)
	}
}
