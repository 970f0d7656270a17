package recipient

import (
	"strings"
	"testing"
)

// A recipient who lost their key would escape every cap, or share another's.
func FuzzKey(f *testing.F) {
	for _, seed := range []string{"Ana <ANA@x.example>", "mailto:a@x.example (Ana)", "tel:+44 (0)20 7946-0000", "7.031e3", "<>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spelling string) {
		key := Key(spelling)
		if (key == "") != (strings.TrimSpace(spelling) == "") {
			t.Errorf("%q has the key %q", spelling, key)
		}
		if padded := Key(" " + spelling + "\n"); padded != key {
			t.Errorf("%q has the key %q, and with spaces %q", spelling, key, padded)
		}
	})
}
