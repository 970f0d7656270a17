// Package child holds what is common to running other programs.
package child

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// Environ returns this process's environment without the keys that are meant
// for judge itself. A child keeps whatever its own login needs.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		switch strings.ToUpper(name) {
		case "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "XAI_API_KEY", "GROK_JUDGE_HTTP_API_KEY", "JUDGE_MCP_TOKEN":
			return true
		}
		return false
	})
}

// A Tail keeps the last Limit bytes written to it. It is safe for concurrent use.
type Tail struct {
	Limit int

	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-t.Limit):]
	return len(p), nil
}

// Bytes returns a copy of what is kept.
func (t *Tail) Bytes() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.kept)
}
