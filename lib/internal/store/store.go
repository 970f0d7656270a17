// Package store is the state file, and the only package that knows bbolt.
//
// bbolt locks the whole file while it is open, and the stages of a pipeline run
// at the same time. So a Store keeps nothing open: each View or Update is one
// short lease (lock, open, transaction, close). The function given to a lease
// must not wait for anything: no model, no network, no pipe.
package store

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// leaseWait is how long a process waits for its turn at the file.
	leaseWait = 5 * time.Minute
	// mostLinks bounds a chain of symbolic links, as Linux does.
	mostLinks = 40
)

// A Store is a state file that any number of goroutines and processes share.
type Store struct {
	path       string
	wait       time.Duration // for a lease
	recentKeys int64         // the size of the identity index's small tree

	mu    sync.Mutex // queues this process's leases, and guards what follows
	note  note       // as of the latest lease
	saved note       // as the lock file has it
	known []string   // the ids of the files that this Store has found at path
	owner *owner
	draft *draft // takes the changes of a dry run; nil in a real one
}

// New returns the Store at path. The file is made by the first Update.
func New(path string) *Store {
	return &Store{path: resolve(path), wait: leaseWait, recentKeys: recentIdentities}
}

// resolve follows links, even to a file that is not there yet, so that every
// name for one file leads to the same lock.
func resolve(path string) string {
	for range mostLinks {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// Path returns the file's resolved path.
func (s *Store) Path() string { return s.path }

// Size returns the size of the file, or 0 if there is none.
func (s *Store) Size() int64 {
	info, err := os.Stat(s.path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Close gives up this process's claims.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner := s.owner
	s.owner = nil
	return owner.release()
}

// A Lease is View or Update.
type Lease func(use func(*Tx) error) error

// View reads in one lease. A file that does not exist reads as empty.
func (s *Store) View(read func(*Tx) error) error {
	if s.draft != nil {
		return s.onDraft(read)
	}
	if s.IsNew() {
		return read(&Tx{store: s})
	}
	return s.transact(readOnly, read)
}

// Update changes the file in one lease, and returns once that is on disk. If
// write fails, nothing is changed.
func (s *Store) Update(write func(*Tx) error) error {
	if s.draft != nil {
		return s.onDraft(write)
	}
	return s.transact(readWrite, write)
}

type access bool

const (
	readOnly  access = false
	readWrite access = true
)

// transact runs use in one transaction on the current format. The format is
// looked at every time, since a backup of an older one may have been put back.
func (s *Store) transact(mode access, use func(*Tx) error) error {
	for {
		migrated := false
		err := s.lease(mode, func(file *os.File, im *image) error {
			if im.format == Format {
				return s.begin(mode, file, im, use)
			}
			err := s.rewrite(file, nil)
			if mode == readOnly && IsReadOnly(err) {
				return s.beginDraft(newDraft(), file, im, use)
			}
			migrated = err == nil
			return s.explain(err)
		})
		if !migrated {
			return err
		}
	}
}

// begin runs use in one transaction on a file that has been inspected, and closes it.
// Damage shows as a panic of bbolt, a fault on its memory map or a broken seal, and each
// becomes an error. Any other panic is a bug, and goes on.
func (s *Store) begin(mode access, file *os.File, im *image, use func(*Tx) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		_, isBrokenSeal := cause.(brokenSeal)
		if !isBrokenSeal && !isMemoryFault(cause) && !panicBeganInBolt() {
			panic(cause)
		}
		dropLock(file) // if bbolt was still opening it, nothing else would
		err = s.explain(damaged("%.100v", cause))
	}()
	db, err := bolt.Open(s.path, 0o600, &bolt.Options{
		ReadOnly:        mode == readOnly,
		Timeout:         s.wait,
		NoStatistics:    true,
		InitialMmapSize: leastMapped,
		OpenFile:        func(string, int, fs.FileMode) (*os.File, error) { return file, nil },
	})
	if err != nil {
		return s.explain(err)
	}
	defer db.Close()
	btx, err := db.Begin(mode == readWrite)
	if err != nil {
		return s.explain(err)
	}
	defer func() { _ = btx.Rollback() }() // an error only says that it was committed
	tx := &Tx{store: s, bolt: btx, image: im, format: im.format, sealed: im.sealed}
	if err := use(tx); err != nil {
		return cmp.Or(s.explain(tx.err), err) // what use found amiss may only follow from damage
	}
	after := im.header
	after.lastItem = uint64(tx.count(lastSeqCounter))
	if err := tx.commit(); err != nil {
		return s.explain(err)
	}
	if tx.changed {
		after.commits = tx.commitNumber()
		s.follow(after)
	}
	return nil
}
