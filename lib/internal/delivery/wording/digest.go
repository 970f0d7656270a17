package wording

import (
	"fmt"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// DigestItems is how many items a digest lists. With their length capped, that
// fits the tightest channel, which is Discord's 2,000 characters.
const DigestItems = 12

// A Digest is one notice about many items.
type Digest struct {
	Total   int
	Records []triage.Record // the first of them
	// Sources and Now are set for the digest that the user asks for.
	Sources     []store.Heard
	Now         time.Time
	MaybeRepeat bool
}

type digestRecord struct {
	Digest digestFields `json:"digest"`
}

type digestFields struct {
	Title       string        `json:"title"`
	Text        string        `json:"text"`
	Total       int           `json:"total"`
	Handles     []string      `json:"handles"`
	Sources     []store.Heard `json:"sources,omitempty"`
	MaybeRepeat bool          `json:"maybe_repeat,omitempty"`
}

// Digest words a digest.
func (v Voice) Digest(d Digest) triage.Notification {
	fields := digestFields{Total: d.Total, Handles: []string{}, Sources: d.Sources, MaybeRepeat: d.MaybeRepeat}
	var lines []string
	for _, r := range d.Records {
		lines = append(lines, v.digestLine(&r))
		fields.Handles = append(fields.Handles, r.Route.Handle)
	}
	if more := d.Total - len(d.Records); more > 0 {
		lines = append(lines, fmt.Sprintf(v.say("… and %d more.", "… 외 %d건."), more))
	}
	for _, heard := range d.Sources {
		format := v.say("%s last spoke %s ago.", "%s: 마지막 메시지 %s 전.")
		lines = append(lines, fmt.Sprintf(format, line(heard.Source, nameLength), clock.Brief(d.Now.Sub(heard.At))))
	}
	if d.MaybeRepeat {
		lines = append(lines, v.MaybeRepeat())
	}
	lines = append(lines, v.say("See all: ", "전체 보기: ")+"judge-route pending")
	fields.Title = v.digestTitle(d.Total)
	fields.Text = strings.Join(lines, "\n")
	record, _ := jsonl.Marshal(digestRecord{Digest: fields}) // strings, numbers and stored times
	return triage.Notification{
		Key:         "digest-" + triage.Hash(append(fields.Handles, fmt.Sprint(d.Total, d.Now.Unix()))...),
		Title:       fields.Title,
		Body:        fields.Text,
		MaybeRepeat: d.MaybeRepeat,
		Record:      record,
	}
}

func (v Voice) digestLine(r *triage.Record) string {
	const whoLength, whatLength = 24, 64
	who := ""
	if r.From != "" {
		who = " · " + line(r.From, whoLength)
	}
	return fmt.Sprintf("%s %s%s: %s", r.Route.Handle, v.Category(r.Verdict.Category), who, line(Gist(r), whatLength))
}

func (v Voice) digestTitle(total int) string {
	switch total {
	case 0:
		return v.say("Nothing needs you", "확인할 메시지가 없습니다")
	case 1:
		return v.say("1 message needs you", "확인할 메시지 1건")
	}
	return fmt.Sprintf(v.say("%d messages need you", "확인할 메시지 %d건"), total)
}

// Test is the notification that shows that a channel works.
func (v Voice) Test(now time.Time) triage.Notification {
	return triage.Notification{
		Key:    "test-" + triage.Hash(now.String()),
		Title:  v.say("Test from judge", "judge 테스트"),
		Body:   v.say("Notifications arrive here.", "알림이 이곳으로 옵니다."),
		Record: []byte(`{"test":true}`),
	}
}
