package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

func scratchStore(t *testing.T) *Store {
	s := New(filepath.Join(t.TempDir(), "new", "judge.db"))
	t.Cleanup(func() { s.Close() })
	return s
}

func mustUpdate(t rapid.TB, s *Store, write func(*Tx)) {
	t.Helper()
	if err := s.Update(func(tx *Tx) error { write(tx); return nil }); err != nil {
		t.Fatal(err)
	}
}

// After any series of puts, every index and counter agrees with a plain list.
func TestIndexesFollowTheItems(t *testing.T) {
	statuses := []triage.Status{triage.Queued, triage.Notified, triage.InReview, triage.Dismissed, triage.Resolved}
	word := rapid.SampledFrom([]string{"a", "b", "default", "한\x00"})
	phone := item.Destination{Channel: "ntfy", Target: "x"}
	testenv.Check(t, func(rt *rapid.T) {
		s := scratchStore(t)
		s.recentKeys = rapid.Int64Range(0, 20).Draw(rt, "recent keys")
		var model []item.Item
		for range rapid.IntRange(1, 3).Draw(rt, "leases") {
			mustUpdate(rt, s, func(tx *Tx) {
				for range rapid.IntRange(1, 15).Draw(rt, "puts") {
					source, id, revision := word.Draw(rt, "source"), word.Draw(rt, "id"), word.Draw(rt, "revision")
					want := Unknown
					for _, old := range model {
						if old.Source == source && old.ItemID == id {
							if want = max(want, Edit); old.Revision == revision {
								want = Repeat
							}
						}
					}
					it, match := tx.Find(source, id, revision)
					if match != want {
						rt.Fatalf("match %d, want %d", match, want)
					}
					it.Source, it.ItemID, it.Revision = source, id, revision
					it.Status, it.Verdict.Fallback = rapid.SampledFrom(statuses).Draw(rt, "status"), rapid.Bool().Draw(rt, "fallback")
					it.ReceivedAt, it.DecidedAt = time.Unix(rapid.Int64Range(-5, 5).Draw(rt, "at"), 0).UTC(), time.Unix(9, 0).UTC()
					it.Why = triage.WhyUnsure
					it.Verdict.Category = word.Draw(rt, "category")
					it.Deliveries = []item.Delivery{{Target: phone.Target, Delivery: triage.Delivery{
						Channel: phone.Channel, Status: rapid.SampledFrom([]triage.DeliveryStatus{triage.Owed, triage.Sent}).Draw(rt, "delivery"),
					}}}
					if tx.Put(&it); match == Repeat {
						model[it.Seq-1] = it
					} else {
						model = append(model, it)
					}
				}
			})
		}
		if err := s.Check(); err != nil {
			rt.Fatal(err)
		}
		if rapid.Bool().Draw(rt, "compact") {
			if err := s.Compact(); err != nil {
				rt.Fatal(err)
			}
		}
		mustUpdate(rt, s, func(tx *Tx) { compareWithModel(rt, tx, model, phone) })
	})
}

func compareWithModel(t *rapid.T, tx *Tx, model []item.Item, to item.Destination) {
	where := func(keep func(item.Item) bool) []item.Item {
		return slices.DeleteFunc(slices.Clone(model), func(it item.Item) bool { return !keep(it) })
	}
	same := func(what string, got, want []item.Item) {
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
		}
	}
	same("items", tx.Page(tx.Items(0)), model)
	same("with id", tx.WithID("a"), where(func(it item.Item) bool { return it.ItemID == "a" }))
	same("owed", slices.Collect(tx.Owed(to, 0)), where(func(it item.Item) bool { return it.Deliveries[0].Status == triage.Owed }))
	for _, kind := range []item.Kind{item.KindOf("a"), item.KindOf("b")} {
		isOwed := func(it item.Item) bool { return it.Owes(to) && it.Kind() == kind }
		same("owed of a kind", slices.Collect(tx.OwedOfKinds(to, []item.Kind{kind})), where(isOwed))
	}
	same("fallbacks", slices.Collect(tx.Fallbacks(0)), where(func(it item.Item) bool { return it.Pending() && it.Verdict.Fallback }))
	if got, want := tx.Count(triage.Notified), len(where(func(it item.Item) bool { return it.Status == triage.Notified })); got != want {
		t.Fatalf("%d notified, want %d", got, want)
	}

	want := where(func(it item.Item) bool { return it.Status == triage.Queued || it.Status == triage.Notified })
	review := where(func(it item.Item) bool { return it.Status == triage.InReview })
	for _, group := range [][]item.Item{want, review} {
		slices.SortStableFunc(group, func(a, b item.Item) int { return a.ReceivedAt.Compare(b.ReceivedAt) })
		slices.Reverse(group)
	}
	var got []item.Item
	for place, more := Place(nil), true; more; { // one item at a time
		more = false
		for next, seq := range tx.Pending(item.Lapse{}, place) {
			got = append(got, model[seq-1])
			place = slices.Clone(next)
			more = true
			break
		}
	}
	same("pending", got, append(want, review...))
}

// A bug in the caller must not be blamed on the file: a user who then starts
// afresh loses the record of what was notified.
func TestAPanicInALeaseIsNotDamage(t *testing.T) {
	s := scratchStore(t)
	func() {
		defer func() {
			if _, isRuntime := recover().(runtime.Error); !isRuntime {
				t.Error("the nil dereference did not reach the caller")
			}
		}()
		var now func() time.Time
		err := s.Update(func(tx *Tx) error {
			tx.Put(&item.Item{ItemID: "a"})
			tx.Hear(Heard{At: now()})
			return nil
		})
		t.Errorf("the lease returned %v", err)
	}()
	mustUpdate(t, s, func(tx *Tx) {
		if items := tx.Page(tx.Items(0)); len(items) > 0 {
			t.Errorf("kept %v", items)
		}
	})
}

func TestLeasesExcludeEachOtherUnderAnyName(t *testing.T) {
	s := scratchStore(t)
	mustUpdate(t, s, func(*Tx) {})
	link := filepath.Join(t.TempDir(), "link.db")
	if err := os.Symlink(s.Path(), link); err != nil {
		t.Skip(err)
	}
	var writers sync.WaitGroup
	for _, path := range []string{s.Path(), link, s.Path(), link} {
		writers.Go(func() {
			other := New(path)
			for range 10 {
				if err := other.Update(func(tx *Tx) error { tx.add("n", 1); return nil }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	mustUpdate(t, s, func(tx *Tx) {
		if n := tx.count("n"); n != 40 {
			t.Errorf("40 increments made %d", n)
		}
	})
	if info, _ := os.Stat(s.Path()); info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestWaitingHasADeadline(t *testing.T) {
	s := scratchStore(t)
	waiter := New(s.Path())
	waiter.wait = time.Millisecond
	mustUpdate(t, s, func(*Tx) {
		if err := waiter.View(func(*Tx) error { return nil }); !errors.Is(err, errBusy) || !strings.Contains(err.Error(), s.Path()) {
			t.Errorf("got %v", err)
		}
	})
	mustUpdate(t, s, func(*Tx) {}) // the abandoned wait must not keep the lock
}

func TestAClaimLastsAsLongAsItsOwner(t *testing.T) {
	s := scratchStore(t)
	rival := New(s.Path())
	var name string
	mustUpdate(t, s, func(tx *Tx) { name = tx.Owner() })
	for _, want := range []bool{true, false} {
		mustUpdate(t, rival, func(tx *Tx) {
			if tx.Alive(name) != want {
				t.Errorf("alive is not %v", want)
			}
		})
		s.Close()
	}
}

func TestAFailedLeaseChangesNothing(t *testing.T) {
	s, stop := scratchStore(t), errors.New("stop")
	if err := s.Update(func(tx *Tx) error { tx.Put(&item.Item{ItemID: "a"}); return stop }); !errors.Is(err, stop) {
		t.Fatal(err)
	}
	mustUpdate(t, s, func(tx *Tx) {
		if items := tx.Page(tx.Items(0)); len(items) > 0 {
			t.Errorf("kept %v", items)
		}
	})
}

func TestFilesThatAreNotOursAreRefusedUntouched(t *testing.T) {
	filled := func(t *testing.T, s *Store) []byte {
		mustUpdate(t, s, func(tx *Tx) {
			for i := range 2000 {
				tx.Put(&item.Item{ItemID: fmt.Sprint(i), Status: triage.Notified})
			}
		})
		data, _ := os.ReadFile(s.Path())
		return data
	}
	for name, tt := range map[string]struct {
		make func(*testing.T, *Store) error
		want string
	}{
		"text": {func(_ *testing.T, s *Store) error { return os.WriteFile(s.Path(), []byte("notes\n"), 0o600) }, "not a judge state file"},
		"another program's": {func(_ *testing.T, s *Store) error {
			db, err := bolt.Open(s.Path(), 0o600, &bolt.Options{NoFreelistSync: true})
			if err != nil {
				return err
			}
			return errors.Join(db.Update(func(tx *bolt.Tx) error { _, err := tx.CreateBucket([]byte("x")); return err }), db.Close())
		}, "not a judge state file"},
		"newer": {func(_ *testing.T, s *Store) error {
			return s.Update(func(tx *Tx) error { tx.bucket(metaBucket).put([]byte(formatKey), []byte("99")); return nil })
		}, "upgrade judge"},
		"cut short": {func(t *testing.T, s *Store) error { return os.WriteFile(s.Path(), filled(t, s)[:40000], 0o600) }, "damaged"},
		"overwritten": {func(t *testing.T, s *Store) error {
			data := filled(t, s)
			copy(data[2*os.Getpagesize():], bytes.Repeat([]byte{0xAB}, len(data)))
			return os.WriteFile(s.Path(), data, 0o600)
		}, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "judge.db")
			if err := tt.make(t, New(path)); err != nil {
				t.Fatal(err)
			}
			before, _ := os.ReadFile(path)
			err := New(path).Update(func(tx *Tx) error { tx.Put(&item.Item{ItemID: "x"}); return nil })
			if after, _ := os.ReadFile(path); !IsFault(err) || !strings.Contains(err.Error(), tt.want) || !bytes.Equal(before, after) {
				t.Errorf("error %v; untouched %v", err, bytes.Equal(before, after))
			}
		})
	}
}

func TestACursorOnlyMovesForwards(t *testing.T) {
	mustUpdate(t, scratchStore(t), func(tx *Tx) {
		furthest := Position{Epoch: 2, Offset: 5, Mark: "a:b"}
		for _, p := range []Position{{Epoch: 1, Offset: 90}, furthest, {Epoch: 1, Offset: 99}, {Epoch: 2, Offset: 4}} {
			c, ok := ParseCursor(Cursor{FileID: tx.FileID(), Timeline: tx.Timeline(), Feed: "feed", Position: p, Location: NewLocation(7, 9)}.String())
			if err := tx.CheckCursor(c); !ok || err != nil {
				t.Fatal(ok, err)
			}
			tx.Advance(c)
		}
		if got := tx.Feed("feed").Committed; got != furthest {
			t.Errorf("got %v", got)
		}
		if err := tx.CheckCursor(Cursor{FileID: "other"}); err == nil || !strings.Contains(err.Error(), "--db") {
			t.Errorf("got %v", err)
		}
	})
}
