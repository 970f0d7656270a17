// Package lazyregexp compiles a pattern at its first use. A package variable that
// compiled one would slow the start of every run.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that returns the pattern, which must be valid.
func New(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
