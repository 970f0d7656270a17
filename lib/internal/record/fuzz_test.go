package record

import (
	"encoding/json"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// readsAsJSON checks that whatever messages l finds in an object can be written as records.
func readsAsJSON(t *testing.T, l Layout, raw []byte) {
	if !utf8.Valid(raw) || !json.Valid(raw) || raw[0] != '{' {
		return
	}
	messages, _, _ := l.AppendMessages(nil, jsonl.Compact(raw))
	for _, m := range messages {
		m.Identify()
		if out := Append(nil, &triage.Record{Message: m}); !json.Valid(out) || !utf8.Valid(out) {
			t.Errorf("%s became %s", raw, out)
		}
	}
}

func FuzzToolsRecords(f *testing.F) {
	l := withTools(f, Layout{})
	eachShape(f, func(raw, _ string) { f.Add([]byte(raw)) })
	f.Fuzz(func(t *testing.T, raw []byte) { readsAsJSON(t, l, raw) })
}

func FuzzOwnLayout(f *testing.F) {
	for _, builtin := range withTools(f, Layout{}).Tools.Layouts() {
		written, err := jsonl.Marshal(builtin)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(written, []byte(`{"text":"a <b|c>","msg":"d","level":"error","alerts":[{"labels":{"e":1}}]}`))
	}
	f.Fuzz(func(t *testing.T, written, raw []byte) {
		var own layout.Layout
		if json.Unmarshal(written, &own) != nil {
			return
		}
		tools, err := layout.NewSet([]layout.Layout{own})
		if err == nil {
			tools, err = tools.Force(own.Name)
		}
		if err == nil {
			readsAsJSON(t, Layout{Tools: tools, Zone: time.UTC}, raw)
		}
	})
}
