package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// An API is a handler for Chat Completions and for Messages. Every reply counts
// 100 tokens in and 10 out.
type API struct {
	Dir     string
	Latency time.Duration
}

// WithAPI gives each script an API of its own at $API, with its key in $KEY and
// its log in calls.jsonl.
func WithAPI(params testscript.Params) testscript.Params {
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		appendLine(filepath.Join(env.WorkDir, callsFile), nil)
		server := httptest.NewServer(API{Dir: env.WorkDir})
		env.Defer(server.Close)
		env.Setenv("API", server.URL)
		env.Setenv("KEY", Key)
		return setUp(env)
	}
	return params
}

func (a API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	isMessages := r.URL.Path == "/v1/messages"
	read := readChat
	if isMessages {
		read = readMessages
	}
	body := gjson.ParseBytes(raw)
	c, schema, code := read(r, body)
	c.noteSettings(r, body)
	if _, shown, isPlain := strings.Cut(c.Instructions, "fit this JSON schema: "); isPlain && !schema.Exists() {
		schema = gjson.Parse(shown)
	}
	fault := receive(a.Dir, c)
	time.Sleep(a.Latency)
	w.Header().Set("Content-Type", "application/json")
	if code == http.StatusOK {
		code = status(fault)
	}
	text, stop := generate(fault, c.Input, schema)
	switch {
	case fault == "hang":
		<-r.Context().Done()
	case fault == "down": // a proxy's page
		http.Error(w, "<html>"+c.Input, code)
	case code != http.StatusOK:
		writeError(w, r, code, fault, c)
	case isMessages:
		fmt.Fprintf(w, `{"type":"message","role":"assistant","model":"fake-1","stop_reason":%q,%s,
			"content":[{"type":"thinking","thinking":"{\"no\":1}","signature":"s"},{"type":"text","text":%s}]}`,
			anthropicStop(stop), anthropicUsage, quote(text))
	case stop == "refusal":
		writeChoice(w, fmt.Sprintf(`{"content":null,"refusal":%s}`, quote(text)), "stop")
	default:
		writeChoice(w, fmt.Sprintf(`{"content":%s}`, quote(text)), cmp.Or(stop, "stop"))
	}
}

func (c *Call) noteSettings(r *http.Request, body gjson.Result) {
	c.MaxTokens = body.Get("max_tokens").Int()
	if temperature := body.Get("temperature"); temperature.Exists() {
		c.Temperature = new(temperature.Num)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if strings.HasPrefix(name, "X-") && name != "X-Api-Key" {
			c.Headers = append(c.Headers, name+": "+r.Header.Get(name))
		}
	}
}

const (
	// chatUsage counts reasoning as xAI does: in the total alone.
	chatUsage      = `"usage":{"prompt_tokens":100,"completion_tokens":6,"total_tokens":110}`
	anthropicUsage = `"usage":{"input_tokens":90,"cache_read_input_tokens":10,"output_tokens":10}`
)

func writeChoice(w io.Writer, message, finish string) {
	fmt.Fprintf(w, `{"model":"fake-1","choices":[{"message":%s,"finish_reason":%q}],%s}`, message, finish, chatUsage)
}

// anthropicStop is Anthropic's word for why generate stopped.
func anthropicStop(stop string) string {
	if stop == "length" {
		return "max_tokens"
	}
	return cmp.Or(stop, "end_turn")
}

func readChat(r *http.Request, body gjson.Result) (c Call, schema gjson.Result, code int) {
	c = Call{
		Instructions: body.Get(`messages.#(role=="system").content`).Str,
		Input:        body.Get(`messages.#(role=="user").content`).Str,
	}
	schema = body.Get("response_format.json_schema.schema")
	key := r.Header.Get("Authorization")
	strict := body.Get("response_format.json_schema.strict").Bool() && isStrict(schema)
	unsupported := body.Get("stop").Exists() || (body.Get("response_format").Exists() && !strict)
	switch {
	case r.URL.Path != "/v1/chat/completions":
		return c, schema, http.StatusNotFound
	case key != "" && key != "Bearer "+Key: // a local server wants none
		return c, schema, http.StatusUnauthorized
	case body.Get("model").Str == "" || unsupported:
		return c, schema, http.StatusBadRequest
	}
	return c, schema, http.StatusOK
}

func readMessages(r *http.Request, body gjson.Result) (c Call, schema gjson.Result, code int) {
	c = Call{Instructions: body.Get("system.0.text").Str, Input: body.Get("messages.0.content.0.text").Str}
	schema = body.Get("output_config.format.schema")
	complete := r.Header.Get("Anthropic-Version") == "2023-06-01" && body.Get("max_tokens").Int() > 0
	strict := body.Get("output_config.format.type").Str == "json_schema" && isStrict(schema)
	unsupported := body.Get("temperature").Exists() || body.Get("messages.#").Int() != 1
	switch {
	case r.Header.Get("X-Api-Key") != Key:
		return c, schema, http.StatusUnauthorized
	case !complete || (body.Get("output_config").Exists() && !strict) || unsupported:
		return c, schema, http.StatusBadRequest
	}
	return c, schema, http.StatusOK
}

// writeError quotes the key and the input, as real servers do.
func writeError(w http.ResponseWriter, r *http.Request, code int, fault string, c Call) {
	cause := `"type":"api_error"`
	switch {
	case fault == "limited":
		w.Header().Set("Retry-After", "1")
	case fault == "quota" && r.URL.Path == "/v1/messages":
		cause = `"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}`
	case fault == "quota":
		cause = `"type":"insufficient_quota","code":"insufficient_quota"`
	}
	w.WriteHeader(code)
	echo := r.Header.Get("Authorization") + r.Header.Get("X-Api-Key") + fmt.Sprint(c.Headers) + c.Input
	fmt.Fprintf(w, `{"type":"error","error":{%s,"message":%s}}`, cause, quote(echo))
}

func quote(text string) []byte {
	quoted, err := json.Marshal(text)
	must(err)
	return quoted
}
