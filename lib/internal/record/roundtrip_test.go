package record

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/triage"
)

// fullMessage has a value in every field that a record carries.
func fullMessage() triage.Message {
	at := time.Date(2027, 1, 14, 15, 30, 0, 0, time.UTC)
	return triage.Message{
		Reading: triage.Reading{
			Layout: "grafana", Category: triage.Alert, Severity: triage.SeverityError, State: triage.StateOpen,
			Episode: "first", Machine: true,
		},
		Source: "mail", ItemID: "1", Revision: "of raw parts", From: "a", To: "b", Subject: "s", Thread: "t",
		Context: "c", Text: "Call me.", ReceivedAt: at, TimeAssumed: true, TimeOfReading: true, Truncated: true, Cursor: "9",
		Cc: "cc", InReplyTo: "0", Link: "https://x.example/1", Headers: map[string]string{"list-id": "l"},
		Flags:      []string{triage.FlagAnswered},
		Invitation: &triage.Invitation{Title: "i", Start: at},
		InvoiceDue: "2027-02-01",
	}
}

func TestARecordCarriesEveryFieldOfAMessage(t *testing.T) {
	want := fullMessage()
	for field, value := range reflect.ValueOf(want).Fields() {
		if value.IsZero() && field.Name != "Raw" && field.Name != "Origin" {
			t.Errorf("give Message.%s a row in the table, and a value in fullMessage", field.Name)
		}
	}
	want.Raw = Append(nil, &triage.Record{Message: want})
	got, err := Layout{}.Message(want.Raw)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestARevisionIsKeptOnlyWithItsText(t *testing.T) {
	written := string(Append(nil, &triage.Record{Message: fullMessage()}))
	for _, edit := range [][2]string{{"Call me.", "Call us."}, {`"s"`, `"z"`}, {"raw parts", "x"}, {"_check", "_x"}} {
		m, err := Layout{}.Message([]byte(strings.Replace(written, edit[0], edit[1], 1)))
		if err != nil || m.Revision != "" {
			t.Errorf("after %q: revision %q, %v", edit, m.Revision, err)
		}
	}
}

func TestAMailStoredWithNoCheckIsPrintedWithOne(t *testing.T) {
	const stored = `{"revision":"df18c4aa00000000","text":"Call me.","verdict":{"category":"request","action":true}}`
	r, err := Layout{}.Judged([]byte(stored), triage.Preset{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := Layout{}.Message(Append(nil, &r))
	if err != nil || m.Revision != "df18c4aa00000000" {
		t.Errorf("revision %q, %v", m.Revision, err)
	}
}

func TestAnyRawPassesThrough(t *testing.T) {
	const fields = `{"ticket":7,"team":{"a":["é x"]},`
	for raw, want := range map[string]string{
		`{"ticket": 7, "team": {"a": ["\u00e9 x"]}}`:                   fields,
		" {\n \"ticket\" : 7,\n \"team\" : {\n\"a\":[ \"é x\" ]}\n}\n": fields,
		"{\"a\xff\":\"\xff\"}":                                         "{\"a\uFFFD\":\"\uFFFD\",",
		`{"ticket":`:                                                   `{"raw":"{\"ticket\":",`,
		`[1]`:                                                          `{"raw":"[1]",`,
		`null`:                                                         `{"source"`,
		`{"invitation":"yes","truncated":3,"to":{"x":1}}`: `{"invitation":"yes","truncated":3,"to":{"x":1},`,
	} {
		got := Append(nil, &triage.Record{Message: triage.Message{Text: "x", Raw: []byte(raw)}})
		if !json.Valid(got) || !strings.HasPrefix(string(got), want) {
			t.Errorf("%q became %s", raw, got)
		}
	}
}

func TestEvidenceInAnotherShapePassesThroughUnread(t *testing.T) {
	for _, fields := range []string{
		`"cc":false,"in_reply_to":{"id":1},"link":{"href":"x"},"headers":[{"name":"a"}],"flags":7`,
		`"cc":3,"in_reply_to":null,"link":"javascript:alert(1)","headers":{"a":["b"]},"flags":[1]`,
		`"link":"https://bank.example@thief.example/"`,
	} {
		m, err := Layout{}.Message([]byte(`{` + fields + `,"text":"x"}`))
		if err != nil || m.Cc+m.InReplyTo+m.Link != "" || m.Headers != nil || m.Flags != nil {
			t.Errorf("%s: read as %+v, %v", fields, m, err)
		}
		if got := Append(nil, &triage.Record{Message: m}); !strings.HasPrefix(string(got), `{`+fields) {
			t.Errorf("%s became %s", fields, got)
		}
	}
}

func TestHeadersAreReadInAnyLetterCase(t *testing.T) {
	const fields = `{"headers":{"List-ID":"dev"},"cc":["a","b"]`
	m, err := Layout{}.Message([]byte(fields + `,"text":"x"}`))
	if err != nil || m.Headers["list-id"] != "dev" || m.Cc != "a, b" {
		t.Errorf("%+v, %v", m, err)
	}
	if got := Append(nil, &triage.Record{Message: m}); !strings.HasPrefix(string(got), fields) {
		t.Errorf("it became %s", got)
	}
}

func TestAnotherProgramsVerdict(t *testing.T) {
	layout := Layout{Zone: time.FixedZone("", 3600)}
	for _, tt := range []struct{ members, path, want, err string }{
		{members: `"mine":[1]`, path: "mine", want: "[1]"},
		{members: `"mine":[1]`, path: "action", want: "true"},
		{members: `"unsure":"true","reason":5`, path: "unsure", want: "true"},
		{members: `"event":{"start":"2027-01-14 15:30","end":""}`, path: "event.start", want: `"2027-01-14T15:30:00+01:00"`},
		{members: `"p_action":"secret"`, err: "verdict.p_action: must be a number;"},
		{members: `"event":{"clear":"secret"}`, err: "verdict.event: clear: must be true or false;"},
		{members: `"event":"secret"`, err: "verdict.event: not an object;"},
	} {
		r, err := layout.Judged([]byte(`{"verdict":{"category":"request",`+tt.members+`}}`), triage.ScheduleEN())
		if tt.err != "" {
			if err == nil || !strings.HasPrefix(err.Error(), tt.err) {
				t.Errorf("%s: got %v", tt.members, err)
			}
			continue
		}
		got := gjson.GetBytes(Append(nil, &r), "verdict."+tt.path).Raw
		if err != nil || got != tt.want {
			t.Errorf("%s: %s is %s, %v", tt.members, tt.path, got, err)
		}
	}
}

func TestATimeOutsideRFC3339DoesNotCostTheRecord(t *testing.T) {
	event := &triage.Occasion{Title: "t", Start: time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)}
	written := Append(nil, &triage.Record{Verdict: triage.Verdict{Category: "event", Event: event}})
	if r, err := (Layout{}).Judged(written, triage.Preset{}); err != nil || r.Verdict.Event.Title != "t" {
		t.Errorf("%s: %v", written, err)
	}
}

// The public type reads and writes by its tags, and must agree with the table.
func TestTheGoAPIReadsAndWritesWhatTheStagesDo(t *testing.T) {
	full := triage.Record{
		Message: fullMessage(),
		Verdict: triage.Verdict{
			Category: triage.Request, Action: true, PAction: 0.9, Reason: "<b>", Priority: triage.Now, Due: "2027-01-15",
			Event: &triage.Occasion{Date: "2027-01-15"}, Evidence: triage.FromVIP | triage.Urgent, Backend: "local",
		},
		Route: triage.Route{
			Decision: triage.Notify, Why: triage.WhyNeedsAction, Status: triage.Notified, Handle: "kqvrk",
			Deliveries: []triage.Delivery{{Channel: "ntfy", Status: triage.Sent}},
		},
	}
	records := []triage.Record{full}
	for _, raw := range []string{
		`{"id":9007199254740993,"body":"Call me.","price":1.50,"Text":"own","received_at":1799999999}`,
		`{"text":"x","from":{"name":"Ana","email":"a@x.example"},"to":["b","c"],"cc":7,"thread":42.0,"in_reply_to":41}`,
		`{"text":"x","subject":["a","b"],"context":{"k":1},"link":"javascript:x","headers":{"List-Id":"l"},"cursor":5}`,
		`{"text":"x","flags":3,"headers":[1],"layout":"wide","invitation":"yes","truncated":"no","from":null}`,
	} {
		m, err := Layout{Zone: time.UTC}.Message([]byte(raw))
		if err != nil {
			t.Fatal(err)
		}
		m.Identify()
		records = append(records, triage.Record{Message: m, Verdict: full.Verdict})
	}
	for _, want := range records {
		want.Raw = Append(nil, &want)
		var got triage.Record
		err := json.Unmarshal(want.Raw, &got)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", want.Raw, err, diff)
		}
		if written, err := got.MarshalJSON(); err != nil || string(written) != string(want.Raw) {
			t.Errorf("read %s\nwrote %s, %v", want.Raw, written, err)
		}
	}
}
