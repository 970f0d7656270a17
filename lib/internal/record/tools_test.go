package record

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/triage"
)

func withTools(t testing.TB, l Layout) Layout {
	t.Helper()
	tools, err := layout.NewSet(nil)
	if err != nil {
		t.Fatal(err)
	}
	l.Tools = tools
	l.Zone = time.UTC
	return l
}

func readAll(t *testing.T, l Layout, raw string) (messages []triage.Message, skipped int) {
	t.Helper()
	messages, skipped, err := l.AppendMessages(nil, []byte(raw))
	if err != nil {
		t.Fatalf("%s: %v", raw, err)
	}
	return messages, skipped
}

// summary is a message in the form of testdata/feeds/shapes.txt.
func summary(m *triage.Message) string {
	said := fmt.Sprint(m.Reading.Layout, " ", m.Reading.Severity, " ", m.Reading.State)
	if m.Reading.Machine {
		said += " machine"
	}
	if m.HasFlag(triage.FlagSent) {
		said += " mine"
	}
	var at string
	if !m.ReceivedAt.IsZero() {
		at = m.ReceivedAt.UTC().Format(time.TimeOnly)
	}
	parts := []string{strings.Join(strings.Fields(said), " "), m.ItemID, m.From, m.Thread, at, m.Text}
	return strings.ReplaceAll(strings.Join(parts, " | "), "\n", "⏎")
}

// eachShape yields the records of shapes.txt, each with its summaries.
func eachShape(t testing.TB, test func(raw, want string)) {
	shapes, err := os.ReadFile(testenv.Path("testdata", "feeds", "shapes.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for block := range strings.SplitSeq(strings.ReplaceAll(string(shapes), "\r\n", "\n"), "\n\n") {
		if start := strings.IndexByte(block, '{'); start >= 0 {
			raw, want, _ := strings.Cut(strings.TrimSpace(block[start:]), "\n")
			test(raw, want)
		}
	}
}

func TestEachToolsShapesAreRead(t *testing.T) {
	l := withTools(t, Layout{})
	eachShape(t, func(raw, want string) {
		messages, skipped := readAll(t, l, raw)
		var lines []string
		for i := range messages {
			lines = append(lines, "=> "+summary(&messages[i]))
		}
		if len(messages) == 0 && skipped > 0 {
			lines = []string{"=> skipped"}
		}
		if got := strings.Join(lines, "\n"); got != want {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", raw, got, want)
		}
	})
}

func TestAToolsRecordReadsBackTheSame(t *testing.T) {
	l := withTools(t, Layout{})
	eachShape(t, func(raw, _ string) {
		messages, _ := readAll(t, l, raw)
		for _, m := range messages {
			m.Identify()
			written := Append(nil, &triage.Record{Message: m, Verdict: triage.Verdict{Category: triage.Info}})
			again, _ := readAll(t, l, string(written))
			again[0].Identify()
			for _, reading := range []*triage.Message{&m, &again[0]} {
				reading.Raw = nil
				reading.ReceivedAt = reading.ReceivedAt.UTC()
			}
			if len(again) != 1 || !reflect.DeepEqual(again[0], m) {
				t.Errorf("%s\nreads back as %+v,\nnot as        %+v", written, again, m)
			}
		}
	})
}

func TestALoggersOwnKeysAreKeptAside(t *testing.T) {
	const line = `{"time":"2027-01-11T01:00:00Z","level":"ERROR","msg":"charge","source":"bank","from":"EUR","route":"/pay"}`
	messages, _ := readAll(t, withTools(t, Layout{}), line)
	got := gjson.GetBytes(messages[0].Raw, "[slog_source,slog_from,slog_route,source,route]").Raw
	if want := `["bank","EUR","/pay"]`; got != want || messages[0].Source != "" {
		t.Errorf("got %s in the source %q, want %s in none", got, messages[0].Source, want)
	}
}

func TestPathsGiveTheIdentityThatTheyDoWithNoLayout(t *testing.T) {
	for raw, paths := range map[string]Layout{
		`{"type":"message","ts":"1799629200.000100","channel":"C1","text":"a &amp; b","user_profile":{"real_name":"Ivo"}}`: {
			ID: "ts", Time: "ts", From: "user_profile.real_name",
		},
		`{"type":"message","ts":"1799629200.000100","text":"","attachments":[{"text":"failed"}]}`: {ID: "ts"},
		`{"id":2,"type":"message","date_unixtime":"1799629200","from":"Ivo","text":["a",{"type":"bold","text":"b"}]}`: {
			Listed: true, Time: "date_unixtime",
		},
		`{"level":50,"time":1799629200000,"hostname":"alder","msg":"no disk"}`:                   {Text: "msg", Time: "time"},
		`{"receiver":"ops","groupKey":"g","title":"Two","alerts":[{"labels":{}},{"labels":{}}]}`: {Text: "title", ID: "groupKey"},
	} {
		want, _ := readAll(t, paths, raw)
		got, _ := readAll(t, withTools(t, paths), raw)
		want[0].Identify()
		got[0].Identify()
		if len(got) != 1 || got[0].ItemID != want[0].ItemID || got[0].Revision != want[0].Revision {
			t.Errorf("%s\ngot %+v\nwant %+v", raw, got, want)
		}
	}
}

func TestPlainRecordsLooseEnds(t *testing.T) {
	l := Layout{Zone: time.UTC}
	for raw, want := range map[string]string{
		`{"id":42.0,"description":"a"}`: " | 42 |  |  |  | a",
		`{"id":42.5,"msg":"a"}`:         " | 42.5 |  |  |  | a",
		`{"id":"42.0","text":"a"}`:      " | 42.0 |  |  |  | a",
		`{"text":"a","received_at":"2027-01-11T09:30:00+01:00[Europe/Paris]"}`: " |  |  |  | 08:30:00 | a",
		`{"text":"a","received_at":"2027-01-11T09:30[Asia/Seoul][u-ca=iso]"}`:  " |  |  |  | 00:30:00 | a",
	} {
		messages, _ := readAll(t, l, raw)
		if got := summary(&messages[0]); got != want {
			t.Errorf("%s is read as %q, want %q", raw, got, want)
		}
	}
	if m, err := l.Message([]byte(`{"subject":{"label":"Tidy the shed?"}}`)); err == nil {
		t.Errorf("an object in subject was read as %q", m.Subject)
	}
}
