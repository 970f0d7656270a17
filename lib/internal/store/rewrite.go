package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	bolt "go.etcd.io/bbolt"

	"github.com/judge/judge/lib/internal/plumbing/durable"
	"github.com/judge/judge/lib/internal/store/pages"
)

// A writer fills a new state file, in as many transactions as keep its memory small.
type writer struct {
	db *bolt.DB
	tx *Tx // changes after each put and flush
	// unflushed counts the bytes put since the last flush.
	unflushed int
	err       error
}

// writeNew makes a state file at temp, where a killed process may have left one.
func (s *Store) writeNew(temp string, fill func(*writer) error) error {
	_ = os.Remove(temp)
	exclusive := func(path string, flag int, mode fs.FileMode) (*os.File, error) {
		return os.OpenFile(path, flag|os.O_EXCL, mode)
	}
	db, err := bolt.Open(temp, 0o600, &bolt.Options{NoSync: true, NoGrowSync: true, OpenFile: exclusive})
	if err != nil {
		return err
	}
	defer db.Close()
	btx, err := db.Begin(true)
	if err != nil {
		return err
	}
	w := &writer{db: db, tx: &Tx{store: s, bolt: btx, format: Format, sealed: true}}
	defer func() { _ = w.tx.bolt.Rollback() }() // that of the last flush, which is empty
	if err := fill(w); err != nil {
		return err
	}
	w.flush()
	if w.err != nil {
		return w.err
	}
	return db.Sync()
}

// flush commits without counting that, since the copy is to have the count of its original.
func (w *writer) flush() {
	w.unflushed = 0
	if w.err == nil {
		w.err = w.tx.save()
	}
	_ = w.tx.bolt.Rollback() // an error only says that it was committed
	btx, err := w.db.Begin(true)
	if err != nil {
		w.err = errors.Join(w.err, err)
		return
	}
	w.tx = &Tx{store: w.tx.store, bolt: btx, format: w.tx.format, sealed: true}
}

// put stores an entry of an image. Entries come in order, so pages are packed full.
func (w *writer) put(from *image, bucket string, e pages.Entry) {
	const bytesPerCommit = 32 << 20
	if w.err != nil {
		return
	}
	b := w.tx.appendOnlyBucket(bucket)
	if !from.sealed && !isBare(bucket, e.Key) {
		e.Value = seal(b.tag, e.Key, e.Value, 0)
	}
	b.putSealed(e.Key, e.Value)
	w.unflushed += len(e.Key) + len(e.Value)
	if w.unflushed >= bytesPerCommit {
		w.flush()
	}
}

// replace fills a new file and then renames it to the state file, so that a crash or a
// full disk never leaves half a file there. The caller holds the lock.
func (s *Store) replace(fill func(*writer) error) error {
	temp := s.tempPath()
	defer os.Remove(temp)
	if err := s.writeNew(temp, fill); err != nil {
		return err
	}
	ownLike(s.lockPath(), temp) // for want of a state file
	return publish(temp, s.path)
}

func (s *Store) tempPath() string { return s.path + ".partial" }

// publish renames a file that is synced. It keeps the owner and mode of the one that it
// replaces, unless that was empty, as from touch, and so was never meant for private text.
func publish(temp, path string) error {
	ownLike(path, temp)
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		_ = os.Chmod(temp, info.Mode().Perm()) // not every file system has modes
	}
	return durable.Rename(temp, path)
}

// rewrite replaces the state file by a copy of a file, in the current format and without
// free space. It checks every page on the way, or the copy would hide damage under new
// pages. then, if set, is the last step before the rename.
func (s *Store) rewrite(from *os.File, then func(*Tx) error) error {
	im, err := openImage(from)
	if err != nil {
		return err
	}
	return s.replace(func(w *writer) error {
		for _, b := range im.unread {
			im.walk(b, func(entries []pages.Entry) {
				for _, e := range entries {
					im.takeIn(b.Name, e.Key, im.valueOf(b.Name, e))
					w.put(im, b.Name, e)
				}
			}, nil)
		}
		im.CheckAccounts()
		w.flush()
		if err := cmp.Or(im.fault(), w.err); err != nil {
			return err
		}
		w.tx.format = im.format
		w.tx.migrate()
		if then == nil {
			return nil
		}
		return then(w.tx)
	})
}

// Compact rewrites the file without its free space, and removes the one that Restore
// last set aside. That leaves no trace of deleted text. It is a long lease.
func (s *Store) Compact() error {
	return s.lease(readWrite, func(file *os.File, im *image) error {
		// The pages are checked first, or the only sound copy might be the one to go.
		if err := im.checkRest(); err != nil {
			return s.explain(err)
		}
		if err := os.Remove(s.ReplacedPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s.explain(err)
		}
		err := s.rewrite(file, nil)
		if IsFullDisk(err) && giveBackFreePages(file, im) == nil {
			err = s.rewrite(file, nil)
		}
		if err == nil {
			s.reserve()
		}
		return s.explain(err)
	})
}

// reserve gives a large file that has no free pages some room at its end. A commit needs
// room before it frees any, so without that a full disk would stop even a prune.
func (s *Store) reserve() {
	const room, worthIt = 128 << 10, 1 << 20
	if s.Size() < worthIt {
		return
	}
	if file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = file.Write(make([]byte, room)) // the file is whole without it
		file.Close()
	}
}

// giveBackFreePages makes room on a full disk without writing anything. The image has
// been checked, so its free pages are known to hold nothing of use.
func giveBackFreePages(file *os.File, im *image) error {
	for offset, length := range im.Free() {
		if err := punchHole(file, offset, length); err != nil {
			return err
		}
	}
	return nil
}
