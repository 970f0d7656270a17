package mcp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/classify"
	"github.com/judge/judge/lib/command/grok"
	"github.com/judge/judge/lib/command/route"
	"github.com/judge/judge/lib/command/score"
	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
)

func TestMain(m *testing.M) {
	programs := modeltest.Programs()
	for name, main := range map[string]func() int{
		"judge-mcp": Main, "judge-classify": classify.Main, "judge-route": route.Main, "judge-score": score.Main, "judge-grok": grok.Main,
		"unruly-mcp": unrulyMain,
	} {
		programs[name] = func() { os.Exit(main()) }
	}
	testscript.Main(m, programs)
}

const (
	now     = "--now=2027-01-10T09:00:00Z"
	ask     = "Could you please send me the signed contract?"
	request = `{"source":"mail","item_id":"m1","text":"` + ask + `"}`
)

func message(source string, id int) string {
	return fmt.Sprintf(`{"source":%q,"item_id":"m%d","text":%q}`, source, id, ask)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bulky marks a test that pushes megabytes through one call at a time.
func bulky(t *testing.T) {
	if testenv.Race() {
		t.Skip("too slow under the race detector, and it has little concurrency")
	}
	t.Parallel()
}

// attached is the request, grown to n bytes by a field of its own.
func attached(n int) string {
	start := strings.TrimSuffix(request, "}") + `,"attachment":"`
	return start + strings.Repeat("a", n-len(start)-len(`"}`)) + `"}`
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	doc, err := os.ReadFile(testenv.Path("testdata", name))
	must(t, err)
	return string(jsonl.Compact(doc))
}

// expect compares the JSON at a gjson path.
func expect(t *testing.T, doc gjson.Result, path, want string) {
	t.Helper()
	if got := doc.Get(path).Raw; got != want {
		t.Errorf("%s = %.300s, want %s, in %.600s", path, got, want, doc.Raw)
	}
}

// A user runs the programs as processes that share one home.
type user struct {
	t    *testing.T
	home string
	env  []string
}

// newUser has this config, or none.
func newUser(t *testing.T, config string) *user {
	u := &user{t: t, home: t.TempDir()}
	if u.env = append(testenv.Env(t), "HOME="+u.home); config != "" {
		u.env = append(u.env, "JUDGE_CONFIG="+u.write("config.json", config))
	}
	return u
}

func (u *user) write(name, text string) string {
	path := filepath.Join(u.home, name)
	must(u.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (u *user) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Dir = u.env, u.home
	return cmd
}

func (u *user) try(stdin string, argv ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	cmd := u.command(argv...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.t.Fatal(err)
	}
	return strings.TrimSpace(out.String()), errs.String(), cmd.ProcessState.ExitCode()
}

func (u *user) run(stdin string, argv ...string) string {
	u.t.Helper()
	stdout, stderr, code := u.try(stdin, argv...)
	if code != 0 {
		u.t.Fatalf("%v: exit %d: %s\n%.2000s", argv, code, stderr, stdout)
	}
	return stdout
}

// start runs a program until the test ends.
func (u *user) start(cmd *exec.Cmd) {
	must(u.t, cmd.Start())
	u.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
}

// listen starts judge-mcp on HTTP, and returns its URL.
func (u *user) listen() (string, *exec.Cmd) {
	cmd := u.command("judge-mcp", "--http", "127.0.0.1:0")
	stderr, err := cmd.StderrPipe()
	must(u.t, err)
	u.start(cmd)
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	_, url, ok := strings.Cut(strings.TrimSpace(line), "listening on ")
	if !ok {
		u.t.Fatalf("the server said %q", line)
	}
	return url, cmd
}

// An agent is the Go SDK's client. It holds every result to its tool's output
// schema, to 8,000 tokens, and to being the same as structured content and as text.
type agent struct {
	*sdk.ClientSession
	t         *testing.T
	tools     []*sdk.Tool
	schemas   map[string]func() (*jsonschema.Resolved, error)
	server    *exec.Cmd
	unbounded bool            // the server was told to cut less
	stderr    strings.Builder // to be read after leave
}

func (u *user) connect(argv ...string) *agent {
	a := &agent{t: u.t, server: u.command(argv...)}
	a.server.Stderr = &a.stderr
	return a.connect(&sdk.CommandTransport{Command: a.server, TerminateDuration: time.Minute}, "")
}

func (a *agent) connect(transport sdk.Transport, version string) *agent {
	var err error
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil)
	a.ClientSession, err = client.Connect(a.t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	must(a.t, err)
	a.t.Cleanup(func() { _ = a.Close() })
	list, err := a.ListTools(a.t.Context(), nil)
	must(a.t, err)
	a.tools, a.schemas = list.Tools, map[string]func() (*jsonschema.Resolved, error){}
	for _, tool := range a.tools {
		a.schemas[tool.Name] = sync.OnceValues(func() (*jsonschema.Resolved, error) { return compile(tool.OutputSchema) })
	}
	return a
}

func compile[T any](decoded T) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	doc, _ := json.Marshal(decoded)
	if err := json.Unmarshal(doc, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// leave ends the session, and returns what the server said on stderr.
func (a *agent) leave() string {
	a.t.Helper()
	if err := a.Close(); err != nil {
		a.t.Errorf("the server ended with %v: %s", err, a.stderr.String())
	}
	return a.stderr.String()
}

func (a *agent) names() string {
	var names []string
	for _, tool := range a.tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func params(tool, args string) *sdk.CallToolParams {
	return &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}
}

func (a *agent) call(tool, args string, wantError bool) gjson.Result {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), params(tool, args))
	if err != nil {
		a.t.Errorf("%s: %v", tool, err)
		return gjson.Result{}
	}
	doc := gjson.Parse(result.Content[0].(*sdk.TextContent).Text)
	if result.IsError != wantError {
		a.t.Errorf("%s: isError is %t: %.600s", tool, result.IsError, doc.Raw)
	}
	if !reflect.DeepEqual(doc.Value(), result.StructuredContent) {
		a.t.Errorf("%s: the text %.600s is not the structured content", tool, doc.Raw)
	}
	asksForMore := gjson.Get(args, "full").Exists() || gjson.Get(args, "limit").Exists() || a.unbounded
	if tokens := mcpserver.Tokens([]byte(doc.Raw)); tokens > 8000 && !asksForMore {
		a.t.Errorf("%s: the result may have %d tokens", tool, tokens)
	}
	schema, err := a.schemas[tool]()
	if err == nil {
		err = schema.Validate(result.StructuredContent)
	}
	if err != nil {
		a.t.Errorf("%s: %v", tool, err)
	}
	return doc
}

func (a *agent) ok(tool, args string) gjson.Result {
	a.t.Helper()
	return a.call(tool, args, false)
}

// fails expects a failure with this code, which mentions hint.
func (a *agent) fails(tool, args, code, hint string) gjson.Result {
	a.t.Helper()
	doc := a.call(tool, args, true)
	if doc.Get("code").Str != code || !strings.Contains(doc.Raw, hint) {
		a.t.Errorf("%s %.100s: got %.600s, want %s with %q", tool, args, doc.Raw, code, hint)
	}
	return doc
}

// A hook is a webhook's receiver.
type hook struct {
	url string

	mu      sync.Mutex
	refuses bool
	got     map[string]int // by item id
}

func newHook(t *testing.T) *hook {
	h := &hook{got: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.refuses {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		h.got[gjson.GetBytes(body, "item_id").Str]++
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + "/s3cret"
	return h
}

// config is the key of the config file that sends to the hook.
func (h *hook) config() string {
	return fmt.Sprintf(`"channels":{"notifier":"webhook","webhook":{"url":%q}}`, h.url)
}

func (h *hook) refuse(refuses bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.refuses = refuses
}

func (h *hook) items() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.got)
}

func (h *hook) expectOnceEach(t *testing.T, items int) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.got) != items {
		t.Errorf("%d items were notified, want %d", len(h.got), items)
	}
	for id, n := range h.got {
		if n != 1 {
			t.Errorf("%s was notified %d times", id, n)
		}
	}
}

// A fakeModel is an OpenAI-style server that notes in the input steer.
type fakeModel struct{ url, dir string }

func newModel(t *testing.T) fakeModel {
	dir := t.TempDir()
	server := httptest.NewServer(modeltest.API{Dir: dir})
	t.Cleanup(server.Close)
	return fakeModel{server.URL + "/v1", dir}
}

// config is the keys of the config file that choose the model.
func (m fakeModel) config() string {
	return fmt.Sprintf(`"backend":"openai","model":"fake","base_url":%q`, m.url)
}

func (m fakeModel) calls() int { return len(modeltest.Calls(m.dir)) }
