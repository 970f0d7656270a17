package record

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/triage"
)

const benchText = "Could you send me the report that we spoke of, before the board meets again?"

var benchVerdict = triage.Verdict{Category: "request", Action: true, PAction: 0.97, Reason: benchText, Backend: "local"}

func TestAPlainVerdictAgreesWithTheTags(t *testing.T) {
	got, ok := appendPlainVerdict(nil, benchVerdict)
	if want := appendJSON(nil, &benchVerdict); !ok || string(got) != string(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	read, ok := parsePlainVerdict(gjson.ParseBytes(got))
	if again := appendJSON(nil, &read); !ok || string(again) != string(got) {
		t.Errorf("read back as %s", again)
	}
}

func BenchmarkVerdict(b *testing.B) {
	b.Run("plain", func(b *testing.B) {
		var doc []byte
		for b.Loop() {
			doc, _ = appendPlainVerdict(doc[:0], benchVerdict)
			parsePlainVerdict(gjson.ParseBytes(doc))
		}
	})
	b.Run("tags", func(b *testing.B) {
		var doc []byte
		for b.Loop() {
			doc = appendJSON(doc[:0], &benchVerdict)
			_ = json.Unmarshal(doc, new(triage.Verdict), jsonOptions())
		}
	})
}

// BenchmarkPipe is what judge-classify and judge-route together do to one record.
func BenchmarkPipe(b *testing.B) {
	raw := []byte(`{"item_id":"0123456789abcdef","text":"` + benchText + `"}`)
	var piped, stored []byte
	for b.Loop() {
		m, _ := Layout{}.Message(raw)
		m.Identify()
		m.ReceivedAt = time.Unix(1799908200, 0)
		piped = Append(piped[:0], &triage.Record{Message: m, Verdict: benchVerdict})
		r, _ := Layout{}.Judged(piped, triage.Preset{})
		stored = AppendUnrouted(stored[:0], &r)
	}
}
