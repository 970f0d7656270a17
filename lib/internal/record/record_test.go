package record

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

func TestMessage(t *testing.T) {
	for _, tt := range []struct {
		layout Layout
		raw    string
		want   triage.Message
		err    string
	}{
		{raw: `{"Body":"a\nb","ID":12345678901234567890,"From":"x"}`, want: triage.Message{Text: "a\nb", ItemID: "12345678901234567890", From: "x"}},
		{raw: `{"text":"","content":"c","item_id":null,"message_id":"m","revision":"7"}`, want: triage.Message{Text: "c", ItemID: "m"}},
		{raw: `{"subject":"only"}`, want: triage.Message{Subject: "only"}},
		{raw: `{"text":null}`},
		{raw: `{"text":"","message":{"photo":1}}`},
		{raw: `{"content":[{"type":"image"}]}`},
		{raw: `{"content":[{"type":"paragraph","value":"x"}]}`, err: "--text-path"},
		{raw: `{"subject":null,"snippet":"x"}`, err: "--text-path"},
		{layout: Layout{Text: "bdy"}, raw: `{"subject":"s","body":"x"}`, err: `no text at "bdy"`},
		{raw: `{"text":["see ",{"type":"link","text":"this"}]}`, want: triage.Message{Text: "see this"}},
		{raw: `{"text":"t","from":{"name":"A","email":"a@x"},"to":["b@x",{"address":"c@x"}]}`, want: triage.Message{Text: "t", From: "A <a@x>", To: "b@x, c@x"}},
		{
			layout: Layout{Text: "m.t", ID: "m.n", From: "u.0", Time: "ts"}, raw: `{"m":{"t":"hi","n":1},"u":["a"],"ts":"1799908200"}`,
			want: triage.Message{Text: "hi", ItemID: "1", From: "a", ReceivedAt: time.Unix(1799908200, 0).UTC()},
		},
		{raw: `{"note":"x","id":1}`, err: "has: note, id); point --text-path"},
		{raw: `{"message":{"text":"x"}}`, err: "an object"},
		{raw: `{"messages":[{"text":"x"}]}`, err: "--records-path messages"},
		{raw: `{"text":"x","received_at":"03/04/2027"}`, err: "RFC 3339"},
		{raw: `{"text":"x","id":{}}`, err: "--id-path"},
	} {
		got, err := tt.layout.Message([]byte(tt.raw))
		if got.Raw = nil; tt.err == "" && (err != nil || !reflect.DeepEqual(got, tt.want)) || tt.err != "" && (err == nil || !strings.Contains(err.Error(), tt.err)) {
			t.Errorf("%s: got %+v, %v", tt.raw, got, err)
		}
	}
}

// Callers marshal these types with encoding/json, and must get the same.
func TestAppendAgreesWithTheTags(t *testing.T) {
	at := time.Date(2027, 1, 14, 15, 30, 0, 0, time.FixedZone("", 9*3600))
	r := triage.Record{
		Message: triage.Message{Source: "s", ItemID: "1", Revision: "r", Text: "<한>", ReceivedAt: at, Raw: []byte(`{"n":12345678901234567890,"id":1,"route":5}`)},
		Verdict: triage.Verdict{Category: "event", Action: true, PAction: 0.97, Unsure: true, Reason: "\"", Backend: "b", Fallback: "f",
			Event: &triage.Occasion{Title: "t", Date: "d", Time: "h", Start: at, End: at, Clear: true}},
		Route: triage.Route{Decision: "d", Why: "w", Status: "s", Handle: "h", EventID: "e", Repeat: true, MaybeRepeat: true,
			Deliveries: []triage.Delivery{{Channel: "c", Status: "s", ID: "i", Digest: true, MaybeRepeat: true, Error: "e"}, {}}},
	}
	verdict, _ := jsonl.Marshal(r.Verdict)
	route, _ := jsonl.Marshal(r.Route)
	want := `{"n":12345678901234567890,"id":1,"source":"s","item_id":"1","revision":"r",` +
		`"revision_check":"` + triage.Hash("r", "", "<한>") + `","text":"<한>","received_at":"2027-01-14T15:30:00+09:00",` +
		`"verdict":` + string(verdict) + `,"route":` + string(route) + `}`
	if got := string(Append(nil, &r)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAVerdictPassesThroughUnlessItIsChanged(t *testing.T) {
	const verdict = `{"mine":1,"category":"request","action":true,"event":{"start":"2027-01-14T15:30:00+09:00"}}`
	r, err := Layout{}.Judged([]byte(`{"text":"x","verdict":`+verdict+`}`), triage.ScheduleEN())
	if got := string(AppendUnrouted(nil, &r)); err != nil || !r.Verdict.Action || !strings.Contains(got, verdict) {
		t.Errorf("got %s, %v", got, err)
	}
	r.Verdict.Category = "noise"
	if got := string(AppendUnrouted(nil, &r)); !strings.Contains(got, `"category":"noise"`) {
		t.Errorf("got %s", got)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte(`{"Text":["a",{"text":"b"}],"id":1,"from":{"name":"x"},"received_at":1799908200,"k\n":[]}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if !utf8.Valid(raw) || !json.Valid(raw) || raw[0] != '{' {
			return
		}
		m, err := Layout{}.Message(jsonl.Compact(raw))
		if err != nil {
			return
		}
		m.Identify()
		out := Append(nil, &triage.Record{Message: m, Verdict: triage.Verdict{Category: "c"}})
		back, err := Layout{}.Judged(out, triage.Preset{})
		if !json.Valid(out) || err != nil || back.ItemID != m.ItemID || back.Source != m.Source || back.Revision != m.Revision || back.Text != m.Text {
			t.Errorf("%s became %s: %v", raw, out, err)
		}
	})
}
