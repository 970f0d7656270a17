package pages

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

func soundFile(f *testing.F) []byte {
	packed, err := os.ReadFile(testenv.Path("testdata", "state", "format-1.db.gz"))
	if err != nil {
		f.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		f.Fatal(err)
	}
	data, err := io.ReadAll(r)
	if err != nil {
		f.Fatal(err)
	}
	return data
}

// FuzzWalk overwrites a part of a real file. Whatever that does, the reader ends, gives
// each bucket's keys in order, and leaves no gap without a fault.
func FuzzWalk(f *testing.F) {
	sound := soundFile(f)
	f.Add(uint8(0), uint16(0), []byte{})
	for page := range uint8(len(sound) / usualPageSize) {
		f.Add(page, uint16(8), []byte{branchKind, 0, 0xFF, 0xFF})
	}
	f.Fuzz(func(t *testing.T, page uint8, offset uint16, patch []byte) {
		data := bytes.Clone(sound)
		copy(data[(int(page)*usualPageSize+int(offset)%usualPageSize)%len(data):], patch)

		file := Open(bytes.NewReader(data), int64(len(data)))
		buckets, complete := file.Buckets()
		for _, b := range buckets {
			var previous []byte
			file.Walk(b, Visitor{
				Sound: func(Entry) bool { return true },
				Gap:   func() { complete = false },
				Leaf: func(entries []Entry) {
					for _, e := range entries {
						if previous != nil && bytes.Compare(previous, e.Key) >= 0 {
							t.Errorf("%s has %q after %q", b.Name, e.Key, previous)
						}
						previous = e.Key
					}
				},
			})
		}
		file.CheckAccounts()
		for stray := range file.Strays() {
			if len(stray.Key)+len(stray.Value) > len(data) {
				t.Error("an entry is larger than the file")
			}
		}
		faults := file.Faults()
		if !complete && len(faults) == 0 {
			t.Error("there is a gap, and no fault")
		}
		if bytes.Equal(data, sound) && len(faults) > 0 {
			t.Errorf("the sound file has faults: %v", faults)
		}
	})
}
