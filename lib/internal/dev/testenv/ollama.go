package testenv

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// OllamaModel is the model that StartOllama serves: SmolLM2-135M-Instruct.
const OllamaModel = "smollm"

// StartOllama runs the real server until the test ends, and returns its URL.
func StartOllama(t testing.TB) string {
	t.Helper()
	program := Need(t, "ollama")
	model := os.Getenv("JUDGE_TEST_SMOLLM")
	if model == "" {
		Missing(t, "needs SmolLM2-135M-Instruct in the directory JUDGE_TEST_SMOLLM; .ci/run installs it")
	}
	// Ollama takes its address from the environment alone.
	url := startHTTP(t, "env", func(addr string) []string {
		return []string{"OLLAMA_HOST=" + addr, "OLLAMA_NO_CLOUD=1", program, "serve"}
	})

	recipe := filepath.Join(t.TempDir(), "Modelfile")
	if err := os.WriteFile(recipe, fmt.Appendf(nil, "FROM %s\nPARAMETER num_thread 1\n", model), 0o600); err != nil {
		t.Fatal(err)
	}
	create := exec.Command(program, "create", OllamaModel, "-f", recipe)
	create.Env = append(Env(t), "OLLAMA_HOST="+url)
	if out, err := create.CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, out)
	}
	// The model runs in a child process, which would outlive a server that is killed.
	t.Cleanup(func() {
		stop := exec.Command(program, "stop", OllamaModel)
		stop.Env = create.Env
		if out, err := stop.CombinedOutput(); err != nil {
			t.Errorf("ollama stop: %v\n%s", err, out)
		}
		Eventually(t, "Ollama to unload its model", func() bool {
			return !strings.Contains(fetch(t, http.MethodGet, url+"/api/ps", http.Header{}), OllamaModel)
		})
	})
	return url
}
