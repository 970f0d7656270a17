package matter_test

import (
	"context"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

var room = step{after: time.Hour, re: 1, from: ana, text: "And can you book the room?", want: pushed}

func (u *user) do(edit func(inbox.Ref) (triage.Record, error), place int) {
	u.Helper()
	_, err := edit(ref(place))
	u.check(err)
}

func TestResolvingAnyMessageClosesItsMatter(t *testing.T) {
	u := newUser(t)
	u.tell(1, slides, room)
	u.do(u.inbox().Resolve, 1)
	u.expectPending("")
	u.expectClosed(2, triage.ClosedByUser)
	u.do(u.inbox().Reopen, 2)
	u.expectPending("2×2")
}

func TestMutingLastsUntilReopened(t *testing.T) {
	u := newUser(t)
	u.tell(1, slides)
	u.do(u.inbox().Mute, 1)
	u.tell(2, step{after: time.Hour, re: 1, from: bo, text: "Can you book the room?", want: "dismiss muted"})
	u.expectPending("")
	u.do(u.inbox().Reopen, 1)
	u.tell(3, step{after: 2 * time.Hour, re: 2, from: bo, text: "Can you order lunch?", want: pushed})
}

func TestMutingABillDoesNotHideTheNext(t *testing.T) {
	u := newUser(t)
	u.tell(1, bill)
	u.do(u.inbox().Mute, 1)
	reminder := bill
	reminder.after = day
	reminder.want = "dismiss muted"
	next := step{after: 30 * day, from: water, subject: bill.subject, text: "Your bill is £70.", category: triage.Deadline, want: pushed}
	u.tell(2, reminder, next)
}

func TestASnoozeEndsByTheClockOrANewAsk(t *testing.T) {
	u := newUser(t)
	u.tell(1, slides)
	_, err := u.inbox().Snooze(ref(1), monday.Add(5*day))
	u.check(err)
	u.tell(2, step{after: 4 * day, re: 1, from: ana, text: "Any update?", want: folded})
	u.expectPending("")
	u.now = monday.Add(5 * day)
	u.expectPending("1×2")

	_, err = u.inbox().Snooze(ref(2), monday.Add(9*day))
	u.check(err)
	u.expectPending("")
	u.tell(3, step{after: 6 * day, re: 2, from: ana, text: "Can you book the room?", want: pushed})
	u.expectPending("3×3")
}

func TestAFlagClosesWhatIsSnoozed(t *testing.T) {
	u := newUser(t)
	u.tell(1, slides)
	_, err := u.inbox().Snooze(ref(1), monday.Add(day))
	u.check(err)
	u.flag(triage.ClosedByAnswered)
	u.expectClosed(1, triage.ClosedByAnswered)
}

func TestAFlagClosesItsMailAndNoLaterAsk(t *testing.T) {
	u := newUser(t)
	u.tell(1, slides, room)
	u.flag(triage.ClosedByArchived)
	u.expectClosed(1, triage.ClosedByArchived)
	u.expectPending("2×2")
}

func TestAPromiseOutweighsTheAnsweredFlagInEitherOrder(t *testing.T) {
	promise := step{after: time.Hour, re: 1, from: myself, to: ana, text: "Will do on Friday."}
	for _, flagFirst := range []bool{true, false} {
		u := newUser(t)
		u.tell(1, slides)
		if flagFirst {
			u.flag(triage.ClosedByAnswered)
		}
		u.tell(2, promise)
		u.flag(triage.ClosedByAnswered)
		u.expectPending("1×2")
	}
}

func TestOnlyTheChosenClosersClose(t *testing.T) {
	u := newUser(t)
	u.resolveOn = []triage.Closer{triage.ClosedByWithdrawn}
	u.tell(1, slides, step{after: time.Hour, re: 1, from: myself, to: ana, text: "Attached."})
	u.expectPending("1×2")
}

func TestARepeatOfALapsedAskIsPushed(t *testing.T) {
	u := newUser(t)
	ticket := step{from: forge, subject: "OPS-7 assigned to you", text: "Bo assigned it to you.", want: pushed}
	u.tell(1, ticket)
	ticket.after = 40 * day
	u.tell(2, ticket)
}

func TestALapsedAskIsStillClosed(t *testing.T) {
	alert := func(after time.Duration, state triage.State) step {
		return step{after: after, text: "The disk is full.", category: triage.Alert, change: func(r *triage.Record) {
			r.Thread = "disk"
			r.Reading.State = state
		}}
	}
	for closer, steps := range map[triage.Closer][]step{
		triage.ClosedByReply:    {slides, {after: 40 * day, re: 1, from: myself, to: ana, text: "Attached."}},
		triage.ClosedByFinished: {alert(0, triage.StateOpen), alert(40*day, triage.StateClosed)},
	} {
		u := newUser(t)
		u.tell(1, steps...)
		u.expectClosed(1, closer)
	}
}

func TestWaiting(t *testing.T) {
	u := newUser(t)
	ask := func(to, text string) step { return step{from: myself, to: to, subject: "Hello", text: text} }
	u.tell(1,
		ask(ana, "When will you pay?"),
		ask(bo, "Could you sign the lease?"),
		ask(bo, "The report is attached. Let me know if you have any questions."),
		ask(myself, "Did I lock the door?"),
		step{after: time.Minute, re: 1, from: ana, text: "I am away.", category: triage.Info, change: func(r *triage.Record) {
			r.Headers = map[string]string{"auto-submitted": "auto-replied"}
		}},
	)
	expect := func(want int) {
		t.Helper()
		questions, err := u.inbox().Waiting("", 3*day)
		if err != nil || len(questions) != want {
			t.Errorf("%d questions, %v; want %d", len(questions), err, want)
		}
	}
	expect(0)
	u.now = monday.Add(4 * day)
	expect(2)
	u.tell(6, step{after: 4 * day, re: 1, from: ana, text: "Next week.", category: triage.Info})
	expect(1)
	u.do(u.inbox().Resolve, 2)
	expect(0)
}

func TestMattersSurviveAnExport(t *testing.T) {
	old := newUser(t)
	old.tell(1, slides, room, bill)
	moved := newUser(t)
	old.check(old.inbox().Export("", func(line []byte) error {
		exported, err := moved.inbox().ParseImport(line)
		if err == nil {
			_, err = moved.inbox().Import([]*inbox.Import{exported})
		}
		return err
	}))
	moved.expectPending("3×1 2×2")
	reminder := bill
	reminder.after = day
	reminder.want = folded
	moved.tell(4, reminder, step{after: day, re: 2, from: myself, to: ana, text: "Both done."})
	moved.expectPending("3×2")
}

// flag tells that the mail of step 1 was flagged or moved.
func (u *user) flag(by triage.Closer) {
	u.check(u.inbox().Close([]item.Closing{{Source: triage.DefaultSource, ItemID: "1@mail", By: by}}))
}

func TestAReplyCancelsAPushThatQuietHoursHeld(t *testing.T) {
	u := newUser(t)
	pushes := 0
	phone := triage.NotifierFunc(func(context.Context, triage.Notification) (string, error) {
		pushes++
		return "", nil
	})
	u.channels = []pipeline.Channel{{Name: "phone", Notifier: phone, Chat: true}}
	night := slides
	night.after = 14 * time.Hour
	u.tell(1, night, step{after: 22 * time.Hour, re: 1, from: myself, to: ana, text: "Attached."})
	u.expectClosed(1, triage.ClosedByReply)
	if pushes != 0 {
		t.Errorf("%d pushes", pushes)
	}
}

func TestABetterVerdictInTheSameRunIsPushedOnce(t *testing.T) {
	doubtful := slides.record(1)
	doubtful.Verdict = triage.Verdict{Category: triage.Info, Unsure: true}
	routed := newUser(t).route(doubtful, slides.record(1))
	if routed[0].Route.Decision != triage.Review || routed[1].Route.Decision != triage.Notify {
		t.Errorf("the routes are %+v and %+v", routed[0].Route, routed[1].Route)
	}
}
