package inbox_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Each message brings a sender, a thread and perhaps a matter. In the end only its item stays.
func TestAPrunedFileGrowsOnlyByItsItems(t *testing.T) {
	t.Parallel()
	const perMonth, month, mostBytesPerItem = 200, 30 * clock.Day, 190
	path := filepath.Join(t.TempDir(), "judge.db")
	var all []triage.Record
	var sizes []int64
	now := start
	for range 12 {
		now = now.Add(month)
		for range perMonth {
			all = append(all, mail(len(all), now))
		}
		route(t, path, now, all[len(all)-perMonth:])
		in := inboxAt(path, now)
		check(t, in.ResolveAll(inbox.Filter{}, func(triage.Record) error { return nil }))
		pruned, err := in.Prune("", now.Add(-90*clock.Day))
		check(t, err)
		sizes = append(sizes, pruned.BytesAfter)
	}
	perItem := (sizes[11] - sizes[4]) / (7 * perMonth)
	t.Logf("%d bytes an item; sizes %v", perItem, sizes)
	if perItem > mostBytesPerItem {
		t.Errorf("that is over %d", mostBytesPerItem)
	}
	if told := route(t, path, now, all); told > 0 {
		t.Errorf("%d were notified again", told)
	}
}

func TestPruneKeepsWhatIsMutedOrOpen(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "judge.db")
	route(t, path, start, []triage.Record{mail(0, start), mail(3, start), mail(6, start)})
	check(t, store.New(path).Update(func(tx *store.Tx) error {
		for _, seq := range []uint64{1, 2} {
			it, _ := tx.Item(seq)
			it.Resolve(triage.ClosedByUser)
			tx.Put(&it)
		}
		muted := tx.Matter(1)
		muted.Muted = true
		tx.PutMatter(&muted)
		return nil
	}))
	later := start.Add(400 * clock.Day)
	in := inboxAt(path, later)
	in.NotifiedLapse = 1000 * 24 * time.Hour
	_, err := in.Prune("", later)
	check(t, err)
	check(t, in.State.View(func(tx *store.Tx) error {
		for id, want := range map[uint64]int{1: 1, 2: 0, 3: 1} {
			if got := tx.Matter(id).Count; got != want {
				t.Errorf("matter %d has %d messages, want %d", id, got, want)
			}
		}
		return nil
	}))
}
