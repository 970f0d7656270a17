package config

import (
	"fmt"

	"github.com/judge/judge/lib/internal/intake/layout"
)

// LayoutSet returns the user's layouts and the built-in ones.
func LayoutSet(c Config) (*layout.Set, error) {
	set, err := layout.NewSet(c.Layouts)
	if err != nil {
		return nil, fmt.Errorf("config: %s: %w", c.File, err)
	}
	return set, nil
}
