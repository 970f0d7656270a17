package grok

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/dev/modeltest"
)

func TestServersKeyFromACommand(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	api := httptest.NewServer(modeltest.API{Dir: u.dir})
	defer api.Close()
	config := filepath.Join(u.dir, "key.json")
	if err := os.WriteFile(config, []byte(`{"server": {"grok_key_command": ["echo", "letmein"]}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	server := u.command("judge-grok", "", "serve", "--port", "0", "--backend", "openai", "--base-url", api.URL, "--config", config)
	stderr, _ := server.StderrPipe()
	start(t, server)
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	_, url, _ := strings.Cut(strings.TrimSpace(line), "listening on ")
	for key, want := range map[string]int{"other": http.StatusUnauthorized, "letmein": http.StatusOK} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/v1/models", nil)
		if err != nil {
			t.Fatal(err, line)
		}
		request.Header.Set("Authorization", "Bearer "+key)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err, line)
		}
		reply.Body.Close()
		if reply.StatusCode != want {
			t.Errorf("%s: status %d, want %d", key, reply.StatusCode, want)
		}
	}
}
