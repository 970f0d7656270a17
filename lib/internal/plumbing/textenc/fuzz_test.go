package textenc

import (
	"bytes"
	"io"
	"testing"
	"testing/iotest"
)

// A pipe may end a read inside a character, or inside the byte-order mark.
func FuzzReadsAreJoined(f *testing.F) {
	for _, seed := range []string{"\xef\xbb\xbfa", "\xff\xfea\x00\x3d\xd8", "\xfe\xff\x00a", "\xc7\xd1\xb1", "\x82\xa0\xff"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"", "euc-kr", "shift_jis", "windows-1252"} {
			e, err := Lookup(name)
			if err != nil {
				t.Fatal(err)
			}
			whole, wholeErr := io.ReadAll(e.NewReader(bytes.NewReader(data)))
			pieces, piecesErr := io.ReadAll(e.NewReader(iotest.OneByteReader(bytes.NewReader(data))))
			if wholeErr != nil || piecesErr != nil || !bytes.Equal(whole, pieces) {
				t.Errorf("%s: %q, %v at once, and %q, %v a byte at a time", name, whole, wholeErr, pieces, piecesErr)
			}
		}
	})
}
