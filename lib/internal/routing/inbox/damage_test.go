package inbox_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

const items = 3000

var start = time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inboxAt(path string, now time.Time) inbox.Inbox {
	return inbox.Inbox{State: store.New(path), Preset: triage.ScheduleEN(), Now: func() time.Time { return now }}
}

// route returns how many of the records the user is told of.
func route(t *testing.T, path string, now time.Time, records []triage.Record) (told int) {
	t.Helper()
	router, err := pipeline.NewRouter(pipeline.RouteOptions{
		State: path, Zone: time.UTC, Now: func() time.Time { return now },
		Output: func(printed []triage.Record) error {
			told += len(printed)
			return nil
		},
	})
	check(t, err)
	defer router.Close()
	check(t, router.Run(t.Context(), func(context.Context) (triage.Record, error) {
		if len(records) == 0 {
			return triage.Record{}, io.EOF
		}
		r := records[0]
		records = records[1:]
		return r, nil
	}))
	return told
}

// mail returns a message of a few hundred bytes from a sender and in a thread of its own.
// Every third needs action.
func mail(n int, at time.Time) triage.Record {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	var text strings.Builder
	for range 10 + random.IntN(60) {
		fmt.Fprintf(&text, "w%x ", random.IntN(1<<16))
	}
	r := triage.Record{Verdict: triage.Verdict{Category: "info"}}
	r.ItemID = fmt.Sprintf("m%d", n)
	r.From = fmt.Sprintf("person%d@site%d.example", n, n)
	r.Subject = fmt.Sprintf("Order A-%d", 10000+n)
	r.Thread = fmt.Sprintf("t%d", n)
	r.Text = text.String()
	r.ReceivedAt = at
	if n%3 == 0 {
		r.Verdict = triage.Verdict{Category: "request", Action: true}
	}
	return r
}

// A specimen is a state file that has grown over many runs, and so has stale pages too.
type specimen struct {
	data    []byte
	records []triage.Record
	export  []string
}

func newSpecimen(t *testing.T) specimen {
	const perRun = 250
	var s specimen
	path := filepath.Join(t.TempDir(), "judge.db")
	for n := range items {
		s.records = append(s.records, mail(n, start))
	}
	for run := range slices.Chunk(s.records, perRun) {
		route(t, path, start, run)
		check(t, inboxAt(path, start).ResolveAll(inbox.Filter{Limit: perRun / 6}, func(triage.Record) error { return nil }))
	}
	var err error
	s.export, err = export(path)
	check(t, err)
	s.data, err = os.ReadFile(path)
	check(t, err)
	if len(s.export) != items {
		t.Fatalf("%d items", len(s.export))
	}
	return s
}

func export(path string) (lines []string, err error) {
	err = inboxAt(path, start).Export("", func(line []byte) error {
		lines = append(lines, string(line))
		return nil
	})
	return lines, err
}

// spoil writes a damaged copy, in place of the last.
func (s specimen) spoil(t *testing.T, dir string, damage func([]byte) []byte) string {
	check(t, os.RemoveAll(dir))
	check(t, os.Mkdir(dir, 0o700))
	path := filepath.Join(dir, "judge.db")
	check(t, os.WriteFile(path, damage(bytes.Clone(s.data)), 0o600))
	return path
}

// salvage returns the share of the items that come back exactly as they were. Whatever
// does not must have been named as lost, and the new file must be fit for use.
func (s specimen) salvage(t *testing.T, path, what string) (share float64) {
	rescued := path + ".rescued"
	salvaged, err := inboxAt(path, start).Salvage(rescued)
	check(t, err)
	lines, err := export(rescued)
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	original := map[string]bool{}
	for _, line := range s.export {
		original[line] = true
	}
	exact := len(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !original[line] }))
	if (exact < items && len(salvaged.Losses) == 0) || salvaged.Items != len(lines) {
		t.Errorf("%s: %d of %d items are exact, but salvage says %+v", what, exact, len(lines), salvaged)
	}
	return float64(exact) / items
}

// goOn uses a salvaged file, and returns how many old messages are notified again.
func (s specimen) goOn(t *testing.T, path string) (told int) {
	check(t, store.New(path).Restore(path+".rescued"))
	told = route(t, path, start, s.records)
	in := inboxAt(path, start)
	check(t, in.ResolveAll(inbox.Filter{}, func(triage.Record) error { return nil }))
	_, err := in.Prune("", start)
	check(t, err)
	return told
}

func TestAZeroedPageIsFoundAndSurvived(t *testing.T) {
	t.Parallel()
	s := newSpecimen(t)
	size := os.Getpagesize()
	pages := rand.New(rand.NewPCG(1, 0)).Perm(len(s.data) / size)
	pages = pages[:min(len(pages), testenv.Size(5, len(pages)))]
	dir := filepath.Join(t.TempDir(), "copy")
	var shares []float64
	for _, page := range pages {
		what := fmt.Sprint("page ", page)
		path := s.spoil(t, dir, func(data []byte) []byte {
			clear(data[page*size:][:size])
			return data
		})
		err := store.New(path).Check()
		if err == nil {
			if lines, err := export(path); err != nil || !slices.Equal(lines, s.export) {
				t.Errorf("%s: the check passes, but the export differs: %v", what, err)
			}
			continue
		}
		if !store.IsDamage(err) {
			t.Errorf("%s: %v", what, err)
		}
		shares = append(shares, s.salvage(t, path, what))
		if told := s.goOn(t, path); told > 0 {
			t.Errorf("%s: %d messages were notified again", what, told)
		}
	}
	slices.Sort(shares)
	median := shares[len(shares)/2]
	t.Logf("of %d pages, the check failed for %d, and the data was whole for the rest; "+
		"salvage gave back exactly %.2f%% in the median, and %.2f%% at worst", len(pages), len(shares), 100*median, 100*shares[0])
	if median < 0.95 {
		t.Error("that is too little")
	}
}

func TestNoFlippedBitChangesAnExportSilently(t *testing.T) {
	t.Parallel()
	s := newSpecimen(t)
	size := os.Getpagesize()
	random := rand.New(rand.NewPCG(2, 0))
	dir := filepath.Join(t.TempDir(), "copy")
	flips := testenv.Size(6, 500)
	failed := 0
	fewest := items
	for i := range flips {
		at := random.IntN(len(s.data))
		if i%2 == 0 {
			const start = 64 // bytes of a page, which say what it is and where its first keys are
			at = at/size*size + at%start
		}
		path := s.spoil(t, dir, func(data []byte) []byte {
			data[at] ^= 1 << random.IntN(8)
			return data
		})
		lines, err := export(path)
		fewest = min(fewest, len(lines))
		switch {
		case err == nil && !slices.Equal(lines, s.export):
			t.Errorf("byte %d: the export changed in silence", at)
		case err != nil && (!store.IsDamage(err) || len(lines) < items-1):
			t.Errorf("byte %d: %d lines, and then %v", at, len(lines), err)
		case err != nil:
			failed++
		}
	}
	t.Logf("of %d flips, %d failed the export, which still gave at least %d items; the rest changed nothing", flips, failed, fewest)
}

// The pages that lead to all others are few, so a sample would miss them.
func TestTheTopOfTheTreeCanBeLost(t *testing.T) {
	t.Parallel()
	s := newSpecimen(t)
	size := os.Getpagesize()
	zeroWhere := func(isHit func(page []byte) bool) func([]byte) []byte {
		return func(data []byte) []byte {
			for page := range slices.Chunk(data, size) {
				if isHit(page) {
					clear(page)
				}
			}
			return data
		}
	}
	const kindAt, branch = 8, 1
	for what, damage := range map[string]func([]byte) []byte{
		"the first meta page":  func(data []byte) []byte { clear(data[:size]); return data },
		"the second meta page": func(data []byte) []byte { clear(data[size : 2*size]); return data },
		"both meta pages":      func(data []byte) []byte { clear(data[:2*size]); return data },
		"every branch":         zeroWhere(func(page []byte) bool { return page[kindAt] == branch }),
		"every list of buckets": zeroWhere(func(page []byte) bool {
			return bytes.Contains(page, []byte("pending_list"))
		}),
	} {
		path := s.spoil(t, filepath.Join(t.TempDir(), "copy"), damage)
		if err := store.New(path).Check(); !store.IsDamage(err) {
			t.Errorf("%s: %v", what, err)
		}
		if share := s.salvage(t, path, what); share < 1 {
			t.Errorf("%s: only %.2f%% came back", what, 100*share)
		}
	}
}

func TestAFileThatIsCutShortGivesWhatItHas(t *testing.T) {
	t.Parallel()
	s := newSpecimen(t)
	path := s.spoil(t, filepath.Join(t.TempDir(), "copy"), func(data []byte) []byte { return data[:len(data)/2] })
	if share := s.salvage(t, path, "half"); share < 0.3 {
		t.Errorf("only %.2f%% came back", 100*share)
	}
	if told := s.goOn(t, path); told == 0 || told > items/3*2/3 {
		t.Errorf("%d of the messages were routed as new", told)
	}
}
