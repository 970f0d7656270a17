package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// A rig runs inputs against one state file, and plays the route stage.
type rig struct {
	testing.TB
	dir, db string
	args    []string
	opts    Options

	mu       sync.Mutex
	warnings []string
}

func newRig(t testing.TB, names ...string) *rig {
	r := &rig{TB: t, dir: t.TempDir(), db: filepath.Join(t.TempDir(), "judge.db")}
	warn := func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.warnings = append(r.warnings, text)
	}
	r.opts = Options{Layout: record.Layout{Zone: time.UTC}, Resume: true, Now: time.Now, Warn: warn, Note: warn}
	for _, name := range names {
		r.args = append(r.args, r.path(name))
	}
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, text string) {
	r.Helper()
	r.check(os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	r.check(os.WriteFile(r.path(name), []byte(text), 0o600))
}

func (r *rig) append(name, text string) {
	r.Helper()
	f, err := os.OpenFile(r.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	r.check(err)
	_, err = f.WriteString(text)
	r.check(errors.Join(err, f.Close()))
}

func (r *rig) rename(from, to string) { r.check(os.Rename(r.path(from), r.path(to))) }

func (r *rig) copyTruncate(from, to string) {
	data, err := os.ReadFile(r.path(from))
	r.check(err)
	r.write(to, string(data))
	r.check(os.Truncate(r.path(from), 0))
}

// A run is one process's Set.
type run struct {
	*rig
	*Set
	state *store.Store
}

func (r *rig) start() *run {
	r.Helper()
	opts := r.opts
	opts.State = store.New(r.db)
	set, err := Open(r.args, opts)
	r.check(err)
	started := &run{r, set, opts.State}
	r.Cleanup(started.end)
	return started
}

func (r *run) end() { r.check(errors.Join(r.Close(), r.state.Close())) }

// take returns the next n results, or all of them if n is negative.
func (r *run) take(n int) (results []result) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	defer cancel()
	for ; n != 0; n-- {
		m, err := r.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if !isBad(err) {
			r.check(err)
		}
		results = append(results, result{m, err})
	}
	return results
}

// next expects and commits the next results of a followed feed.
func (r *run) next(want ...string) {
	r.Helper()
	r.commit(r.expect(r.take(len(want)), want...))
}

// read is a run whose output is lost.
func (r *rig) read(want ...string) []result {
	r.Helper()
	run := r.start()
	defer run.end()
	return r.expect(run.take(-1), want...)
}

// route is a run whose output is committed.
func (r *rig) route(want ...string) []result {
	r.Helper()
	return r.commit(r.read(want...))
}

// expect compares texts. "!words" stands for an error that has these words.
func (r *rig) expect(results []result, want ...string) []result {
	r.Helper()
	var got []string
	for _, result := range results {
		if result.err != nil {
			got = append(got, "!"+result.err.Error())
		} else {
			got = append(got, result.message.Text)
		}
	}
	if !slices.EqualFunc(got, want, func(g, w string) bool { return g == w || w[0] == '!' && g[0] == '!' && strings.Contains(g, w[1:]) }) {
		r.Fatalf("got  %.200q\nwant %.200q", got, want)
	}
	return results
}

func (r *rig) commit(results []result) []result {
	r.Helper()
	r.check(store.New(r.db).Update(func(tx *store.Tx) error {
		for _, result := range results {
			m := result.message
			if m.Identify(); result.err != nil {
				continue
			}
			if _, match := tx.Find(m.Source, m.ItemID, m.Revision); match != store.Repeat {
				tx.Put(&item.Item{Source: m.Source, ItemID: m.ItemID, Revision: m.Revision, Status: triage.Dismissed, Decision: triage.Dismiss})
			}
			cursor, ok := store.ParseCursor(m.Cursor)
			if err := tx.CheckCursor(cursor); !ok || err != nil {
				return fmt.Errorf("cursor %q: %w", m.Cursor, err)
			}
			tx.Advance(cursor)
		}
		return nil
	}))
	return results
}

func (r *rig) feed() (feed store.Feed) {
	r.check(store.New(r.db).View(func(tx *store.Tx) error {
		if feeds := tx.Feeds(); len(feeds) > 0 {
			feed = feeds[0]
		}
		return nil
	}))
	return feed
}

func records(texts ...string) (lines string) {
	for _, text := range texts {
		lines += fmt.Sprintf("{\"text\":%q}\n", text)
	}
	return lines
}

func letterOf(text string) string {
	return fmt.Sprintf("Message-ID: <%x@example.org>\nFrom: Bo <bo@example.org>\nSubject: Hello\n\n%s\n", text, text)
}

func mboxOf(texts ...string) (mbox string) {
	for _, text := range texts {
		mbox += "From bo@example.org Mon Jan  4 09:00:00 2027\n" + letterOf(text) + "\n"
	}
	return mbox
}

func numbered(from, to int) (texts []string) {
	for i := from; i < to; i++ {
		texts = append(texts, fmt.Sprintf("message %d", i))
	}
	return texts
}
