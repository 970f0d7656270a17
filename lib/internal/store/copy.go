package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"github.com/judge/judge/lib/internal/plumbing/durable"
)

// These are the only long leases.

// Backup writes a consistent copy of the file to path, and returns its size.
func (s *Store) Backup(path string) (size int64, err error) {
	path = resolve(path)
	if path == s.path {
		return 0, errors.New("that is the state file itself; name another file")
	}
	if !mayReplace(path) {
		return 0, errors.New("it exists and is not an earlier backup, so it was left untouched; name another file")
	}
	temp, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return 0, err
	}
	defer os.Remove(temp.Name())
	err = s.View(func(tx *Tx) (err error) {
		if tx.bolt == nil {
			return fmt.Errorf("there is no state file at %s yet; check --db", s.path)
		}
		size, err = tx.bolt.WriteTo(temp)
		return err
	})
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return 0, err
	}
	return size, durable.Rename(temp.Name(), path)
}

// mayReplace reports whether path is absent, an empty file or a state file.
func mayReplace(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return true
	}
	if !info.Mode().IsRegular() {
		return false
	}
	return info.Size() == 0 || New(path).check() == nil
}

// Compact rewrites the file without its free space, which also leaves no trace
// of deleted text.
func (s *Store) Compact() error {
	const bytesPerCommit = 32 << 20
	return s.lease(func() error {
		return s.explain(replaceFile(s.path, func(dst *bolt.DB) error {
			dst.AllocSize = leastGrowth
			return s.open(readOnly, func(src *bolt.DB) error { return bolt.Compact(dst, src, bytesPerCommit) })
		}))
	})
}
