package item

import (
	"strings"
	"testing"
)

func FuzzParseHandle(f *testing.F) {
	f.Add("k3f9a", uint64(1))
	f.Add("K3F9I", uint64(1<<40))
	f.Fuzz(func(t *testing.T, text string, seq uint64) {
		if named := ParseHandle(text); named != 0 && Handle(named) != strings.ToLower(text) {
			t.Errorf("%q names the item whose handle is %q", text, Handle(named))
		}
		const mostItems = 1 << 44 // that have a handle of at most longestHandle
		seq %= mostItems
		if again := ParseHandle(Handle(seq)); again != seq {
			t.Errorf("%d reads back as %d", seq, again)
		}
	})
}
