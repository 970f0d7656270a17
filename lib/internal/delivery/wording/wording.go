// Package wording words what a person is told, in English or Korean.
package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

// How many characters of a user's text a notification shows.
const (
	nameLength    = 40
	senderLength  = 80
	subjectLength = 120
)

// A Voice words notices in one language, with times in one zone.
type Voice struct {
	Korean bool
	Zone   *time.Location
}

// For returns the voice of a preset.
func For(p triage.Preset, zone *time.Location) Voice {
	return Voice{Korean: p.Language == "ko", Zone: cmp.Or(zone, time.Local)}
}

func (v Voice) say(english, korean string) string {
	if v.Korean {
		return korean
	}
	return english
}

// Category names a category for people.
func (v Voice) Category(name string) string {
	switch name {
	case triage.Request:
		return v.say("Request", "요청")
	case triage.Appointment:
		return v.say("Event", "일정")
	case triage.EventChange:
		return v.say("Event change", "일정 변경")
	case triage.Deadline:
		return v.say("Deadline", "마감")
	case triage.Alert:
		return v.say("Alert", "경고")
	case item.Recovered:
		return v.say("Recovered", "복구")
	}
	return line(name, nameLength)
}

// Single words the notification of one routed record. The last line of the body
// holds the handle.
func (v Voice) Single(r *triage.Record) (title, body string) {
	title, lines := v.notice(r)
	return title, strings.Join(append(lines, "judge-route get "+r.Route.Handle), "\n")
}

// notice returns a notification's title, and the lines under it: the quote, then any notes.
func (v Voice) notice(r *triage.Record) (title string, lines []string) {
	title = v.Category(r.Verdict.Category)
	if r.Verdict.Unsure {
		title += "?"
	}
	if r.From != "" {
		title += v.say(" from ", " · ") + line(r.From, senderLength)
	}
	q := quoterOf(r)
	if r.Subject != "" {
		title += ": " + line(q.hide(r.Subject), subjectLength)
	}
	return title, append([]string{line(q.quote(), triage.MaxReason)}, v.Notes(r)...)
}

// Notes are what there is to say about a record besides its own words.
func (v Voice) Notes(r *triage.Record) (notes []string) {
	if when := v.When(r.Verdict.Event); when != "" && r.Verdict.Event.Clear {
		notes = append(notes, v.say("When: ", "일시: ")+when)
	} else if due := v.due(&r.Verdict); due != "" {
		notes = append(notes, v.say("Due ", "기한: ")+due)
	} else if when != "" {
		notes = append(notes, v.say("Mentions ", "언급된 날짜: ")+when)
	}
	if r.Route.Count > 1 {
		notes = append(notes, fmt.Sprintf(v.say("%d messages in this matter.", "같은 건의 메시지 %d개."), r.Route.Count))
	}
	if snoozed := v.snoozed(&r.Route); snoozed != "" {
		notes = append(notes, snoozed)
	}
	if note := v.calendarNote(&r.Route); note != "" {
		notes = append(notes, note)
	}
	if r.Route.MaybeRepeat {
		notes = append(notes, v.MaybeRepeat())
	}
	return notes
}

// calendarNote says what became of the calendar, if it was concerned.
func (v Voice) calendarNote(route *triage.Route) string {
	mayExist := slices.ContainsFunc(route.Deliveries, func(d triage.Delivery) bool {
		return d.Status == triage.Failed && d.MaybeRepeat
	})
	failing := slices.ContainsFunc(route.Deliveries, func(d triage.Delivery) bool { return d.Error != "" })
	switch {
	case route.Decision == triage.Notify && route.Why.ChangesEntry() && failing:
		return v.say("Your calendar is not changed yet.", "아직 캘린더에 반영되지 않았습니다.")
	case route.Why == triage.WhyEventMoved:
		return v.say("Changed in your calendar.", "캘린더에서 변경했습니다.")
	case route.Why == triage.WhyEventCancelled:
		return v.say("Removed from your calendar.", "캘린더에서 삭제했습니다.")
	case route.Decision == triage.Register && route.Why == triage.WhyKnownEvent:
		return v.say("Your calendar has it already; that entry was left as it is.", "이미 캘린더에 있어 그대로 두었습니다.")
	case route.Decision == triage.Register && route.Status == triage.Resolved && route.EventID == "":
		return v.say("It is not on your calendar.", "캘린더에 없는 일정입니다.")
	case route.EventID != "" && route.Why != triage.WhyKnownEvent:
		return v.say("Added to your calendar.", "캘린더에 등록했습니다.")
	case route.Why == triage.WhyCalendarUnchanged:
		return v.say("Your calendar was not changed.", "캘린더는 변경하지 않았습니다.")
	case mayExist:
		return v.say("It may be on your calendar: look before you add it.", "캘린더에 등록되었을 수 있으니 먼저 확인하세요.")
	case route.Why == triage.WhyCalendarFailed:
		return v.say("It could not be added to your calendar.", "캘린더에 등록하지 못했습니다.")
	case route.Decision == triage.Register && failing:
		return v.say("Not on your calendar yet.", "아직 캘린더에 등록되지 않았습니다.")
	case route.Decision == triage.Register:
		return v.say("It is to be added to your calendar.", "캘린더에 등록할 예정입니다.")
	}
	return ""
}

// MaybeRepeat is the mark on a notice that may have been sent before.
func (v Voice) MaybeRepeat() string {
	return v.say("(This may be a repeat.)", "(중복 알림일 수 있습니다.)")
}

// When words an occasion's date and time, or returns "".
func (v Voice) When(o *triage.Occasion) string {
	if o == nil {
		return ""
	}
	if o.Start.IsZero() {
		day, err := time.Parse(time.DateOnly, o.Date)
		if err != nil {
			return ""
		}
		return strings.TrimSpace(v.day(day) + " " + line(o.Time, len("15:04")))
	}
	when := v.day(o.Start) + o.Start.Format(" 15:04")
	if here := o.Start.In(v.Zone); here.Format(time.DateTime) != o.Start.Format(time.DateTime) {
		when += o.Start.Format(" UTC-07:00")
	}
	return when
}

// due words a verdict's due date, or returns "".
func (v Voice) due(verdict *triage.Verdict) string {
	if instant, err := time.Parse(time.RFC3339, verdict.Due); err == nil {
		return v.When(&triage.Occasion{Start: instant})
	}
	return v.When(&triage.Occasion{Date: verdict.Due})
}

func (v Voice) day(t time.Time) string {
	koreanWeekday := []rune("일월화수목금토")[t.Weekday()]
	return v.say(t.Format("Mon 2 Jan 2006"), fmt.Sprintf("%s (%c)", t.Format("2006년 1월 2일"), koreanWeekday))
}

// line makes text one line of at most n characters, with no secret and none that is invisible.
func line(text string, n int) string {
	// Secrets are found before the text is cut, which might leave half of one unknown.
	const longestSecret = 500
	text = maskSecrets(fmt.Sprintf("%.*s", 4*n+longestSecret, text))
	text = fmt.Sprintf("%.*s", 4*n, text) // enough, even if most of it is white space
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
	return prose.Shorten(strings.Join(strings.Fields(text), " "), n)
}

// Title returns a calendar entry's title.
func Title(r *triage.Record) string {
	title := cmp.Or(r.Verdict.Event.Title, r.Subject, Gist(r), r.Verdict.Category)
	return line(quoterOf(r).hide(title), subjectLength)
}
