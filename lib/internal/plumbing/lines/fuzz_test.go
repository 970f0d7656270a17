package lines

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func FuzzReader(f *testing.F) {
	f.Add("one\r\n\x00\x00two\n\n한글 is too long\nlast", uint8(7))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		limit := 1 + int(room)
		r := NewReader(strings.NewReader(text), Options{Limit: limit})
		for written := range strings.Lines(text) {
			line, err := r.Next()
			if err != nil || len(line.Text) > limit || !strings.HasPrefix(strings.TrimLeft(written, "\x00"), string(line.Text)) {
				t.Fatalf("%q was read as %q, %v", written, line.Text, err)
			}
		}
		_, err := r.Next()
		if offset, _ := r.Position(); !errors.Is(err, io.EOF) || offset != int64(len(text)) {
			t.Errorf("ended at %d of %d bytes, with %v", offset, len(text), err)
		}
	})
}
