package item

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

var (
	monday   = time.Date(2027, 1, 11, 9, 0, 0, 0, time.UTC)
	phone    = NewDestination("ntfy", "topic")
	calendar = NewDestination("ics", "dir")
	request  = Summary{Category: triage.Request, Action: true}
	noise    = Summary{Category: triage.Noise}
)

func decided(v Summary, decision triage.Decision, why triage.Why) *Item {
	it := New(&triage.Message{Source: "mail", ItemID: "1", Revision: "a"})
	it.Decide(v, decision, why, monday)
	return &it
}

func awaitingCalendar() *Item {
	it := decided(Summary{Category: triage.Appointment, Action: true, Clear: true}, triage.Register, triage.WhyClearEvent)
	row := OwedTo(calendar)
	row.Calendar = true
	it.Owe(row)
	return it
}

// reach brings an item to a status in the way that a real one gets there.
func reach(status triage.Status) *Item {
	switch status {
	case triage.InReview:
		return decided(Summary{Category: triage.Info, Unsure: true}, triage.Review, triage.WhyUnsure)
	case triage.Dismissed:
		return decided(noise, triage.Dismiss, triage.WhyNoAction)
	case triage.Seen:
		return decided(noise, triage.Dismiss, triage.WhyMarkedSeen)
	case triage.Registered:
		it := awaitingCalendar()
		it.Settle(calendar, Outcome{Result: Delivered, ID: "entry"})
		return it
	}
	it := decided(request, triage.Notify, triage.WhyNeedsAction)
	it.Owe(OwedTo(phone))
	switch status {
	case triage.Notified:
		it.Settle(phone, Outcome{Result: Delivered})
	case triage.Resolved:
		it.Resolve(triage.ClosedByUser)
	}
	return it
}

// comesAgain routes the item's message again with a verdict that would notify.
func comesAgain(v Summary) func(*Item) {
	return func(it *Item) {
		if it.Reconsiders(v) {
			it.Decide(v, triage.Notify, triage.WhyNeedsAction, monday)
			it.Owe(OwedTo(phone))
		}
	}
}

// standing is an item's status, with + for each open delivery and ! if it is listed.
func standing(it *Item, lapse Lapse) string {
	text := string(it.Status)
	for _, d := range it.Deliveries {
		if d.Open() {
			text += "+"
		}
	}
	if it.Pending() && lapse.Lists(it.Listing()) {
		text += "!"
	}
	return text
}

func TestEveryStatusAgainstEveryHappening(t *testing.T) {
	nothing := func(*Item) {}
	settle := func(result Result) func(*Item) {
		return func(it *Item) { it.Settle(phone, Outcome{Result: result}) }
	}
	show := func(it *Item) { it.Show(monday) }
	showDueIn := func(days time.Duration) func(*Item) {
		return func(it *Item) {
			it.Show(monday)
			it.Times.Due = monday.Add(days * day)
		}
	}
	snooze := func(it *Item) { it.Snooze(monday.Add(2*day), monday) }
	tests := []struct {
		happening string
		apply     func(*Item)
		daysLater time.Duration
		// want has a word for each of Statuses, in order.
		want string
	}{
		{happening: "nothing", apply: nothing,
			want: "queued+! notified! registered review! dismissed seen resolved"},
		{happening: "the same verdict again", apply: func(it *Item) { comesAgain(it.Verdict)(it) },
			want: "queued+! notified! registered review! dismissed seen resolved"},
		{happening: "another verdict", apply: comesAgain(Summary{Category: triage.Alert, Action: true}),
			want: "queued+! notified! registered queued+! queued+! seen resolved"},
		{happening: "a failed model's stand-in", apply: comesAgain(Summary{Category: triage.Alert, Unsure: true, Fallback: true}),
			want: "queued+! notified! registered review! dismissed seen resolved"},
		{happening: "a send arrives", apply: settle(Delivered),
			want: "notified! notified! registered review! dismissed seen resolved"},
		{happening: "a send fails", apply: settle(TryAgain),
			want: "queued+! notified! registered review! dismissed seen resolved"},
		{happening: "resend", apply: func(it *Item) { it.Resend([]Destination{phone, Stdout}) },
			want: "queued++! queued++! registered review! dismissed seen resolved"},
		{happening: "resolve", apply: func(it *Item) { it.Resolve(triage.ClosedByUser) },
			want: "resolved resolved registered resolved resolved resolved resolved"},
		{happening: "corrected to an action", apply: func(it *Item) { it.CorrectToAction(false, monday) },
			want: "queued+! notified! registered review! review! seen resolved"},
		{happening: "corrected to quiet", apply: (*Item).CorrectToQuiet,
			want: "resolved resolved registered dismissed dismissed seen resolved"},
		{happening: "corrected to quiet and back", apply: func(it *Item) { it.CorrectToQuiet(); it.CorrectToAction(true, monday) },
			want: "notified! notified! registered review! review! seen notified!"},
		{happening: "review lapses", apply: show, daysLater: 8,
			want: "queued+! notified! registered review dismissed seen resolved"},
		{happening: "a notification lapses", apply: show, daysLater: 31,
			want: "queued+! notified registered review dismissed seen resolved"},
		{happening: "time passes and nothing shows it", apply: nothing, daysLater: 400,
			want: "queued+! notified! registered review! dismissed seen resolved"},
		{happening: "time passes and it is not due", apply: showDueIn(60), daysLater: 59,
			want: "queued+! notified! registered review! dismissed seen resolved"},
		{happening: "it is long overdue", apply: showDueIn(60), daysLater: 68,
			want: "queued+! notified registered review dismissed seen resolved"},
		{happening: "its event is over", apply: func(it *Item) { it.Times.Over = monday.Add(time.Hour) }, daysLater: 1,
			want: "queued+! notified registered review dismissed seen resolved"},
		{happening: "snooze", apply: snooze, daysLater: 1,
			want: "notified notified registered review review review notified"},
		{happening: "a snooze ends", apply: snooze, daysLater: 2,
			want: "notified! notified! registered review! review! review! notified!"},
		{happening: "reopen", apply: func(it *Item) { it.Reopen(monday) },
			want: "queued+! notified! registered review! review! review! notified!"},
		{happening: "another item stands for its matter", apply: (*Item).Cover,
			want: "queued+ notified registered review dismissed seen resolved"},
		{happening: "a promise", apply: func(it *Item) { it.Promise(monday) },
			want: "queued+! notified! registered review! dismissed seen resolved"},
		{happening: "flagged as answered by a promise", apply: func(it *Item) { it.Resolve(triage.ClosedByAnswered); it.Promise(monday) },
			want: "notified! notified! registered review! review! review! resolved"},
		{happening: "its entry changes", apply: func(it *Item) { it.OweCalendar(calendar) },
			want: "queued++! queued+! queued+! review+! dismissed+ seen+ resolved+"},
		{happening: "its entry changes and it is resolved", apply: func(it *Item) { it.OweCalendar(calendar); it.Resolve(triage.ClosedByUser) },
			want: "resolved+ resolved+ resolved resolved+ resolved+ resolved+ resolved+"},
		{happening: "its entry cannot be changed", apply: func(it *Item) { it.OweCalendar(calendar); it.Settle(calendar, Outcome{Result: Left}) },
			want: "queued+! queued+! notified! review! dismissed seen resolved"},
		{happening: "its entry is to be removed", apply: func(it *Item) { it.OweRemoval(calendar) },
			want: "queued++! notified+! registered+ review+! dismissed+ seen+ resolved+"},
		{happening: "its entry is gone", apply: func(it *Item) { it.Unregister(triage.ClosedByUser) },
			want: "queued+! notified! resolved review! dismissed seen resolved"},
		{happening: "its entry is gone and wanted back", apply: func(it *Item) { it.Unregister(triage.ClosedByUser); it.RegisterAgain() },
			want: "queued+! notified! registered review! dismissed seen resolved"},
		{happening: "prune", apply: (*Item).Prune,
			want: "queued notified registered review dismissed seen resolved"},
		{happening: "export and import", apply: func(it *Item) { it.Restore(it.Route()) },
			want: "queued+! notified! registered review! dismissed seen resolved"},
	}
	for _, tt := range tests {
		want := strings.Fields(tt.want)
		for i, status := range Statuses() {
			it := reach(status)
			tt.apply(it)
			if got := standing(it, NewLapse(monday.Add(tt.daysLater*day), 0, 0)); got != want[i] {
				t.Errorf("%s, then %s: got %s, want %s", status, tt.happening, got, want[i])
			}
		}
	}
}

func TestACalendarThatGivesUpLeavesANotification(t *testing.T) {
	for _, mayExist := range []bool{false, true} {
		it := awaitingCalendar()
		it.Settle(calendar, Outcome{Result: GivenUp, Error: "no", MayHaveArrived: mayExist})
		got := fmt.Sprint(it.Status, " ", it.Decision, " ", it.Why, " ", it.OnCalendar())
		if want := fmt.Sprint("notified notify calendar_failed ", mayExist); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTakingOverADeadOwnersSendMarksARepeat(t *testing.T) {
	it := reach(triage.Queued)
	it.Row(phone).Claim("first")
	if it.RouteOnDelivery(phone).MaybeRepeat {
		t.Error("the first send is marked as a repeat")
	}
	it.Row(phone).Claim("second")
	if route := it.RouteOnDelivery(phone); !route.MaybeRepeat || route.Status != triage.Notified {
		t.Errorf("the second send has the route %+v", route)
	}
	if it.Status != triage.Queued {
		t.Errorf("looking ahead changed the status to %s", it.Status)
	}
}

func TestAModelsLateVerdictReplacesOnlyAPendingFallback(t *testing.T) {
	standIn := Summary{Category: triage.Info, Unsure: true, Fallback: true}
	it := decided(standIn, triage.Notify, triage.WhyUnsureAction)
	if it.ReplaceFallback(standIn) || !it.ReplaceFallback(request) || it.ReplaceFallback(noise) {
		t.Errorf("the verdict is %+v", it.Verdict)
	}
	it = decided(standIn, triage.Notify, triage.WhyUnsureAction)
	it.Resolve(triage.ClosedByUser)
	if it.ReplaceFallback(request) {
		t.Error("a resolved item took the verdict")
	}
}

func TestHandles(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		seq := rapid.Uint64Range(1, 1<<40).Draw(t, "seq")
		handle := Handle(seq)
		tooLong := seq < 1<<24 && len(handle) != 5
		if ParseHandle(strings.ToUpper(handle)) != seq || handle[0] < 'a' || tooLong {
			t.Fatalf("%d is %q", seq, handle)
		}
	})
	for _, id := range []string{"12345", "hello", "abc", "a!!!!"} {
		if seq := ParseHandle(id); seq != 0 {
			t.Errorf("%q is taken for the handle of %d", id, seq)
		}
	}
	if got := Handle(1); got != "kqvrk" {
		t.Errorf("the first handle is %s, and users have it written down as kqvrk", got)
	}
}

func TestAPersonsTodayEndsNothing(t *testing.T) {
	at := time.Date(2027, 3, 19, 13, 0, 0, 0, time.UTC)
	for evidence, ends := range map[triage.Evidence]bool{triage.FromContact: false, triage.FromMachine: true} {
		r := triage.Record{Message: triage.Message{ReceivedAt: at}}
		r.Verdict = triage.Verdict{Category: triage.EventChange, Evidence: evidence, Event: &triage.Occasion{Date: "2027-03-19"}}
		var it Item
		it.Schedule(&r, time.UTC)
		if it.Times.Over.IsZero() == ends {
			t.Errorf("%v: it is over at %v", evidence.Names(), it.Times.Over)
		}
	}
}
