package source

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

func TestPositionMovesOnlyOnCommit(t *testing.T) {
	r := newRig(t, "log")
	r.write("log", "\uFEFF"+records("a", "b", "c"))
	first := r.read("a", "b", "c")
	r.commit(first[:1])
	again := r.route("b", "c")
	if first[1].message.ItemID != again[0].message.ItemID {
		t.Error("a message that was read again has another id")
	}
	r.commit(first[:1]) // a late commit moves nothing back
	r.route()
	r.append("log", records("d"))
	r.route("d")
}

func TestSameWordsLaterAreAnotherMessage(t *testing.T) {
	r := newRig(t, "log")
	r.write("log", records("disk full", "disk full"))
	got := r.route("disk full", "disk full")
	r.rename("log", "log.1")
	r.write("log", records("disk full", "disk full"))
	ids := map[string]bool{}
	for _, result := range append(got, r.route("disk full", "disk full")...) {
		ids[result.message.ItemID] = true
	}
	if len(ids) != 4 {
		t.Errorf("%d ids for 4 messages", len(ids))
	}
	r.append("log", `{"text":"timed","received_at":1800000000}`+"\n")
	if id := r.route("timed")[0].message.ItemID; id != "" {
		t.Errorf("a message with a time got the id %q from its position", id)
	}
}

func TestBadLineIsReportedOnce(t *testing.T) {
	r := newRig(t, "log")
	r.write("log", records("a")+"{\"text\":oops}\n"+records("b")+"stray\n")
	r.read("a", "!log:2:", "b", "!log:4:")
	r.route("a", "b")
	r.route()
	r.append("log", "more\n"+records("c"))
	r.route("!log:5: not a JSON object", "c")
}

func TestHalfWrittenLine(t *testing.T) {
	r := newRig(t, "log")
	r.write("log", records("a")+`{"text":"b`)
	r.route("a")
	r.route()
	r.append("log", `c"}`)
	r.route("bc")
	r.append("log", "\n"+`{"text":"never finished`)
	r.route()
	r.rename("log", "log.1")
	r.write("log", records("d"))
	r.route("!log.1:3:", "d")
	r.route()
}

func TestHalfWrittenPlainLine(t *testing.T) {
	r := newRig(t, "log")
	r.opts.Lines = true
	r.write("log", "one\r\n\r\ntw")
	r.route("one")
	r.append("log", "o\nthree")
	r.route("two")
	r.rename("log", "log.1")
	r.write("log", "four\n")
	r.route("three", "four")
}

func TestColouredLog(t *testing.T) {
	r := newRig(t, "log")
	r.opts.Lines = true
	r.write("log", "\x1b[1;31mbackup\x1b[0m failed\x1b[K\n\x1b[0m\na[0m \x1b[\n")
	r.route("backup failed", "a[0m")
}

func TestLongLines(t *testing.T) {
	long, tooLong := strings.Repeat("x", 200<<10), strings.Repeat("x", jsonl.MaxBytes+1)
	r := newRig(t, "log")
	r.write("log", records(long)+`{"text":"`+tooLong+`"}`+"\n"+records("a"))
	r.route(long, "!over the limit", "a")
	r.route()

	r = newRig(t, "log")
	r.opts.Lines = true
	r.write("log", long+"\n"+tooLong+"\na\n")
	if got := r.route(long, tooLong[1:], "a"); got[0].message.Truncated || !got[1].message.Truncated {
		t.Error("only the line past the limit is truncated")
	}
	r.route()
}

func TestRotation(t *testing.T) {
	later := time.Now().Add(time.Minute)
	for name, c := range map[string]struct {
		rotate func(*rig)
		want   []string
	}{
		"rename":             {func(r *rig) { r.rename("log", "log.1") }, []string{"tail", "x", "y", "z"}},
		"rename to any name": {func(r *rig) { r.rename("log", "old") }, []string{"tail", "x", "y", "z"}},
		"copy and truncate":  {func(r *rig) { r.copyTruncate("log", "log-20270104") }, []string{"tail", "x", "y", "z"}},
		"truncate":           {func(r *rig) { r.write("log", "") }, []string{"x", "y", "z"}},
		"remove":             {func(r *rig) { r.check(os.Remove(r.path("log"))) }, []string{"x", "y", "z"}},
		"twice": {func(r *rig) {
			r.rename("log", "log.2")
			r.write("log.1", records("between"))
			r.check(os.Chtimes(r.path("log.1"), later, later))
		}, []string{"tail", "between", "x", "y", "z"}},
		"saved anew": {func(r *rig) {
			r.write("new", records("a", "tail"))
			r.rename("log", "log~")
			r.rename("new", "log")
		}, []string{"tail", "x", "y", "z"}},
		"only copied": {func(r *rig) { r.write("log.1", records("a", "tail")) }, []string{"tail", "x", "y", "z"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "log")
			r.write("log.9", records("from before the first run"))
			r.write("log", records("a"))
			r.write("log-other", records("another live log"))
			r.route("a")
			r.append("log", records("tail"))
			c.rotate(r)
			r.append("log", records("x", "y", "z")) // longer than before, so its size tells nothing
			r.read(c.want...)
			r.route(c.want...)
			r.route()
		})
	}
}

func TestWriterGoesOnWithRotatedFile(t *testing.T) {
	r := newRig(t, "log")
	r.write("log", records("a"))
	r.route("a")
	r.rename("log", "log.1")
	r.append("log.1", records("b"))
	r.route("b")
	r.write("log", "")
	r.route()
	r.append("log.1", records("c"))
	r.append("log", records("d"))
	r.route("c", "d")
	if feed := r.feed(); !feed.FailingSince.IsZero() || len(r.warnings) > 0 {
		t.Errorf("feed %+v, warnings %q", feed, r.warnings)
	}
}

func TestTruncatedFileWithSameStart(t *testing.T) {
	r := newRig(t, "log")
	banner := strings.Repeat("=", 3000)
	r.write("log", records(banner, "a"))
	r.route(banner, "a")
	r.write("log", records(banner, "b", "c"))
	r.route(banner, "b", "c")
}

func TestCopyTruncateOfShortFileWithSameStart(t *testing.T) {
	r := newRig(t, "log")
	r.write("log", records("started"))
	r.check(os.Chtimes(r.path("log"), time.Time{}, time.Now().Add(-time.Minute)))
	r.route("started")
	r.append("log", records("a"))
	r.copyTruncate("log", "log.1")
	r.append("log", records("started", "b"))
	r.route("a", "started", "b")
}

func TestUncommittedLinesThatAreGone(t *testing.T) {
	r := newRig(t, "log")
	r.write("log", records("a"))
	r.read("a")
	r.write("log", records("b"))
	r.read("b")
	r.route("b")
	if len(r.warnings) != 1 || !strings.Contains(r.warnings[0], "never committed") {
		t.Errorf("warnings: %q", r.warnings)
	}
}

func TestTruncationWhileConsumerIsSlow(t *testing.T) {
	r := newRig(t, "log")
	r.opts.Follow = true
	old, fresh := numbered(0, 9000), numbered(100000, 109000)
	r.write("log", strings.Join(mapped(old, func(s string) string { return records(s) }), ""))
	run := r.start()
	run.next(old[0])
	r.copyTruncate("log", "log.1")
	r.append("log", strings.Join(mapped(fresh, func(s string) string { return records(s) }), ""))
	run.next(append(old[1:], fresh...)...)
}

func mapped(texts []string, f func(string) string) (out []string) {
	for _, text := range texts {
		out = append(out, f(text))
	}
	return out
}

// Whatever the order of writes, rotations, dead pipes and runs, each line is
// committed once and in order.
func TestRandomHistories(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, r := rand.New(rand.NewPCG(seed, 1)), newRig(t, "log")
			var written, committed []string
			unfinished, rotations, clock := "", 0, time.Now()
			write := func(text string) {
				r.append("log", text)
				clock = clock.Add(time.Second)
				r.check(os.Chtimes(r.path("log"), clock, clock))
			}
			read := func(share func(int) int) {
				run := r.start()
				defer run.end()
				results := run.take(-1)
				for _, result := range r.commit(results[:share(len(results))]) {
					r.check(result.err)
					committed = append(committed, result.message.Text)
				}
			}
			write("")
			r.route()
			for range 60 {
				switch step := random.IntN(10); {
				case step < 4:
					written = append(written, fmt.Sprintf("line %d", len(written)))
					line := records(written[len(written)-1])
					cut := random.IntN(len(line) + 1)
					write(unfinished + line[:cut])
					unfinished = line[cut:]
				case step < 6:
					write(unfinished)
					unfinished, rotations = "", rotations+1
					name := fmt.Sprintf("log.%d", rotations)
					[]func(from, to string){r.rename, r.copyTruncate}[step%2]("log", name)
					r.check(os.Chtimes(r.path(name), clock, clock))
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
	r := newRig(t, "log", "late")
	r.opts.Follow = true
	r.write("log", records("a"))
	run := r.start()
	if got := run.take(2); (got[0].err == nil) == (got[1].err == nil) {
		t.Fatalf("want one message and one error, got %v", got)
	}
	r.append("log", `{"text":`)
	r.write("late", records("other input"))
	run.next("other input")
	r.append("log", `"b"}`+"\n")
	run.next("b")
	r.append("log", records("c"))
	r.rename("log", "log.1")
	r.append("log", records("d"))
	run.next("c", "d")
	r.append("log", records("e"))
	r.copyTruncate("log", "log.2")
	r.append("log", records("f"))
	run.next("e", "f")
	run.end()

	r.opts.Follow = false
	r.append("log", records("g"))
	r.route("g")
}

func TestOverlappingRunsTakeTurns(t *testing.T) {
	r := newRig(t, "log")
	r.opts.AckPrinted, r.opts.patience = true, time.Millisecond
	r.write("log", records("a", "b"))
	first := r.start()
	results := r.expect(first.take(-1), "a", "b")
	r.read() // while the first has printed nothing

	r.opts.patience = time.Hour
	second := r.start()
	r.append("log", records("c"))
	for _, result := range results {
		first.Wrote(result.message.Cursor)
	}
	r.check(first.Flushed())
	go first.end()
	r.expect(second.take(-1), "c")
}

func TestHealth(t *testing.T) {
	r := newRig(t, "log")
	now := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	began := now
	r.opts.Now = func() time.Time { return now }
	for range 2 {
		r.read("!check the path")
		now = now.Add(time.Hour)
	}
	if feed := r.feed(); !feed.FailingSince.Equal(began) || feed.LastError == "" || !feed.LastSuccess.IsZero() {
		t.Errorf("while missing: %+v", feed)
	}
	r.write("log", "")
	r.read()
	if feed := r.feed(); !feed.FailingSince.IsZero() || feed.LastError != "" || !feed.LastSuccess.Equal(now) {
		t.Errorf("once there: %+v", feed)
	}

	r.opts.Follow = true
	r.check(os.Remove(r.path("log")))
	r.start().next("!check the path")
	r.write("log", "")
	testenv.Eventually(t, "recovery", func() bool { return r.feed().FailingSince.IsZero() })
}

func TestSkippedRecordsMoveThePosition(t *testing.T) {
	r := newRig(t, "log")
	r.opts.Since = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	const old = `{"text":"old","received_at":"2026-01-01"}` + "\n"
	r.write("log", old+records("no time")+old)
	r.read("no time")
	r.route("no time")
	r.route()
	r.opts.Since = time.Time{}
	r.route()
}

func TestExportThatIsRewritten(t *testing.T) {
	r := newRig(t, "export.json")
	r.opts.RecordsPath = "messages"
	r.write("export.json", `{"messages":[{"id":1,"text":"a"},{"text":"ok"},{"id":2}]}`)
	r.route("a", "ok", "!no text")
	r.route()
	r.route()
	r.write("export.json", `{"name":"chat","messages":[{"text":"ok"},{"id":2},{"text":"ok"},{"id":1,"text":"a, edited"}]}`)
	r.read("ok", "a, edited")
	r.route("ok", "a, edited")
	r.route()
}

func TestUTF16Log(t *testing.T) {
	wide := func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	r := newRig(t, "log")
	r.opts.Lines = true
	r.write("log", "\xff\xfe"+wide("one\r\ntw"))
	r.route("one")
	r.append("log", wide("o\r\none\r\n"))
	r.route("two", "one")
	r.route()
}

func BenchmarkResumeWithNothingNew(b *testing.B) {
	for _, lines := range []int{1000, 1000000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			r := newRig(b, "log")
			r.write("log", strings.Repeat(records("Could you send the report?"), lines))
			first := r.start()
			for range lines - 1 {
				first.take(1)
			}
			r.commit(first.take(-1))
			first.end()
			for b.Loop() {
				r.read()
			}
		})
	}
}
