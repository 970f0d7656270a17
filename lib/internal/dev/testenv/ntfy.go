package testenv

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Ntfy is a real ntfy server.
type Ntfy struct {
	// URL is the server's address; a topic's is URL + "/" + its name.
	URL string
}

// An NtfyMessage is what a subscriber gets.
type NtfyMessage struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Message     string `json:"message"`
	Priority    int    `json:"priority"`
	ContentType string `json:"content_type"` // set for Markdown
}

// StartNtfy runs a server until the test ends. It is open to all and has no
// rate limit to speak of, unless flags for "ntfy serve" say otherwise.
func StartNtfy(t testing.TB, flags ...string) Ntfy {
	t.Helper()
	config := filepath.Join(t.TempDir(), "server.yml")
	if err := os.WriteFile(config, []byte("visitor-request-limit-burst: 1000000\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	url := startHTTP(t, "ntfy", func(addr string) []string {
		return append([]string{"serve", "--config", config, "--listen-http", addr}, flags...)
	})
	return Ntfy{URL: url}
}

// Messages returns all that a topic has received, oldest first.
func (n Ntfy) Messages(t testing.TB, topic string) []NtfyMessage {
	t.Helper()
	var messages []NtfyMessage
	for line := range strings.Lines(fetch(t, http.MethodGet, n.URL+"/"+topic+"/json?poll=1", http.Header{})) {
		var m NtfyMessage
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			t.Fatal(err)
		}
		messages = append(messages, m)
	}
	return messages
}
