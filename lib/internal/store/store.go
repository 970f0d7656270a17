// Package store is the state file, and the only package that knows bbolt.
//
// bbolt locks the whole file while it is open, and the stages of a pipeline run
// at the same time. So a Store keeps nothing open: each View or Update is one
// short lease (lock, open, transaction, close). The function given to a lease
// must not wait for anything: no model, no network, no pipe.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"
)

// A Store is a state file that any number of goroutines and processes share.
type Store struct {
	path string
	wait time.Duration // for a lease
	// recentKeys is the size of the identity index's small tree.
	recentKeys int64

	mu      sync.Mutex // queues this process's leases, and guards what follows
	checked bool       // the file is ours, in a format that we know
	damage  error
	owner   *owner
}

// New returns the Store at path. The file is made by the first Update.
func New(path string) *Store {
	return &Store{path: resolve(path), wait: 5 * time.Minute, recentKeys: 50_000}
}

// resolve follows links, even to a file that is not there yet, so that every
// name for one file leads to the same lock.
func resolve(path string) string {
	for range 40 {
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

// Close gives up this process's claims.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner := s.owner
	s.owner = nil
	return owner.release()
}

// View reads in one lease. A file that does not exist reads as empty.
func (s *Store) View(read func(*Tx) error) error {
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
		return read(&Tx{store: s})
	}
	return s.lease(func() error { return s.transact(false, read) })
}

// Update changes the file in one lease, and returns once that is on disk. If
// write fails, nothing is changed.
func (s *Store) Update(write func(*Tx) error) error {
	return s.lease(func() error { return s.transact(true, write) })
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
	if info, err := os.Stat(s.path); err != nil || info.Size() == 0 {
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
// file just by opening it.
func (s *Store) check() error { return s.transact(false, func(*Tx) error { return nil }) }

func (s *Store) prepareDir() error {
	if info, err := os.Stat(s.path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file; give --db a file name, such as judge.db")
	}
	return os.MkdirAll(filepath.Dir(s.path), 0o700)
}

func (s *Store) transact(writable bool, use func(*Tx) error) error {
	return s.open(writable, func(db *bolt.DB) error {
		btx, err := db.Begin(writable)
		if err != nil {
			return s.explain(err)
		}
		defer func() { _ = btx.Rollback() }() // an error only says that it was committed
		tx := &Tx{store: s, bolt: btx}
		if err := tx.checkFormat(); err != nil {
			return s.explain(err)
		}
		if err := use(tx); err != nil {
			return err
		}
		return s.explain(tx.commit())
	})
}

// open runs use on the open file. bbolt reports damage by panicking, or by
// faulting on its memory map; both become an error.
func (s *Store) open(writable bool, use func(*bolt.DB) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			s.damage = s.explain(fmt.Errorf("%w (%.100v)", errDamaged, cause))
			err = s.damage
		}
	}()
	db, err := bolt.Open(s.path, 0o600, &bolt.Options{ReadOnly: !writable, Timeout: s.wait, NoStatistics: true})
	if err != nil {
		return s.explain(err)
	}
	defer db.Close()
	return use(db)
}

var (
	errState   = errors.New("state file")
	errBusy    = errors.New("gave up waiting for it")
	errDamaged = errors.New("it is damaged")
	errForeign = errors.New("it is not a judge state file")
)

// explain adds the file's name and a remedy to an error of bbolt or the disk.
func (s *Store) explain(err error) error {
	var remedy string
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errBusy), errors.Is(err, berrors.ErrTimeout):
		remedy = "; stop the process that holds it, or pass another --db"
	case errors.Is(err, errDamaged), errors.Is(err, berrors.ErrChecksum):
		remedy = "; restore a backup, or move it away to start afresh"
	case errors.Is(err, errForeign):
		remedy = ", and was left untouched; pass another --db"
	case errors.Is(err, berrors.ErrInvalid), errors.Is(err, berrors.ErrVersionMismatch), mentions(err, "file size too small"):
		err, remedy = errForeign, ", or is damaged, and was left untouched; pass another --db, or restore a backup"
	case mentions(err, syscall.ENOSPC.Error()), mentions(err, syscall.EDQUOT.Error()), mentions(err, syscall.EFBIG.Error()):
		remedy = "; the disk is full: free some space and run again, nothing that was stored is lost"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		remedy = "; make it and its directory writable, or pass another --db"
	}
	return fmt.Errorf("%w %s: %w%s", errState, s.path, err, remedy)
}

// IsFault reports whether err is about the state file.
func IsFault(err error) bool { return errors.Is(err, errState) }

// mentions looks at an error's text, because bbolt does not wrap every cause.
func mentions(err error, text string) bool { return strings.Contains(err.Error(), text) }
