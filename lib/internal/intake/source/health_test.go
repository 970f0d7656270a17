package source_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/intake/intaketest"
	"github.com/judge/judge/lib/internal/intake/source"
)

// expectFailure checks the cause of an outage, or with "" that there is none.
func expectFailure(r *intaketest.Rig, cause string) {
	r.Helper()
	if feed := r.Feed(); feed.FailingSince.IsZero() != (cause == "") || !strings.Contains(feed.LastError, cause) {
		r.Fatalf("failing since %v with %q, want %q", feed.FailingSince, feed.LastError, cause)
	}
}

func setClock(r *intaketest.Rig, minute time.Duration) {
	r.Opts.Now = func() time.Time { return time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC).Add(minute * time.Minute) }
}

func TestHungRunIsAnOutage(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Opts.Patience = time.Nanosecond
	r.Write("log", intaketest.Records("a"))
	setClock(r, 0)
	hung := r.Start()
	r.Commit(r.Expect(hung.Take(-1), "a"))
	r.Append("log", intaketest.Records("b"))

	setClock(r, 1)
	r.Read()
	expectFailure(r, "")
	setClock(r, 10)
	r.Read()
	expectFailure(r, "still has it")
	setClock(r, 70)
	r.Read("!still has it")

	hung.End()
	r.Route("b")
	expectFailure(r, "")
}

func TestRunsThatNeverFinishAreAnOutage(t *testing.T) {
	r := intaketest.New(t, "log")
	texts := intaketest.Numbered(0, 100) // more than a Set reads ahead
	r.Write("log", intaketest.Records(texts...))
	for _, cause := range []string{"", "ends before"} {
		killed := r.Start()
		killed.Take(1)
		killed.End()
		expectFailure(r, cause)
	}
	r.Route(texts...)
	expectFailure(r, "")
}

func TestFileOfOnlyBadRecordsIsAnOutage(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Write("log", "plain words\n")
	r.Route("!--lines")
	r.Route()
	expectFailure(r, "--lines")

	const bad = `{"id":1}` + "\n"
	r.Write("log", intaketest.Records("a")+bad)
	r.Route("a", "!no text")
	expectFailure(r, "")
	r.Append("log", strings.Repeat(bad, source.LongStreak-1))
	r.Route(slices.Repeat([]string{"!no text"}, source.LongStreak-1)...)
	expectFailure(r, "no text")
	r.Append("log", intaketest.Records("b"))
	r.Route("b")
	expectFailure(r, "")

	r = intaketest.New(t, "export.json")
	r.Opts.RecordsPath = "messages"
	r.Write("export.json", `{"messages":[{"text":"a"}]}`)
	r.Route("a")
	r.Write("export.json", `{"chats":[{"text":"b"}]}`)
	r.Route("!no array")
	r.Route()
	expectFailure(r, "no array")
	r.Write("export.json", `{"messages":[{"text":"a"}] }`)
	r.Route()
	expectFailure(r, "")
}
