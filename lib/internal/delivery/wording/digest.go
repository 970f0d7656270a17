package wording

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// DigestItems is how many items a digest names. With their length capped, that
// fits the tightest channel, which is Discord's 2,000 characters.
const DigestItems = 12

// A Digest is one notice about many items.
type Digest struct {
	// Total counts the items that need the user, named or not.
	Total    int
	Sections []Section
	// Dismissed, Sources and Now are set for the digest that the user asks for.
	Dismissed   int // in the last day
	Sources     []store.Heard
	Now         time.Time
	MaybeRepeat bool
}

// A Section is the items of one kind.
type Section struct {
	Heading Heading
	Total   int
	Records []triage.Record // the first of them
}

// A Heading names a section.
type Heading int

// The headings, in order.
const (
	Unheaded Heading = iota // the one section of a burst's digest
	DueSoon
	PeopleWaiting
	Others
	Awaited // the user's own questions
	Doubtful
	NoHurry

	// Headings is how many there are.
	Headings int = iota
)

// heading returns a section's name for programs, and its title.
func (v Voice) heading(h Heading) (name, title string) {
	switch h {
	case DueSoon:
		return "due_soon", v.say("Due soon", "마감 임박")
	case PeopleWaiting:
		return "people_waiting", v.say("People waiting for you", "답을 기다리는 사람")
	case Others:
		return "others", v.say("Alerts and notices", "경고와 알림")
	case Awaited:
		return "waiting_for", v.say("You are waiting for", "내가 기다리는 답")
	case Doubtful:
		return "doubtful", v.say("Doubtful", "불확실")
	case NoHurry:
		return "no_hurry", v.say("No hurry", "급하지 않음")
	}
	return "", ""
}

// Trim cuts the sections down to DigestItems records in all. They take turns, so
// that a long one crowds out no other.
func (d *Digest) Trim() {
	kept := make([]int, len(d.Sections))
	room := DigestItems
	for turn := range DigestItems {
		for i, s := range d.Sections {
			if room > 0 && turn < len(s.Records) {
				kept[i]++
				room--
			}
		}
	}
	for i := range d.Sections {
		d.Sections[i].Records = d.Sections[i].Records[:kept[i]]
	}
}

// Handles are those of the pending items that the digest names.
func (d *Digest) Handles() []string {
	handles := []string{}
	for _, s := range d.Sections {
		if s.Heading != Awaited {
			handles = append(handles, s.handles()...)
		}
	}
	return handles
}

func (s Section) handles() []string {
	handles := make([]string, len(s.Records))
	for i := range s.Records {
		handles[i] = s.Records[i].Route.Handle
	}
	return handles
}

type digestRecord struct {
	Digest digestFields `json:"digest"`
}

type digestFields struct {
	Title       string          `json:"title"`
	Text        string          `json:"text"`
	Total       int             `json:"total"`
	Handles     []string        `json:"handles"`
	Sections    []sectionFields `json:"sections,omitempty"`
	Dismissed   int             `json:"dismissed,omitempty"`
	Sources     []store.Heard   `json:"sources,omitempty"`
	MaybeRepeat bool            `json:"maybe_repeat,omitempty"`
}

type sectionFields struct {
	Name    string   `json:"name"`
	Total   int      `json:"total"`
	Handles []string `json:"handles"`
}

// Digest words a digest.
func (v Voice) Digest(d Digest) triage.Notification {
	fields := digestFields{
		Title: v.digestTitle(d.Total), Total: d.Total, Handles: d.Handles(),
		Dismissed: d.Dismissed, Sources: d.Sources, MaybeRepeat: d.MaybeRepeat,
	}
	var lines []string
	for _, s := range d.Sections {
		if name, title := v.heading(s.Heading); name != "" {
			fields.Sections = append(fields.Sections, sectionFields{Name: name, Total: s.Total, Handles: s.handles()})
			lines = append(lines, fmt.Sprintf("%s (%d):", title, s.Total))
		}
		for i := range s.Records {
			lines = append(lines, v.digestLine(&s.Records[i], s.Heading))
		}
		if more := s.Total - len(s.Records); more > 0 {
			lines = append(lines, fmt.Sprintf(v.say("… and %d more.", "… 외 %d건."), more))
		}
	}
	if d.Dismissed > 0 {
		lines = append(lines, fmt.Sprintf(v.say("Dismissed in the last day: %d.", "지난 하루 동안 거른 메시지: %d건."), d.Dismissed))
	}
	for _, heard := range d.Sources {
		format := v.say("Last message from the source %s: %s ago.", "%s: 마지막 메시지 %s 전.")
		lines = append(lines, fmt.Sprintf(format, line(heard.Source, nameLength), clock.Brief(d.Now.Sub(heard.At))))
	}
	if d.MaybeRepeat {
		lines = append(lines, v.MaybeRepeat())
	}
	lines = append(lines, v.say("See all: ", "전체 보기: ")+"judge-route pending")
	fields.Text = strings.Join(lines, "\n")
	record, _ := jsonl.Marshal(digestRecord{Digest: fields}) // strings, numbers and stored times
	return triage.Notification{
		Key:         "digest-" + triage.Hash(append(d.Handles(), fmt.Sprint(d.Total, d.Now.Unix()))...),
		Title:       fields.Title,
		Body:        fields.Text,
		MaybeRepeat: d.MaybeRepeat,
		Record:      record,
	}
}

func (v Voice) digestLine(r *triage.Record, under Heading) string {
	const whoLength, whatLength = 24, 64
	kind := v.Category(r.Verdict.Category)
	who := NameOf(r.From)
	switch under {
	case DueSoon:
		kind = cmp.Or(v.due(&r.Verdict), kind)
	case Awaited:
		kind = v.day(r.ReceivedAt.In(v.Zone))
		who = NameOf(r.To)
	}
	if who != "" {
		kind += " · " + line(who, whoLength)
	}
	return fmt.Sprintf("%s %s: %s", r.Route.Handle, kind, line(Gist(r), whatLength))
}

// NameOf leaves out the address of somebody who has a name, and all but the first of several.
func NameOf(person string) string {
	name, rest, _ := strings.Cut(person, "<")
	address, _, _ := strings.Cut(rest, ">")
	return cmp.Or(strings.Trim(name, `" `), strings.TrimSpace(address))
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
