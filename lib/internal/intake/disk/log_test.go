package disk_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/intake/intaketest"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

func TestPositionMovesOnlyOnCommit(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Write("log", "\uFEFF"+intaketest.Records("a", "b", "c"))
	first := r.Read("a", "b", "c")
	r.Commit(first[:1])
	again := r.Route("b", "c")
	if first[1].Message.ItemID != again[0].Message.ItemID {
		t.Error("a message that was read again has another id")
	}
	r.Commit(first[:1]) // a late commit moves nothing back
	r.Route()
	r.Append("log", intaketest.Records("d"))
	r.Route("d")
}

func TestSameWordsLaterAreAnotherMessage(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Write("log", intaketest.Records("disk full", "disk full"))
	got := r.Route("disk full", "disk full")
	r.Rename("log", "log.1")
	r.Write("log", intaketest.Records("disk full", "disk full"))
	ids := map[string]bool{}
	for _, result := range append(got, r.Route("disk full", "disk full")...) {
		ids[result.Message.ItemID] = true
	}
	if len(ids) != 4 {
		t.Errorf("%d ids for 4 messages", len(ids))
	}
	r.Append("log", `{"text":"timed","received_at":1800000000}`+"\n")
	if id := r.Route("timed")[0].Message.ItemID; id != "" {
		t.Errorf("a message with a time got the id %q from its position", id)
	}
}

func TestBadLineIsReportedOnce(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Write("log", intaketest.Records("a")+"{\"text\":oops}\n"+intaketest.Records("b")+"stray\n")
	r.Read("a", "!log:2:", "b", "!log:4:")
	r.Route("a", "b")
	r.Route()
	r.Append("log", "more\n"+intaketest.Records("c"))
	r.Route("!log:5: not a JSON object", "c")
}

func TestHalfWrittenLine(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Write("log", intaketest.Records("a")+`{"text":"b`)
	r.Route("a")
	r.Route()
	r.Append("log", `c"}`)
	r.Route("bc")
	r.Append("log", "\n"+`{"text":"never finished`)
	r.Route()
	r.Rename("log", "log.1")
	r.Write("log", intaketest.Records("d"))
	r.Route("!log.1:3:", "d")
	r.Route()
}

func TestHalfWrittenPlainLine(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Opts.Lines = true
	r.Write("log", "one\r\n\r\ntw")
	r.Route("one")
	r.Append("log", "o\nthree")
	r.Route("two")
	r.Rename("log", "log.1")
	r.Write("log", "four\n")
	r.Route("three", "four")
}

func TestColouredLog(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Opts.Lines = true
	r.Write("log", "\x1b[1;31mbackup\x1b[0m failed\x1b[K\n\x1b[0m\na[0m \x1b[\n")
	r.Route("backup failed", "a[0m")
}

func TestLongLines(t *testing.T) {
	long, tooLong := strings.Repeat("x", 200<<10), strings.Repeat("x", jsonl.MaxBytes+1)
	r := intaketest.New(t, "log")
	r.Write("log", intaketest.Records(long)+`{"text":"`+tooLong+`"}`+"\n"+intaketest.Records("a"))
	r.Route(long, "!over the limit", "a")
	r.Route()

	r = intaketest.New(t, "log")
	r.Opts.Lines = true
	r.Write("log", long+"\n"+tooLong+"\na\n")
	if got := r.Route(long, tooLong[1:], "a"); got[0].Message.Truncated || !got[1].Message.Truncated {
		t.Error("only the line past the limit is truncated")
	}
	r.Route()
}

func TestRotation(t *testing.T) {
	later := time.Now().Add(time.Minute)
	for name, c := range map[string]struct {
		rotate func(*intaketest.Rig)
		want   []string
	}{
		"rename":             {func(r *intaketest.Rig) { r.Rename("log", "log.1") }, []string{"tail", "x", "y", "z"}},
		"rename to any name": {func(r *intaketest.Rig) { r.Rename("log", "old") }, []string{"tail", "x", "y", "z"}},
		"copy and truncate":  {func(r *intaketest.Rig) { r.CopyTruncate("log", "log-20270104") }, []string{"tail", "x", "y", "z"}},
		"truncate":           {func(r *intaketest.Rig) { r.Write("log", "") }, []string{"x", "y", "z"}},
		"remove":             {func(r *intaketest.Rig) { r.Check(os.Remove(r.Path("log"))) }, []string{"x", "y", "z"}},
		"twice": {func(r *intaketest.Rig) {
			r.Rename("log", "log.2")
			r.Write("log.1", intaketest.Records("between"))
			r.Check(os.Chtimes(r.Path("log.1"), later, later))
		}, []string{"tail", "between", "x", "y", "z"}},
		"saved anew": {func(r *intaketest.Rig) {
			r.Write("new", intaketest.Records("a", "tail"))
			r.Rename("log", "log~")
			r.Rename("new", "log")
		}, []string{"tail", "x", "y", "z"}},
		"only copied": {func(r *intaketest.Rig) { r.Write("log.1", intaketest.Records("a", "tail")) }, []string{"tail", "x", "y", "z"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := intaketest.New(t, "log")
			r.Write("log.9", intaketest.Records("from before the first run"))
			r.Write("log", intaketest.Records("a"))
			r.Write("log-other", intaketest.Records("another live log"))
			r.Route("a")
			r.Append("log", intaketest.Records("tail"))
			c.rotate(r)
			r.Append("log", intaketest.Records("x", "y", "z")) // longer than before, so its size tells nothing
			r.Read(c.want...)
			r.Route(c.want...)
			r.Route()
		})
	}
}

func TestWriterGoesOnWithRotatedFile(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Write("log", intaketest.Records("a"))
	r.Route("a")
	r.Rename("log", "log.1")
	r.Append("log.1", intaketest.Records("b"))
	r.Route("b")
	r.Write("log", "")
	r.Route()
	r.Append("log.1", intaketest.Records("c"))
	r.Append("log", intaketest.Records("d"))
	r.Route("c", "d")
	if feed := r.Feed(); !feed.FailingSince.IsZero() || len(r.Warnings) > 0 {
		t.Errorf("feed %+v, warnings %q", feed, r.Warnings)
	}
}

func TestTruncatedFileWithSameStart(t *testing.T) {
	r := intaketest.New(t, "log")
	banner := strings.Repeat("=", 3000)
	r.Write("log", intaketest.Records(banner, "a"))
	r.Route(banner, "a")
	r.Write("log", intaketest.Records(banner, "b", "c"))
	r.Route(banner, "b", "c")
}

func TestCopyTruncateOfShortFileWithSameStart(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Write("log", intaketest.Records("started"))
	r.Check(os.Chtimes(r.Path("log"), time.Time{}, time.Now().Add(-time.Minute)))
	r.Route("started")
	r.Append("log", intaketest.Records("a"))
	r.CopyTruncate("log", "log.1")
	r.Append("log", intaketest.Records("started", "b"))
	r.Route("a", "started", "b")
}

func TestUncommittedLinesThatAreGone(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Write("log", intaketest.Records("a"))
	r.Read("a")
	r.Write("log", intaketest.Records("b"))
	r.Read("b")
	r.Route("b")
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "cannot be found") {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

func TestTruncationWhileConsumerIsSlow(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Opts.Follow = true
	old, fresh := intaketest.Numbered(0, 9000), intaketest.Numbered(100000, 109000)
	r.Write("log", strings.Join(intaketest.Mapped(old, func(s string) string { return intaketest.Records(s) }), ""))
	run := r.Start()
	run.ExpectNext(old[0])
	r.CopyTruncate("log", "log.1")
	r.Append("log", strings.Join(intaketest.Mapped(fresh, func(s string) string { return intaketest.Records(s) }), ""))
	run.ExpectNext(append(old[1:], fresh...)...)
}

// Whatever the order of writes, rotations, dead pipes and runs, each line is
// committed once and in order.
func TestRandomHistories(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, r := rand.New(rand.NewPCG(seed, 1)), intaketest.New(t, "log")
			var written, committed []string
			unfinished, rotations, clock := "", 0, time.Now()
			write := func(text string) {
				r.Append("log", text)
				clock = clock.Add(time.Second)
				r.Check(os.Chtimes(r.Path("log"), clock, clock))
			}
			read := func(share func(int) int) {
				run := r.Start()
				defer run.End()
				results := run.Take(-1)
				for _, result := range r.Commit(results[:share(len(results))]) {
					r.Check(result.Err)
					committed = append(committed, result.Message.Text)
				}
			}
			write("")
			r.Route()
			for range 60 {
				switch step := random.IntN(10); {
				case step < 4:
					written = append(written, fmt.Sprintf("line %d", len(written)))
					line := intaketest.Records(written[len(written)-1])
					cut := random.IntN(len(line) + 1)
					write(unfinished + line[:cut])
					unfinished = line[cut:]
				case step < 6:
					write(unfinished)
					unfinished, rotations = "", rotations+1
					name := fmt.Sprintf("log.%d", rotations)
					[]func(from, to string){r.Rename, r.CopyTruncate}[step%2]("log", name)
					r.Check(os.Chtimes(r.Path(name), clock, clock))
					write("")
				default:
					read(func(n int) int { return random.IntN(n + 1) })
				}
			}
			write(unfinished)
			if read(func(n int) int { return n }); !slices.Equal(committed, written) {
				t.Errorf("committed %q\nwritten   %q", committed, written)
			}
		})
	}
}

func TestFollow(t *testing.T) {
	r := intaketest.New(t, "log", "late")
	r.Opts.Follow = true
	r.Write("log", intaketest.Records("a"))
	run := r.Start()
	if got := run.Take(2); (got[0].Err == nil) == (got[1].Err == nil) {
		t.Fatalf("want one message and one error, got %v", got)
	}
	r.Append("log", `{"text":`)
	r.Write("late", intaketest.Records("other input"))
	run.ExpectNext("other input")
	r.Append("log", `"b"}`+"\n")
	run.ExpectNext("b")
	r.Append("log", intaketest.Records("c"))
	r.Rename("log", "log.1")
	r.Append("log", intaketest.Records("d"))
	run.ExpectNext("c", "d")
	r.Append("log", intaketest.Records("e"))
	r.CopyTruncate("log", "log.2")
	r.Append("log", intaketest.Records("f"))
	run.ExpectNext("e", "f")
	run.End()

	r.Opts.Follow = false
	r.Append("log", intaketest.Records("g"))
	r.Route("g")
}

func TestOverlappingRunsTakeTurns(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Opts.AckPrinted, r.Opts.Patience = true, time.Millisecond
	r.Write("log", intaketest.Records("a", "b"))
	first := r.Start()
	results := r.Expect(first.Take(-1), "a", "b")
	r.Read() // while the first has printed nothing

	r.Opts.Patience = time.Hour
	second := r.Start()
	r.Append("log", intaketest.Records("c"))
	for _, result := range results {
		first.Set().Wrote(result.Message.Cursor)
	}
	r.Check(first.Set().Flushed())
	go first.End()
	r.Expect(second.Take(-1), "c")
}

func TestHealth(t *testing.T) {
	r := intaketest.New(t, "log")
	now := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	began := now
	r.Opts.Now = func() time.Time { return now }
	for range 2 {
		r.Read("!check the path")
		now = now.Add(time.Hour)
	}
	if feed := r.Feed(); !feed.FailingSince.Equal(began) || feed.LastError == "" || !feed.LastSuccess.IsZero() {
		t.Errorf("while missing: %+v", feed)
	}
	r.Write("log", "")
	r.Read()
	if feed := r.Feed(); !feed.FailingSince.IsZero() || feed.LastError != "" || !feed.LastSuccess.Equal(now) {
		t.Errorf("once there: %+v", feed)
	}

	r.Opts.Follow = true
	r.Check(os.Remove(r.Path("log")))
	r.Start().ExpectNext("!check the path")
	r.Write("log", "")
	testenv.Eventually(t, "recovery", func() bool { return r.Feed().FailingSince.IsZero() })
}

func TestSkippedRecordsMoveThePosition(t *testing.T) {
	r := intaketest.New(t, "log")
	r.Opts.Since = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	const old = `{"text":"old","received_at":"2026-01-01"}` + "\n"
	r.Write("log", old+intaketest.Records("no time")+old)
	r.Read("no time")
	r.Route("no time")
	r.Route()
	r.Opts.Since = time.Time{}
	r.Route()
}

func TestExportThatIsRewritten(t *testing.T) {
	r := intaketest.New(t, "export.json")
	r.Opts.RecordsPath = "messages"
	r.Write("export.json", `{"messages":[{"id":1,"text":"a"},{"text":"ok"},{"id":2}]}`)
	r.Route("a", "ok", "!no text")
	r.Route()
	r.Route()
	r.Write("export.json", `{"name":"chat","messages":[{"text":"ok"},{"id":2},{"text":"ok"},{"id":1,"text":"a, edited"}]}`)
	r.Read("ok", "a, edited")
	r.Route("ok", "a, edited")
	r.Route()
}

func TestUTF16Log(t *testing.T) {
	wide := func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	r := intaketest.New(t, "log")
	r.Opts.Lines = true
	r.Write("log", "\xff\xfe"+wide("one\r\ntw"))
	r.Route("one")
	r.Append("log", wide("o\r\none\r\n"))
	r.Route("two", "one")
	r.Route()
}

func BenchmarkResumeWithNothingNew(b *testing.B) {
	for _, lines := range []int{1000, 1000000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			r := intaketest.New(b, "log")
			r.Write("log", strings.Repeat(intaketest.Records("Could you send the report?"), lines))
			first := r.Start()
			for range lines - 1 {
				first.Take(1)
			}
			r.Commit(first.Take(-1))
			first.End()
			for b.Loop() {
				r.Read()
			}
		})
	}
}
