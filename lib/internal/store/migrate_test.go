package store

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/routing/item"
)

// format1 returns the path and the bytes of a fresh copy of the format-1 fixture.
func format1(t *testing.T) (string, []byte) {
	packed, err := os.ReadFile(testenv.Path("testdata", "state", "format-1.db.gz"))
	if err != nil {
		t.Fatal(err)
	}
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(z)
	path := filepath.Join(t.TempDir(), "judge.db")
	if err := errors.Join(err, os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path, data
}

// checkMigrated sees that the pending index lists the pending items, each once.
func checkMigrated(s *Store) error {
	return s.View(func(tx *Tx) error {
		var got, want []uint64
		for _, seq := range tx.Pending(item.Lapse{}, nil) {
			got = append(got, seq)
		}
		for _, it := range tx.Page(tx.Items(0)) {
			if it.Pending() {
				want = append(want, it.Seq)
			}
		}
		for _, to := range tx.Destinations() {
			for it := range tx.Owed(to, 0) {
				ofKind := slices.Collect(tx.OwedOfKinds(to, []item.Kind{it.Kind()}))
				isIt := func(other item.Item) bool { return other.Seq == it.Seq }
				if to != item.Stdout && !slices.ContainsFunc(ofKind, isIt) {
					return fmt.Errorf("item %d is owed, but not under its kind", it.Seq)
				}
			}
		}
		slices.Sort(got)
		if tx.format != Format || len(want) == 0 || !slices.Equal(got, want) {
			return fmt.Errorf("format %d lists %v as pending, want %v", tx.format, got, want)
		}
		return nil
	})
}

func TestEveryFormatHasAMigration(t *testing.T) {
	if len(migrations()) != Format-1 {
		t.Errorf("%d migrations lead to format %d", len(migrations()), Format)
	}
}

func TestRivalsMigrateOnce(t *testing.T) {
	path, _ := format1(t)
	var rivals sync.WaitGroup
	for range 8 {
		rivals.Go(func() {
			if err := checkMigrated(New(path)); err != nil {
				t.Error(err)
			}
		})
	}
	rivals.Wait()
}

func TestAKillDuringAMigrationLeavesTheOldFile(t *testing.T) {
	const victimsFile = "JUDGE_TEST_DIE_MIGRATING"
	if path := os.Getenv(victimsFile); path != "" {
		s := New(path)
		t.Fatal(s.lease(readWrite, func(file *os.File, _ *image) error {
			return s.rewrite(file, func(*Tx) error {
				self, err := os.FindProcess(os.Getpid())
				if err := errors.Join(err, self.Kill()); err != nil {
					return err
				}
				select {}
			})
		}))
	}
	path, before := format1(t)
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(testenv.Env(t), victimsFile+"="+path)
	if out, err := victim.CombinedOutput(); err == nil || len(out) > 0 {
		t.Fatalf("the process was not killed: %v: %s", err, out)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
	if err := checkMigrated(New(path)); err != nil {
		t.Error(err)
	}
}

func TestAnOldBackupThatIsPutBackIsMigrated(t *testing.T) {
	path, old := format1(t)
	s := New(path)
	if err := errors.Join(checkMigrated(s), os.WriteFile(path, old, 0o600), checkMigrated(s)); err != nil {
		t.Error(err)
	}
}

func TestADraftMigratesOnlyInMemory(t *testing.T) {
	path, before := format1(t)
	if err := checkMigrated(NewDraft(path)); err != nil {
		t.Error(err)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}
