package config

import (
	"fmt"
	"net/url"
	"os"
	"reflect"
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

	// MaxTokens caps one reply. At 0 it is fitted to the request and the server.
	MaxTokens   int      `json:"max_tokens"`
	Temperature *float64 `json:"temperature"`
	Headers     Headers  `json:"headers"`
	// Log keeps the service's own words on each failure.
	Log Path `json:"model_log"`

	TokenField    string  `json:"token_field"`
	ClaudeCommand Command `json:"claude_command"`
}

// Named returns the settings for the backend called name. What was set up for
// another backend is dropped, so that its key never goes to this one.
func (b Backend) Named(name string) Backend {
	if b.Name != "" && b.Name != "local" && b.Name != name {
		b = Backend{MaxCalls: b.MaxCalls, Log: b.Log, ClaudeCommand: b.ClaudeCommand}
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
func Destination(b Backend) string {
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

// Headers are HTTP headers by their names, in lower case. Any may be a secret, and so has
// a secret's forms: "X-Team", "X-Team_env" and so on.
type Headers map[string]Secret

// IsHeaderName reports whether HTTP allows a header of this name.
func IsHeaderName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~"
	return name != "" && strings.Trim(strings.ToLower(name), allowed) == ""
}

// headers returns the secrets of an object of Headers, as members does those of a struct.
func (c *converter) headers(object node) map[string]map[string]node {
	if !object.IsObject() {
		c.fault(object, `must be an object such as {"X-Team": "support"}`)
		return nil
	}
	type entry struct {
		Value Secret `json:"value"`
	}
	keys, fields := keysOf(reflect.TypeFor[entry]())
	values := map[string]map[string]node{}
	for key, value := range object.ForEach {
		if isComment(key.Str) {
			continue
		}
		var name, form string
		for _, known := range keys { // the first has no suffix, and so always matches
			if before, found := strings.CutSuffix(key.Str, strings.TrimPrefix(known, "value")); found {
				name = strings.ToLower(before)
				form = fields[known].secretForm
			}
		}
		member := node{Result: value, path: object.path + "." + key.Str}
		switch {
		case !IsHeaderName(name): // it may hold the value too, so it is not shown
			c.fault(object, `has a key that is not a header's name; write {"X-Team": "support"}`)
		case values[name] != nil:
			c.fault(member, "this header is already given; keep one")
		default:
			values[name] = secretIn(form, member)
		}
	}
	return values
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
