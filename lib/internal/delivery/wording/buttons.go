package wording

import (
	"fmt"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Label names a button.
func (v Voice) Label(choice item.Choice) string {
	s := [item.Choices]saying{
		item.Done:     {english: "Done", korean: "완료"},
		item.Tomorrow: {english: "Tomorrow", korean: "내일"},
		item.NotForMe: {english: "Not for me", korean: "내 일 아님"},
	}[choice]
	return v.say(s.english, s.korean)
}

// ForPhone is Single for a channel with buttons. Its last line is the bare handle, since a
// phone runs no command.
func (v Voice) ForPhone(r *triage.Record, isReminder bool) (title, body string) {
	shown := *r
	shown.Route.SnoozedUntil = time.Time{} // a snooze is over by the time that anything is sent
	title, lines := v.notice(&shown)
	if isReminder {
		title = v.say("Reminder · ", "다시 알림 · ") + title
	}
	return title, strings.Join(append(lines, r.Route.Handle), "\n")
}

// Withdrawn words what stands in the place of a notification whose buttons have had their use.
func (v Voice) Withdrawn(r *triage.Record) (title, body string) {
	title, lines := v.notice(r)
	last := r.Route.Handle
	if r.Route.ResolvedBy == triage.ClosedByMute {
		last = v.say("To undo: ", "되돌리기: ") + "judge-route reopen " + last
	}
	return v.Outcome(r.Route), strings.Join([]string{title, lines[0], last}, "\n")
}

// Outcome says in a few words how an item stands after a press, or after it has closed.
func (v Voice) Outcome(route triage.Route) string {
	switch {
	case route.ResolvedBy == triage.ClosedByUser:
		return v.say("✓ Done.", "✓ 완료했습니다.")
	case route.ResolvedBy == triage.ClosedByMute:
		return v.say("✓ Not for you.", "✓ 내 일이 아닙니다.")
	case !item.IsPending(route.Status):
		return strings.TrimSpace("✓ " + v.closer(route.ResolvedBy))
	case !route.SnoozedUntil.IsZero():
		return v.snoozed(&route)
	case route.Count == 0: // it is open, and is not its matter's row
		return v.say("✓ A later message stands for it.", "✓ 이후 메시지로 이어집니다.")
	}
	return v.say("It is back on your list.", "다시 목록에 있습니다.")
}

// NotYours answers a stranger's press.
func (v Voice) NotYours() string {
	return v.say("Only this chat's administrators can do that.", "이 대화방의 관리자만 누를 수 있습니다.")
}

// Link returns what a tap on a record's notification opens, or "". That is never an address
// which holds a secret, or which a tap could use up.
func Link(r *triage.Record) string {
	const longest = 1000 // bytes; a push has about 4,000 in all
	if len(r.Link) > longest || !triage.IsLink(r.Link) {
		return ""
	}
	if maskSecrets(r.Link) != r.Link || quoterOf(r).hide(r.Link) != r.Link {
		return ""
	}
	return r.Link
}

// DeadButtons is the news that a channel's presses cannot be collected.
func (v Voice) DeadButtons(to item.Destination, c store.Collection, now time.Time) triage.Record {
	since := c.FailingSince.In(v.Zone)
	format := v.say("The buttons on %s have not worked since %s: %s", "%s의 버튼이 %s부터 동작하지 않습니다: %s")
	text := fmt.Sprintf(format, to.Channel, v.day(since)+since.Format(" 15:04"), c.LastError)
	return own(fmt.Sprintf("buttons-%s-%d", to.Target, since.Unix()), triage.Alert, text, now)
}
