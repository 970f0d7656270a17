// Package store is the state file, and the only package that knows bbolt.
//
// bbolt locks the whole file while it is open, and the stages of a pipeline run
// at the same time. So a Store keeps nothing open: each View or Update is one
// short lease (lock, open, transaction, close). The function given to a lease
// must not wait for anything: no model, no network, no pipe.
package store

import (
	"errors"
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

	mu      sync.Mutex // queues this process's leases, and guards what follows
	checked bool       // the file is ours, in a format that we know
	damage  error
	owner   *owner
	draft   *draft // takes the changes of a dry run; nil in a real one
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
	if s.missing() {
		return read(&Tx{store: s})
	}
	return s.lease(func() error { return s.transact(readOnly, read) })
}

// Update changes the file in one lease, and returns once that is on disk. If
// write fails, nothing is changed.
func (s *Store) Update(write func(*Tx) error) error {
	if s.draft != nil {
		return s.onDraft(write)
	}
	return s.lease(func() error { return s.transact(readWrite, write) })
}

func (s *Store) missing() bool {
	_, err := os.Stat(s.path)
	return errors.Is(err, fs.ErrNotExist)
}

// lease runs use while it holds the lock on a file that is known to be ours.
func (s *Store) lease(use func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.damage != nil {
		return s.damage
	}
	if !s.checked {
		if err := s.prepareDir(); err != nil {
			return s.explain(err)
		}
	}
	unlock, err := lockFile(s.path+".lock", s.wait)
	if err != nil {
		return s.explain(err)
	}
	defer unlock()
	if s.Size() == 0 {
		if err := s.create(); err != nil {
			return s.explain(err)
		}
	}
	if !s.checked {
		if err := s.check(); err != nil {
			return err
		}
		s.checked = true
	}
	return use()
}

// check sees that the file is ours. It is read-only, since bbolt may write to a
// file just by opening it for writing.
func (s *Store) check() error {
	return s.begin(readOnly, func(*Tx) error { return nil })
}

func (s *Store) prepareDir() error {
	if info, err := os.Stat(s.path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file; give --db a file name, such as judge.db")
	}
	return os.MkdirAll(filepath.Dir(s.path), 0o700)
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
		outdated := false
		err := s.begin(mode, func(tx *Tx) error {
			outdated = tx.format < Format
			if outdated {
				return nil
			}
			return use(tx)
		})
		if err != nil || !outdated {
			return err
		}
		if err := s.begin(readWrite, (*Tx).migrateOnce); err != nil {
			return err
		}
	}
}

// begin runs use in one transaction on a file of any format that we know.
func (s *Store) begin(mode access, use func(*Tx) error) error {
	return s.open(mode, func(db *bolt.DB) error {
		btx, err := db.Begin(mode == readWrite)
		if err != nil {
			return s.explain(err)
		}
		defer func() { _ = btx.Rollback() }() // an error only says that it was committed
		tx := &Tx{store: s, bolt: btx}
		if err := tx.readFormat(); err != nil {
			return s.explain(err)
		}
		if err := use(tx); err != nil {
			return err
		}
		return s.explain(tx.commit())
	})
}

// open runs use on the open file. bbolt reports damage by panicking, or by
// faulting on its memory map; both become an error. Any other panic is a bug,
// and goes on.
func (s *Store) open(mode access, use func(*bolt.DB) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if !isMemoryFault(cause) && !panicBeganInBolt() {
			panic(cause)
		}
		s.damage = s.explain(damaged("%.100v", cause))
		err = s.damage
	}()
	db, err := bolt.Open(s.path, 0o600, &bolt.Options{ReadOnly: mode == readOnly, Timeout: s.wait, NoStatistics: true})
	if err != nil {
		return s.explain(err)
	}
	defer db.Close()
	return use(db)
}
