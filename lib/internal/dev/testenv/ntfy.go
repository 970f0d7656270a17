package testenv

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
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
	// Event is "message", or "message_clear" for the clearing of a sequence.
	Event      string       `json:"event"`
	SequenceID string       `json:"sequence_id"`
	Click      string       `json:"click"`
	Actions    []NtfyAction `json:"actions"`
}

// An NtfyAction is a button.
type NtfyAction struct {
	Action  string            `json:"action"`
	Label   string            `json:"label"`
	URL     string            `json:"url"`
	Method  string            `json:"method"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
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

// Showing returns what a phone would show of a topic: the latest message of each sequence,
// unless that was cleared.
func (n Ntfy) Showing(t testing.TB, topic string) (shown []NtfyMessage) {
	t.Helper()
	for _, m := range n.Messages(t, topic) {
		m.SequenceID = cmp.Or(m.SequenceID, m.ID)
		shown = slices.DeleteFunc(shown, func(old NtfyMessage) bool { return old.SequenceID == m.SequenceID })
		if m.Event == "message" {
			shown = append(shown, m)
		}
	}
	return shown
}

// Publish posts text to a topic, with no login.
func (n Ntfy) Publish(t testing.TB, topic, text string) {
	t.Helper()
	send(t, http.MethodPost, n.URL+"/"+topic, http.Header{}, text)
}

// Press does what a phone does when the button with this label is pressed.
func (n Ntfy) Press(t testing.TB, m NtfyMessage, label string) {
	t.Helper()
	for _, action := range m.Actions {
		if action.Label != label || action.Action != "http" || !strings.HasPrefix(action.URL, n.URL+"/") {
			continue
		}
		header := http.Header{}
		for name, value := range action.Headers {
			header.Set(name, value)
		}
		send(t, cmp.Or(action.Method, http.MethodPost), action.URL, header, action.Body)
		return
	}
	t.Fatalf("no button %q posts to this server: %+v", label, m.Actions)
}
