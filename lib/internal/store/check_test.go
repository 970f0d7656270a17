package store

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store/pages"
	"github.com/judge/judge/lib/triage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// addItems adds items with records, and returns the number of the last.
func addItems(t *testing.T, s *Store, n int) (last uint64) {
	t.Helper()
	mustUpdate(t, s, func(tx *Tx) {
		for range n {
			it := item.Item{ItemID: randomName(), Status: triage.Notified}
			tx.Put(&it)
			tx.PutRecord(it.Seq, Pack([]byte("the text of "+it.ItemID)))
			last = it.Seq
		}
	})
	return last
}

// The check demands all that bbolt's layout implies, so it must be right about that.
func TestTheCheckPassesWhateverBoltWrites(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 0))
	s := scratchStore(t)
	for round := range testenv.Size(40, 2000) {
		mustUpdate(t, s, func(tx *Tx) {
			b := tx.bucket(fmt.Sprint("bucket", random.IntN(3)))
			b.appendOnly = random.IntN(4) == 0
			longest := []int{1, 100, 20_000}[random.IntN(3)]
			for range random.IntN(1 + 100_000/(longest+100)) {
				b.put(fmt.Appendf(nil, "%0*d", 1+random.IntN(200), random.IntN(5000)), make([]byte, random.IntN(longest)))
			}
			share := []float64{0, 0.1, 0.95, 1}[random.IntN(4)]
			b.deleteWhere(func(_, _ []byte) bool { return random.Float64() < share })
		})
		if err := s.Check(); err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
	}
}

// dump returns all that bbolt finds in the file, by a scan and by a search for each key.
func dump(s *Store) (string, error) {
	var all strings.Builder
	err := s.View(func(tx *Tx) error {
		for _, name := range []string{metaBucket, countsBucket, itemsBucket, recordsBucket, recentBucket, pendingBucket} {
			for key, value := range tx.bucket(name).scan(nil, nil) {
				all.WriteString(name + string(key) + string(value) + string(tx.bucket(name).get(key)))
			}
		}
		return nil
	})
	return all.String(), err
}

func TestAFlippedBitFailsTheCheckOrChangesNothing(t *testing.T) {
	t.Parallel()
	s := scratchStore(t)
	addItems(t, s, 100)
	addItems(t, s, 1)
	want, err := dump(s)
	must(t, err)
	file, err := os.OpenFile(s.Path(), os.O_RDWR, 0)
	must(t, err)
	defer file.Close()
	im, err := checkFile(file)
	must(t, err)
	data := readFile(t, s.Path())[:im.Used()]
	found := 0
	step := testenv.Size(997, 7) // primes, so that they fall on all parts of a page
	for bit := 0; bit < 8*len(data); bit += step {
		at := bit / 8
		_, err := file.WriteAt([]byte{data[at] ^ 1<<(bit%8)}, int64(at))
		must(t, err)
		if _, err := checkFile(file); err != nil {
			found++
		} else if got, err := dump(s); err != nil || got != want {
			t.Errorf("bit %d of byte %d passes the check, and changes what is read: %v", bit%8, at, err)
		}
		_, err = file.WriteAt(data[at:at+1], int64(at))
		must(t, err)
	}
	t.Logf("of %d bits, %d failed the check", (8*len(data)+step-1)/step, found)
}

// A lease checks only what it reads, but a search that damage misleads must not just miss.
func TestALeaseNoticesAChangedKeyOrName(t *testing.T) {
	t.Parallel()
	for _, flip := range [][2]string{{"key-0250", "key-0050"}, {"key-0250", "key-0450"}, {"key-0250", "key-0251"}, {"words", "wordr"}, {"value-250", "value-251"}} {
		s := scratchStore(t)
		mustUpdate(t, s, func(tx *Tx) {
			for i := range 500 {
				tx.bucket("words").put(fmt.Appendf(nil, "key-%04d", i), fmt.Append(nil, "value-", i))
			}
		})
		must(t, os.WriteFile(s.Path(), bytes.ReplaceAll(readFile(t, s.Path()), []byte(flip[0]), []byte(flip[1])), 0o600))
		err := New(s.Path()).View(func(tx *Tx) error {
			t.Errorf("%s: read %q", flip, tx.bucket("words").get([]byte("key-0250")))
			return nil
		})
		if !IsDamage(err) || !strings.Contains(err.Error(), "judge-route salvage") {
			t.Errorf("%s: %v", flip, err)
		}
	}
}

// A page's count of entries is under no checksum.
func TestACommitDoesNotCoverUpALostKey(t *testing.T) {
	t.Parallel()
	s := scratchStore(t)
	mustUpdate(t, s, func(tx *Tx) {
		for i := range 20_000 {
			tx.bucket("words").put(fmt.Appendf(nil, "key-%05d", i), []byte("value"))
		}
	})
	whole := readFile(t, s.Path())
	for _, key := range []string{"key-00001", "key-12345", "key-19999"} {
		const countAt = 10
		data := bytes.Clone(whole)
		page := bytes.Index(data, []byte(key+"\x01value")) / os.Getpagesize() * os.Getpagesize()
		data[page+countAt] &= data[page+countAt] - 1 // its lowest bit that is set
		must(t, os.WriteFile(s.Path(), data, 0o600))
		err := s.Update(func(tx *Tx) error {
			tx.bucket("words").put([]byte(key+"+"), nil)
			return nil
		})
		if !IsDamage(err) || !IsDamage(s.Check()) {
			t.Errorf("a change beside %s gave %v", key, err)
		}
	}
}

func TestSalvageKnowsEveryBucket(t *testing.T) {
	sources, err := filepath.Glob("*.go")
	must(t, err)
	declaration := regexp.MustCompile(`\w+Bucket\w* += "(\w+)"`)
	for _, source := range sources {
		for _, match := range declaration.FindAllSubmatch(readFile(t, source), -1) {
			if _, known := contents()[string(match[1])]; !known {
				t.Errorf("%s has the bucket %s; add it to contents in salvage.go", source, match[1])
			}
		}
	}
}

func noRebuild([]byte, bool) (item.Item, bool) { return item.Item{}, false }

// zeroPagesWith zeroes every page that has a text, be it stale or in use.
func zeroPagesWith(t *testing.T, path, text string) {
	data := readFile(t, path)
	size := os.Getpagesize()
	for at := 0; at < len(data); at += size {
		if bytes.Contains(data[at:at+size], []byte(text)) {
			clear(data[at : at+size])
		}
	}
	must(t, os.WriteFile(path, data, 0o600))
}

func TestSalvageRevivesNothingOverNewerData(t *testing.T) {
	t.Parallel()
	s := scratchStore(t)
	send := func(n int) *Send {
		return &Send{ID: fmt.Sprint("send-", n), Recipient: "ana", At: time.Unix(int64(n), 0), Reserved: true}
	}
	mustUpdate(t, s, func(tx *Tx) {
		for n := range 500 {
			tx.AddSend(send(n))
		}
	})
	mustUpdate(t, s, func(tx *Tx) { // the pages that this frees are still in the file
		for i, send := range tx.Sends(SendRange{}) {
			send.Reserved = false
			tx.UpdateSend(&send)
			if i%2 == 0 {
				tx.DeleteSend(&send)
			}
		}
	})
	data := readFile(t, s.Path())
	const kindAt, branch = 8, 1
	for at := 0; at < len(data); at += os.Getpagesize() {
		if data[at+kindAt] == branch {
			clear(data[at:][:os.Getpagesize()])
		}
	}
	must(t, os.WriteFile(s.Path(), data, 0o600))
	rescued := New(s.Path() + ".rescued")
	_, err := s.Salvage(rescued.Path(), noRebuild)
	must(t, err)
	mustUpdate(t, rescued, func(tx *Tx) {
		tx.AddSend(&Send{Recipient: "ana", At: time.Unix(499, 0)})
		sends := tx.Sends(SendRange{Recipient: "ana"})
		if len(sends) != 251 || strings.Contains(fmt.Sprintf("%+v", sends), "Reserved:true") {
			t.Errorf("%d sends, want 251 that are confirmed", len(sends))
		}
	})
	if _, err := s.Salvage(rescued.Path(), noRebuild); err == nil {
		t.Error("a second salvage replaced the first")
	}
}

func TestADamagedFileOfFormat1IsLeftAloneAndSalvaged(t *testing.T) {
	t.Parallel()
	path, _ := format1(t)
	var whole []item.Item
	must(t, NewDraft(path).View(func(tx *Tx) error {
		whole = tx.Page(tx.Items(0))
		return nil
	}))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	defer file.Close()
	im, err := openImage(file)
	must(t, err)
	var record []byte
	for _, b := range im.unread {
		if b.Name == recordsBucket {
			im.walk(b, func(entries []pages.Entry) { record = entries[0].Value }, nil)
		}
	}
	zeroPagesWith(t, path, string(record[:min(len(record), 200)]))
	before := readFile(t, path)
	if err := New(path).View(func(*Tx) error { return nil }); !IsDamage(err) || !bytes.Equal(before, readFile(t, path)) {
		t.Fatalf("the migration gave %v", err)
	}
	salvaged, err := New(path).Salvage(path+".rescued", noRebuild)
	must(t, err)
	if salvaged.Items != len(whole) || !strings.Contains(fmt.Sprint(salvaged.Losses), "lost their text") {
		t.Errorf("%+v, of %d items", salvaged, len(whole))
	}
	must(t, checkMigrated(New(path+".rescued")))
}

// Format 1 has no checksums, so not every flip shows. One that does must not
// stop the salvage too.
func TestAFlippedBitOfFormat1IsNoDeadEnd(t *testing.T) {
	t.Parallel()
	_, whole := format1(t)
	readAll := func(tx *Tx) error {
		for it := range tx.Items(0) {
			tx.RecordJSON(it.Seq)
		}
		tx.Sends(SendRange{})
		return nil
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range testenv.Size(30, 3000) {
		data := bytes.Clone(whole)
		at := random.IntN(len(data))
		for data[at] == 0 { // most of the file is unused
			at = random.IntN(len(data))
		}
		data[at] ^= 1 << random.IntN(8)
		s := New(filepath.Join(t.TempDir(), "judge.db"))
		must(t, os.WriteFile(s.Path(), data, 0o600))
		if err := s.View(readAll); !IsDamage(err) {
			continue
		}
		_, err := s.Salvage(s.Path()+".rescued", noRebuild)
		if err != nil && strings.Contains(err.Error(), "nothing in") {
			continue // it hit the list of buckets, and only a checksum says whose a page is
		}
		if err := cmp.Or(err, New(s.Path()+".rescued").View(readAll)); err != nil {
			t.Errorf("byte %d: %v", at, err)
		}
	}
}
