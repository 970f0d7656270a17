package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/clock"
)

// An Input is something that judge-classify resumes or follows when it is given no
// argument. It may be written as its path alone.
type Input struct {
	Path   Location `json:"path"`
	Source string   `json:"source"`
	Layout string   `json:"layout"`
	// Lines is --lines for this input.
	Lines bool `json:"lines"`
	// ExpectEvery, if set, is how long it may have nothing new before it counts as dead.
	ExpectEvery clock.Span `json:"expect_every"`
}

// A Location is a URL, or else a Path, which may have wildcards.
type Location string

// IsURL accepts a mistyped one too, which as a path would be shown with any password in it.
func (l Location) IsURL() bool {
	lower := strings.ToLower(string(l))
	return strings.Contains(lower, "://") || strings.HasPrefix(lower, "imap:") || strings.HasPrefix(lower, "imaps:")
}

// Expand returns what the wildcards match. As in a shell, one that matches nothing stays as it is.
func (l Location) Expand() []string {
	if !l.IsURL() {
		_, err := os.Lstat(string(l))
		matches, _ := filepath.Glob(string(l)) // a bad pattern is a plain name
		if errors.Is(err, os.ErrNotExist) && len(matches) > 0 {
			return matches
		}
	}
	return []string{string(l)}
}

func (c *converter) location(n node) Location {
	location := Location(c.text(n))
	if location.IsURL() {
		return location
	}
	return Location(Resolve(string(location), c.file))
}

// input returns the members of an Input.
func (c *converter) input(n node, structure reflect.Type) map[string]any {
	path := n
	members := map[string]any{"path": n}
	if n.IsObject() {
		path.Result = n.Get("path")
		members = c.members(n, structure)
	}
	if strings.TrimSpace(path.String()) == "" {
		c.fault(n, "needs a path: a file, a Maildir or an imaps:// address")
	}
	return members
}
