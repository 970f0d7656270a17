package testenv

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check runs a property test from a fixed seed, so that a run can be repeated.
// Pass -rapid.seed to try others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")                  // a constant that parses
		_ = flag.Set("rapid.nofailfile", "true") // the seed is the record
	}
	rapid.Check(t, property)
}
