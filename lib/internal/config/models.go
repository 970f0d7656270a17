package config

import (
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/clock"
)

// Backend chooses a model. The top level of the file has one for triage and
// "grok" has one for questions; neither inherits from the other.
type Backend struct {
	Name    string `json:"backend"`
	Model   string `json:"model"`
	BaseURL string `json:"base_url"`
	APIKey  Secret `json:"api_key"`

	// Jobs, MaxCalls and Timeout have a default for each backend.
	Jobs     int        `json:"jobs"`
	MaxCalls *Limit     `json:"max_calls"`
	Timeout  clock.Span `json:"model_timeout"` // for one call

	TokenField    string  `json:"token_field"`
	ClaudeCommand Command `json:"claude_command"`
}

// Named returns the settings for the backend called name. What was set up for
// another backend is dropped, so that its key never goes to this one.
func (b Backend) Named(name string) Backend {
	if b.Name != "" && b.Name != "local" && b.Name != name {
		b = Backend{MaxCalls: b.MaxCalls, ClaudeCommand: b.ClaudeCommand}
	}
	b.Name = name
	return b
}

// URL returns the address that the user gave, if any. The variables that the
// vendors' own clients read count only when the settings name none, so that one
// set for another program cannot redirect a local model's text.
func (b Backend) URL() string {
	if b.BaseURL == "" && (b.Name == "anthropic" || b.Name == "openai") {
		return os.Getenv(strings.ToUpper(b.Name) + "_BASE_URL")
	}
	return b.BaseURL
}

// Destination says where the backend sends text, for a person to read. It leaves
// out any password in the address.
func (b Backend) Destination() string {
	if address, err := url.Parse(b.URL()); err == nil && address.Host != "" {
		return address.Host
	}
	return map[string]string{
		"claude-cli": "Anthropic, through claude",
		"anthropic":  "Anthropic",
		"openai":     "OpenAI",
		"xai":        "xAI",
		"grok-bot":   "your Grok Bot",
	}[b.Name]
}

// A Limit is a number of calls, or Unlimited.
type Limit int

// Unlimited lifts a Limit.
const Unlimited Limit = -1

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Limit) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	switch {
	case strings.EqualFold(string(text), "unlimited"):
		*l = Unlimited
	case err != nil || n < 0:
		return fmt.Errorf(`%q is not a number of calls; give 0 or more, or "unlimited"`, text)
	default:
		*l = Limit(n)
	}
	return nil
}

// MarshalJSON writes a number or "unlimited".
func (l Limit) MarshalJSON() ([]byte, error) {
	if l == Unlimited {
		return []byte(`"unlimited"`), nil
	}
	return strconv.AppendInt(nil, int64(l), 10), nil
}
