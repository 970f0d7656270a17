package source

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// expectFailure checks the cause of an outage, or with "" that there is none.
func (r *rig) expectFailure(cause string) {
	r.Helper()
	if feed := r.feed(); feed.FailingSince.IsZero() != (cause == "") || !strings.Contains(feed.LastError, cause) {
		r.Fatalf("failing since %v with %q, want %q", feed.FailingSince, feed.LastError, cause)
	}
}

func (r *rig) setClock(minute time.Duration) {
	r.opts.Now = func() time.Time { return time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC).Add(minute * time.Minute) }
}

func TestHungRunIsAnOutage(t *testing.T) {
	r := newRig(t, "log")
	r.opts.patience = time.Nanosecond
	r.write("log", records("a"))
	r.setClock(0)
	hung := r.start()
	r.commit(r.expect(hung.take(-1), "a"))
	r.append("log", records("b"))

	r.setClock(1)
	r.read()
	r.expectFailure("")
	r.setClock(10)
	r.read()
	r.expectFailure("still has it")
	r.setClock(70)
	r.read("!still has it")

	hung.end()
	r.route("b")
	r.expectFailure("")
}

func TestRunsThatNeverFinishAreAnOutage(t *testing.T) {
	r := newRig(t, "log")
	texts := numbered(0, 100) // more than a Set reads ahead
	r.write("log", records(texts...))
	for _, cause := range []string{"", "ends before"} {
		killed := r.start()
		killed.take(1)
		killed.end()
		r.expectFailure(cause)
	}
	r.route(texts...)
	r.expectFailure("")
}

func TestFileOfOnlyBadRecordsIsAnOutage(t *testing.T) {
	r := newRig(t, "log")
	r.write("log", "plain words\n")
	r.route("!--lines")
	r.route()
	r.expectFailure("--lines")

	const bad = `{"id":1}` + "\n"
	r.write("log", records("a")+bad)
	r.route("a", "!no text")
	r.expectFailure("")
	r.append("log", strings.Repeat(bad, longStreak-1))
	r.route(slices.Repeat([]string{"!no text"}, longStreak-1)...)
	r.expectFailure("no text")
	r.append("log", records("b"))
	r.route("b")
	r.expectFailure("")

	r = newRig(t, "export.json")
	r.opts.RecordsPath = "messages"
	r.write("export.json", `{"messages":[{"text":"a"}]}`)
	r.route("a")
	r.write("export.json", `{"chats":[{"text":"b"}]}`)
	r.route("!no array")
	r.route()
	r.expectFailure("no array")
	r.write("export.json", `{"messages":[{"text":"a"}] }`)
	r.route()
	r.expectFailure("")
}
