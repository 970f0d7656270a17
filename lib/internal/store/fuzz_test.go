package store

import (
	"testing"

	"github.com/judge/judge/lib/internal/routing/item"
)

func FuzzParseCursor(f *testing.F) {
	f.Add(Cursor{FileID: "f", Feed: "a", Position: Position{Epoch: 1, Offset: 2, Mark: "x:y"}, Identity: "i", Location: 7}.String())
	f.Fuzz(func(t *testing.T, text string) {
		c, ok := ParseCursor(text)
		if !ok {
			return
		}
		again, ok := ParseCursor(c.String())
		if !ok || again.FileID != c.FileID || again.Feed != c.Feed || again.Position != c.Position {
			t.Errorf("%q is %+v, which reads back as %+v", text, c, again)
		}
	})
}

// Format 1 has no checksums, so its items reach the codec however they are damaged.
func FuzzDecodeItem(f *testing.F) {
	f.Add(encodeItem(&item.Item{ItemID: "1", Matter: 3, Deliveries: []item.Delivery{item.OwedTo(item.Stdout)}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		it, ok := decodeItem(1, data)
		if !ok {
			return
		}
		stored := encodeItem(&it)
		if again, ok := decodeItem(1, stored); !ok || again.Status != it.Status || len(again.Deliveries) != len(it.Deliveries) {
			t.Errorf("%+v reads back as %+v", it, again)
		}
	})
}
