package disk_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/intake/intaketest"
	"github.com/judge/judge/lib/internal/store"
)

// compress does what gzip does, which keeps the file's time.
func compress(r *intaketest.Rig, name string) {
	data, err := os.ReadFile(r.Path(name))
	r.Check(err)
	info, err := os.Stat(r.Path(name))
	r.Check(err)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(data)
	r.Check(errors.Join(err, w.Close()))
	r.Write(name+".gz", packed.String())
	r.Check(os.Chtimes(r.Path(name+".gz"), time.Time{}, info.ModTime()))
	r.Check(os.Remove(r.Path(name)))
}

// A history is a log that is written, rotated and read at random.
type history struct {
	*intaketest.Rig
	random   *rand.Rand
	wildcard bool
	clock    time.Time

	lines     int
	rest      string              // of a line that is half written
	rotated   []string            // the files that are not compressed
	texts     map[string][]string // by file
	committed map[string]int
	mayBeLost map[string]bool
	rotations int
}

const liveLog = "app.log"

func (h *history) touch(name string) {
	h.clock = h.clock.Add(time.Second)
	h.Check(os.Chtimes(h.Path(name), h.clock, h.clock))
}

// newLine returns a record. One in five is refused until --text-path names its key.
func (h *history) newLine(file string) string {
	h.lines++
	text := fmt.Sprintf("line %d", h.lines)
	h.texts[file] = append(h.texts[file], text)
	if h.random.IntN(5) == 0 {
		return fmt.Sprintf("{\"remark\":%q}\n", text)
	}
	return fmt.Sprintf("{\"text\":%q,\"remark\":%q}\n", text, text)
}

func (h *history) write() {
	line := h.newLine(liveLog)
	cut := min(h.random.IntN(3*len(line)), len(line))
	h.Append(liveLog, h.rest+line[:cut])
	h.rest = line[cut:]
	h.touch(liveLog)
}

func (h *history) finishLine() {
	if h.rest != "" {
		h.Append(liveLog, h.rest)
		h.rest = ""
		h.touch(liveLog)
	}
}

func (h *history) rotate() string {
	h.finishLine()
	h.rotations++
	forms := []string{"app.log.%d", "app.log-202701%02d", "app-2027-01-%02dT00-00-00.000.log"}
	name := fmt.Sprintf(forms[h.random.IntN(len(forms))], h.rotations)
	if h.random.IntN(2) == 0 {
		h.Rename(liveLog, name)
	} else {
		h.CopyTruncate(liveLog, name)
		h.touch(name)
	}
	h.Append(liveLog, "")
	h.touch(liveLog)
	h.texts[name] = h.texts[liveLog]
	h.texts[liveLog] = nil
	return name
}

// run reads, and is killed unless it is whole: before its end, or before all is committed.
func (h *history) run(whole bool) {
	if h.wildcard {
		var err error
		h.Args, err = filepath.Glob(h.Path("app*"))
		h.Check(err)
	}
	taken := -1
	if !whole && h.random.IntN(2) == 0 {
		taken = 1 + h.random.IntN(3)
	}
	run := h.Start()
	results := run.Take(taken)
	run.End()
	if !whole {
		results = results[:h.random.IntN(len(results)+1)]
	}
	for _, result := range h.Commit(results) {
		if result.Err == nil {
			h.committed[result.Message.Text]++
		}
	}
}

// lose deletes the log, with a line in it that no run has read.
func (h *history) lose() {
	h.finishLine()
	h.Append(liveLog, h.newLine(liveLog))
	h.touch(liveLog)
	h.run(true)
	h.Append(liveLog, h.newLine(liveLog))
	h.touch(liveLog)
	h.run(true)
	h.Append(liveLog, h.newLine(liveLog))
	name := h.rotate()
	h.Check(os.Remove(h.Path(name)))
	for _, text := range h.texts[name] {
		h.mayBeLost[text] = true
	}
	gaps := h.Feed().Gaps
	h.run(true)
	if got := h.Feed().Gaps; got != gaps+1 {
		h.Fatalf("%d gaps are told after a loss, and %d were before", got, gaps)
	}
}

// Under any order of writes, rotations, compressions, late writes, losses, changes of
// flags, kills and runs, each line is committed once, or its loss is told once.
func TestEachLineIsJudgedOnceOrItsGapIsTold(t *testing.T) {
	const steps, keptFiles = 40, 7
	for seed := range uint64(testenv.Size(12, 400)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{
				Rig:       intaketest.New(t, liveLog),
				random:    rand.New(rand.NewPCG(seed, 2)),
				wildcard:  seed%2 == 1,
				clock:     time.Now().Add(-time.Hour),
				texts:     map[string][]string{},
				committed: map[string]int{},
				mayBeLost: map[string]bool{},
			}
			h.Append(liveLog, "")
			h.touch(liveLog)
			h.run(true)
			losses := 0
			for range steps {
				mayRotate := h.rotations < keptFiles
				switch step := h.random.IntN(24); {
				case step < 3 && mayRotate:
					h.rotated = append(h.rotated, h.rotate())
				case step < 5 && len(h.rotated) > 0:
					compress(h.Rig, h.rotated[0])
					h.rotated = h.rotated[1:]
				case step < 8 && len(h.rotated) > 0:
					name := h.rotated[len(h.rotated)-1]
					h.Append(name, h.newLine(name))
					h.touch(name)
				case step == 8 && mayRotate:
					h.lose()
					losses++
				case step == 9:
					h.Opts.Layout.Text = []string{"", "remark", "text"}[h.random.IntN(3)]
				case step < 17:
					h.write()
				default:
					h.run(h.random.IntN(2) == 0)
				}
			}
			h.finishLine()
			h.Opts.Layout.Text = "remark"
			h.run(true)
			h.run(true)
			for n := 1; n <= h.lines; n++ {
				text := fmt.Sprintf("line %d", n)
				if times := h.committed[text]; times > 1 || (times == 0 && !h.mayBeLost[text]) {
					t.Errorf("%s was committed %d times; the files had %q", text, times, h.texts)
				}
			}
			if gaps := h.Feed().Gaps; gaps != losses {
				t.Errorf("%d gaps are told for %d losses", gaps, losses)
			}
		})
	}
}

func TestLargeGzippedEnd(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "log")
	texts := intaketest.Mapped(intaketest.Numbered(0, 40), func(s string) string { return s + strings.Repeat("x", 100<<10) })
	r.Write("log", intaketest.Records(texts[:30]...))
	r.Route(texts[:30]...)
	r.Append("log", intaketest.Records(texts[30:]...))
	r.Rename("log", "log.1")
	compress(r, "log.1")
	r.Write("log", "")
	r.Read(texts[30:]...)
	r.Route(texts[30:]...)
	r.Route()
	r.Check(os.Remove(r.Path("log.1.gz")))
	r.Append("log", intaketest.Records("new"))
	r.Route("new")
	if len(r.Warnings) > 0 {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

func TestLostFileIsToldOnceAndReadWhenItIsBack(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "log")
	r.Write("log", intaketest.Records("a"))
	r.Route("a")
	r.Write("log", intaketest.Records("c"))
	r.Route("c")
	r.Route()
	r.Write("log.1", intaketest.Records("a", "b"))
	r.Route("b")
	r.Route()
	if gaps := r.Feed().Gaps; gaps != 1 {
		t.Errorf("%d gaps", gaps)
	}
}

func TestRewrittenExportIsToldOnce(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "export")
	for _, text := range intaketest.Numbered(0, 4) {
		r.Write("export", intaketest.Records(text))
		r.Route(text)
	}
	if gaps := r.Feed().Gaps; gaps != 1 {
		t.Errorf("%d gaps", gaps)
	}
}

func TestWildcardOverRotatedFiles(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "log", "log.1.gz")
	r.Write("log.1", intaketest.Records("older"))
	compress(r, "log.1")
	r.Write("log", intaketest.Records("a"))
	r.Read("older", "a")
	r.Route("older", "a")
	r.Rename("log.1.gz", "log.2.gz")
	r.Rename("log", "log.1")
	r.Append("log.1", intaketest.Records("b"))
	r.Args = []string{r.Path("log.1"), r.Path("log.2.gz")} // the writer has yet to make the log again
	r.Route("b")
	r.Route()
}

func TestPlainLinesThatWereRefusedAsJSON(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "log")
	r.Write("log", "one\ntwo\n")
	r.Route("!--lines", "!not JSON")
	r.Route()
	r.Opts.Lines = true
	r.Read("one", "two")
	r.Route("one", "two")
	r.Route()
	if feed := r.Feed(); !feed.FailingSince.IsZero() {
		t.Errorf("it is still failing: %s", feed.LastError)
	}
}

var tracebacks = map[string][]string{
	"Python": {
		"11:00:00 ERROR request failed", "Traceback (most recent call last):", `  File "a.py", line 3, in f`,
		"    g()", "KeyError: 'id'",
	},
	"Java": {
		"java.lang.IllegalStateException: closed", "\tat shop.Ledger.post(Ledger.java:88)",
		"Caused by: java.io.IOException: broken pipe", "\tat shop.Wire.flush(Wire.java:12)", "\t... 3 more",
	},
	"Go": {
		"panic: assignment to entry in nil map", "", "goroutine 1 [running]:", "main.(*Cart).Add(0x0, {0x4b, 0x1})",
		"\t/src/cart.go:9 +0x2c", "main.main()", "\t/src/main.go:4 +0x18", "exit status 2",
	},
}

func TestTracebackAcrossRunsAndRotations(t *testing.T) {
	for language, lines := range tracebacks {
		for _, rotates := range []bool{false, true} {
			t.Run(fmt.Sprint(language, rotates), func(t *testing.T) {
				t.Parallel()
				r := intaketest.New(t, "log")
				r.Opts.Lines = true
				r.Write("log", "11:00:00 INFO started\n"+strings.Join(lines[:3], "\n")+"\n")
				r.Route("11:00:00 INFO started")
				if rotates {
					r.Rename("log", "log.1")
				}
				r.Append("log", strings.Join(slices.Concat(lines[3:], []string{"11:00:05 INFO heartbeat\n"}), "\n"))
				r.Route(strings.Join(lines, "\n"), "11:00:05 INFO heartbeat")
				r.Route()
			})
		}
	}
}

func TestTracebackAtTheEndIsNotHeldForEver(t *testing.T) {
	t.Parallel()
	for _, lines := range [][]string{tracebacks["Go"], tracebacks["Python"][:3]} {
		r := intaketest.New(t, "log")
		r.Opts.Lines = true
		r.Write("log", strings.Join(lines, "\n")+"\n")
		r.Check(os.Chtimes(r.Path("log"), time.Time{}, time.Now().Add(-time.Minute)))
		r.Route(strings.Join(lines, "\n"))
		r.Route()
	}
}

// The previous release stored how far each file was read, and nothing else of it.
func TestPositionOfFormat1(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "log")
	r.Write("log", intaketest.Records("a"))
	r.Route("a")
	r.Rename("log", "log.1")
	r.Write("log", intaketest.Records("b"))
	r.Route("b")
	r.ChangeFeed(func(feed *store.Feed) {
		feed.Furthest = store.Position{}
		for i, f := range feed.Files {
			feed.Files[i] = store.FeedFile{
				Epoch: f.Epoch, Inode: f.Inode, HeadLen: f.HeadLen, HeadSum: f.HeadSum,
				Modified: f.Modified, Reached: f.Reached, Replaced: f.Replaced,
			}
		}
	})
	r.Append("log.1", intaketest.Records("late"))
	r.Append("log", intaketest.Records("c"))
	r.Route("late", "c")
	r.Route()
}

func TestLiveLogOfALikeNameIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "worker.log")
	r.Write("worker.log", intaketest.Records("a"))
	r.Check(os.Chtimes(r.Path("worker.log"), time.Time{}, time.Now().Add(-time.Minute)))
	r.Route("a")
	r.Write("worker.2.log", intaketest.Records("another worker"))
	r.Route()
}

func TestLiveLogOfALikeNameIsLeftAloneAtARotation(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "worker.log")
	r.Write("worker.log", intaketest.Records("a"))
	r.Check(os.Chtimes(r.Path("worker.log"), time.Time{}, time.Now().Add(-time.Minute)))
	r.Route("a")
	r.Write("worker.2.log", intaketest.Records("another worker"))
	r.Rename("worker.log", "worker.log.1")
	r.Write("worker.log", intaketest.Records("b"))
	r.Route("b")
}

func TestWildcardOverManyNumberedLiveLogs(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "worker.log")
	r.Write("worker.log", intaketest.Records("a"))
	workers := []string{"11", "10", "9", "8", "7", "6", "5", "4", "3", "2", "1"}
	for i, worker := range workers {
		name := "worker." + worker + ".log"
		r.Write(name, intaketest.Records(worker))
		r.Check(os.Chtimes(r.Path(name), time.Time{}, time.Now().Add(-time.Duration(len(workers)-i)*time.Minute)))
		r.Args = append(r.Args, r.Path(name))
	}
	r.Route(append(workers, "a")...)
	r.Route()
	for _, worker := range workers {
		r.Append("worker."+worker+".log", intaketest.Records("more of "+worker))
		r.Route("more of " + worker)
	}
	r.Append("worker.3.log", intaketest.Records("last"))
	r.Rename("worker.3.log", "worker.3.log.1")
	r.Args = append(r.Args, r.Path("worker.3.log.1"))
	r.Write("worker.3.log", "")
	r.Route("last")
	r.Append("worker.3.log", intaketest.Records("first"))
	r.Route("first")
	r.Route()
}
