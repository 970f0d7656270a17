package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/triage"
)

func backUp(t *testing.T, s *Store) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup.db")
	_, err := s.Backup(path)
	must(t, err)
	return path
}

func countItems(t *testing.T, s *Store) (n int) {
	t.Helper()
	must(t, s.View(func(tx *Tx) error {
		n = tx.Count(triage.Notified)
		return nil
	}))
	return n
}

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestBackupReplacesOnlyAnEarlierBackupByASoundOne(t *testing.T) {
	t.Parallel()
	s := scratchStore(t)
	addItems(t, s, 500)
	backup := backUp(t, s)
	addItems(t, s, 1)
	other := scratchStore(t)
	addItems(t, other, 1)
	refused := func(from *Store, to, words string) {
		t.Helper()
		before := readFile(t, to)
		_, err := from.Backup(to)
		expectError(t, err, words)
		if !bytes.Equal(before, readFile(t, to)) {
			t.Errorf("%s changed", to)
		}
	}
	refused(s, other.Path(), "another one")
	refused(New(backup), s.Path(), "order of FILE and --db")
	refused(s, s.lockPath(), "itself")

	cutShort := backUp(t, s)
	must(t, os.Truncate(cutShort, int64(3*os.Getpagesize())))
	refused(s, cutShort, "too damaged")
	_, err := s.Backup(filepath.Join(t.TempDir(), "unmounted", "backup.db"))
	expectError(t, err, "unmounted; make it")

	// An earlier one is replaced even if it has rotted, and what a killed run left is removed.
	zeroPagesWith(t, backup, "the text of")
	must(t, os.WriteFile(s.tempBeside(backup), []byte("half"), 0o600))
	_, err = s.Backup(backup)
	must(t, errors.Join(err, New(backup).Check()))

	zeroPagesWith(t, s.Path(), "the text of")
	refused(s, backup, "damaged")
	must(t, os.Truncate(s.Path(), 0))
	refused(New(s.Path()), backup, "now empty")
	if litter, _ := filepath.Glob(filepath.Join(filepath.Dir(backup), "*.partial")); len(litter) > 0 {
		t.Errorf("left %v", litter)
	}
}

func TestAnEmptiedFileIsNoFreshStart(t *testing.T) {
	t.Parallel()
	s := scratchStore(t)
	must(t, os.MkdirAll(filepath.Dir(s.Path()), 0o700))
	must(t, os.WriteFile(s.Path(), nil, 0o600)) // as from mktemp
	addItems(t, s, 1)
	backup := backUp(t, s)
	nothing := func(*Tx) error { return nil }

	must(t, os.Truncate(s.Path(), 0))
	for _, lease := range []Lease{New(s.Path()).View, New(s.Path()).Update, NewDraft(s.Path()).Update} {
		expectError(t, lease(nothing), "now empty; put a backup back with judge-route restore")
	}
	// The first release left its lock file empty.
	must(t, os.Truncate(s.lockPath(), 0))
	must(t, os.Chtimes(s.lockPath(), time.Time{}, time.Now().Add(-time.Hour)))
	expectError(t, New(s.Path()).Update(nothing), "now empty")

	must(t, New(s.Path()).Restore(backup))
	if n := countItems(t, s); n != 1 {
		t.Errorf("%d items after the restore", n)
	}
	must(t, os.Remove(s.Path()))
	expectError(t, s.Update(nothing), "removed while this program ran")
	if last := addItems(t, New(s.Path()), 1); last != 1 {
		t.Errorf("a fresh start begins with item %d", last)
	}
}

func TestEveryWayOfPuttingABackupBackIsNoticed(t *testing.T) {
	t.Parallel()
	for way, putBack := range map[string]func(backup, path string) error{
		"restore": func(backup, path string) error { return New(path).Restore(backup) },
		"mv":      os.Rename,
		"cp": func(backup, path string) error {
			data, err := os.ReadFile(backup)
			return errors.Join(err, os.WriteFile(path, data, 0o600))
		},
	} {
		s := scratchStore(t)
		addItems(t, s, 1)
		backup := backUp(t, s)
		lost := addItems(t, s, 1)
		var cursor Cursor
		var owner string
		mustUpdate(t, s, func(tx *Tx) {
			cursor = Cursor{FileID: tx.FileID(), Timeline: tx.Timeline(), Feed: "feed", Position: Position{Offset: 9}}
			owner = tx.Owner()
		})
		must(t, New(s.Path()).Compact())
		mustUpdate(t, s, func(tx *Tx) {
			if tx.Timeline() != cursor.Timeline {
				t.Errorf("%s: compacting began a timeline", way)
			}
		})

		must(t, putBack(backup, s.Path()))
		for range 3 { // another process takes the file past the commit that s has seen
			if next := addItems(t, New(s.Path()), 1); next <= lost {
				t.Errorf("%s: the number %d was given again", way, next)
			}
		}
		mustUpdate(t, s, func(tx *Tx) {
			must(t, tx.CheckCursor(cursor))
			tx.Advance(cursor)
			if tx.Feed("feed").Committed.Offset != 0 || tx.Alive(owner) {
				t.Errorf("%s: the old position or the old claims still hold", way)
			}
		})
	}
}

func TestRestoreLosesNothingByMistake(t *testing.T) {
	t.Parallel()
	s := scratchStore(t)
	addItems(t, s, 500)
	good := backUp(t, s)
	bad := backUp(t, s)
	zeroPagesWith(t, bad, "the text of")
	addItems(t, s, 1)
	notes := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(notes, []byte("my notes"), 0o600))

	expectError(t, s.Restore(bad), "nothing was changed")
	expectError(t, s.Restore(notes), "nothing was changed")
	expectError(t, New(notes).Restore(good), "left untouched")
	must(t, s.Restore(good))
	if n := countItems(t, s); n != 500 {
		t.Errorf("%d items", n)
	}
	must(t, s.Restore(s.ReplacedPath()))
	if n := countItems(t, s); n != 501 {
		t.Errorf("%d items after the restore was undone", n)
	}
	must(t, s.Compact())
	if _, err := os.Stat(s.ReplacedPath()); err == nil {
		t.Error("compacting left the replaced file, with its text")
	}
}

func TestAStoreThatMetDamageRecoversWithTheFile(t *testing.T) {
	t.Parallel()
	s := scratchStore(t)
	addItems(t, s, 2000)
	whole := readFile(t, s.Path())
	must(t, os.Truncate(s.Path(), int64(4*os.Getpagesize())))
	expectError(t, s.Update(func(*Tx) error { return nil }), "cut short")
	must(t, os.WriteFile(s.Path(), whole, 0o600))
	addItems(t, s, 1)
	if n := countItems(t, New(s.Path())); n != 2001 {
		t.Errorf("%d items", n)
	}
}
