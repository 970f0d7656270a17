package format

import (
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/internal/record"
)

func TestAPositionPassesAGroupOnlyWithItsLastMessage(t *testing.T) {
	const (
		receipt = `{"type":"m.receipt","content":{}}` + "\n"
		group   = `{"receiver":"r","alerts":[{"labels":{"alertname":"A"}},{"labels":{"alertname":"B"}}]}` + "\n"
	)
	tools, err := layout.NewSet(nil)
	if err != nil {
		t.Fatal(err)
	}
	o := Options{Layout: record.Layout{Zone: time.UTC, Tools: tools}}
	r := o.Resume(Input{Reader: strings.NewReader(receipt + group)}, Start{Head: []byte(receipt)})
	afterReceipt := int64(len(receipt) - 1)
	for _, want := range []struct {
		text   string
		offset int64
	}{{text: "", offset: afterReceipt}, {text: "A", offset: afterReceipt}, {text: "B", offset: afterReceipt + int64(len(group))}} {
		m, err := r.Next()
		offset, _ := r.Position()
		if err != nil || m.Text != want.text || m.Skipped != (want.text == "") || offset != want.offset {
			t.Errorf("got %q at %d (%v), want %q at %d", m.Text, offset, err, want.text, want.offset)
		}
	}
}
