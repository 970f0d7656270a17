package record_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

func drawText(t *rapid.T) string {
	sentence := rapid.SampledFrom([]string{
		"Your appointment is confirmed for tomorrow at 3pm.",
		"Your interview is confirmed for 20 April 2027 at 9:30am.",
		"Could you send me the report by Friday?",
		"내일 오후 3시에 회의가 확정되었습니다.",
		`Thanks & "goodbye" \ 😀`,
		"",
	})
	return strings.Join(rapid.SliceOfN(sentence, 1, 2).Draw(t, "sentences"), "\n")
}

// drawOptional returns one of the choices, or "".
func drawOptional(t *rapid.T, choices ...string) string {
	return rapid.SampledFrom(append(choices, "")).Draw(t, "optional")
}

func drawJSON(t *rapid.T, layout record.Layout) (triage.Message, error) {
	raw := "{" +
		drawOptional(t, `"id":7,`, `"Item ID":"a",`, `"item_id":12345678901234567890,`) +
		drawOptional(t, `"from":{"name":"Ana","email":"ana@example.com"},`, `"From":"Bo",`) +
		drawOptional(t, `"subject":["Re: ",{"text":"visit"}],`, `"Subject":"Hello",`) +
		drawOptional(t, `"received_at":1799908200,`, `"receivedAt":"2027-01-14 23:30",`, `"received_at":null,`) +
		drawOptional(t, `"revision":"stale",`, `"invitation":"theirs",`, `"extra":{"n":1.10},`, `"verdict":5,`) +
		fmt.Sprintf("%q:%q}", rapid.SampledFrom([]string{"text", "Body"}).Draw(t, "key"), drawText(t))
	return layout.Message([]byte(raw))
}

func drawMail(t *rapid.T, layout record.Layout) (triage.Message, error) {
	const invitation = "--b\nContent-Type: text/calendar\n\nBEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Review\n" +
		"DTSTART;TZID=Europe/Berlin:20270420T100000\nEND:VEVENT\nEND:VCALENDAR\n"
	raw := "From: Ana <ana@example.com>\n" +
		drawOptional(t, "Message-ID: <1@example.com>\n") +
		drawOptional(t, "Date: Thu, 14 Jan 2027 23:30:00 +0900\n", "Date: Thu, 14 Jan 2027 23:30:00 +0000\n") +
		drawOptional(t, "Subject: Visit\n", "Subject: caf\xe9\n") +
		"Content-Type: multipart/mixed; boundary=b\n\n--b\n" +
		drawOptional(t, "Content-Type: text/html; charset=utf-8\n") +
		"\n<p>" + drawText(t) + "</p>\n" + drawOptional(t, invitation) + "--b--\n"
	m, err := mail.Read(strings.NewReader(raw), mail.Options{Zone: layout.Zone})
	return m.Message, err
}

func TestClassifyingAClassifiedRecordChangesNothing(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	layout := record.Layout{Zone: zone}
	now := time.Date(2027, 1, 15, 12, 0, 0, 0, time.UTC)
	judge, err := pipeline.NewJudge(pipeline.ClassifyOptions{Zone: zone, Now: func() time.Time { return now }})
	if err != nil {
		t.Fatal(err)
	}
	classify := func(rt *rapid.T, m triage.Message, readErr error) []byte {
		r, err := judge.Classify(t.Context(), m)
		if readErr != nil || err != nil {
			rt.Fatal(readErr, err)
		}
		return record.Append(nil, &r)
	}
	for name, draw := range map[string]func(*rapid.T, record.Layout) (triage.Message, error){
		"JSON": drawJSON,
		"mail": drawMail,
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Check(t, func(rt *rapid.T) {
				m, err := draw(rt, layout)
				once := classify(rt, m, err)
				m, err = layout.Message(once)
				if twice := classify(rt, m, err); string(twice) != string(once) {
					rt.Fatalf("once  %s\ntwice %s", once, twice)
				}
			})
		})
	}
}
