package store

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// After the same changes, a draft's bucket reads as a real one does.
func TestADraftReadsAsTheFileWould(t *testing.T) {
	key := rapid.StringMatching("[abc]{1,3}")
	testenv.Check(t, func(rt *rapid.T) {
		file := scratchStore(t)
		twin := scratchStore(t)
		change := func(stores ...*Store) {
			puts := rapid.MapOf(key, key).Draw(rt, "puts")
			deletes := rapid.SliceOf(key).Draw(rt, "deletes")
			for _, s := range stores {
				mustUpdate(rt, s, func(tx *Tx) {
					for k, v := range puts {
						tx.bucket("b").put([]byte(k), []byte(v))
					}
					for _, k := range deletes {
						tx.bucket("b").delete([]byte(k))
					}
				})
			}
		}
		prefix := rapid.StringMatching("[abc]?").Draw(rt, "prefix")
		from := key.Draw(rt, "from")
		read := func(s *Store) (text string) {
			mustUpdate(rt, s, func(tx *Tx) {
				text = string(tx.bucket("b").get([]byte(from))) + ":"
				for k, v := range tx.bucket("b").scan([]byte(prefix), []byte(from)) {
					text += fmt.Sprintf(" %s=%s", k, v)
				}
			})
			return text
		}

		change(file, twin)
		before := read(file)
		draft := NewDraft(file.Path())
		change(draft, twin)
		if got, want := read(draft), read(twin); got != want {
			rt.Fatalf("the draft reads %s, and the file would read %s", got, want)
		}
		if after := read(file); after != before {
			rt.Fatalf("the file went from %s to %s", before, after)
		}
	})
}
