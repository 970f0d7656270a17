package modelclient

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/model"
)

// The model is too small to be right, so this shows the wire: that Ollama holds it to our
// schema, reports its tokens, and refuses in a way that we understand.
func TestContractWithRealOllama(t *testing.T) {
	testenv.Isolate(t)
	url := testenv.StartOllama(t)
	ask := func(name string) (Outcome, Stats, error) {
		client, err := Open(Options{Backend: config.Backend{Name: "openai", BaseURL: url, Model: name}})
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		r := request(t, "")
		r.Schema.Fields = []model.Field{
			{Name: "kind", Schema: model.Schema{Type: model.String, Enum: []string{"qzx", "xzq"}}},
			{Name: "sure", Schema: model.Schema{Type: model.Boolean}},
		}
		reply, err := client.Call(t.Context(), r)
		return reply, client.Stats(), err
	}

	reply, stats, err := ask(testenv.OllamaModel)
	if kind := gjson.GetBytes(reply.JSON, "kind").Str; err != nil || (kind != "qzx" && kind != "xzq") {
		t.Fatalf("got %s, %v", reply.JSON, err)
	}
	if stats.InputTokens == nil || *stats.InputTokens == 0 || *stats.OutputTokens == 0 {
		t.Errorf("no tokens in %s", stats)
	}

	_, stats, err = ask("absent")
	const callAndTrial = 2 // and no retry
	if err == nil || stats.Calls != callAndTrial || !strings.Contains(err.Error(), "model") || strings.Contains(err.Error(), private) {
		t.Errorf("a model that is not there: %v, after %s", err, stats)
	}
}
