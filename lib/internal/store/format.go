package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"github.com/judge/judge/lib/internal/plumbing/durable"
)

// Format is the version of the layout that this release writes. A bucket that
// may be missing or stale needs no new version, since a missing one reads as
// empty. Any other change does, with a migration and a new fixture.
const Format = 2

const (
	metaBucket = "judge"
	formatKey  = "format"
	idKey      = "id"
)

// nameLength is the length of the random names of files and owners.
const nameLength = 10

// FileID is the random name that the file was given when it was made, or ""
// while there is no file. A backup has the same one.
func (tx *Tx) FileID() string { return string(tx.bucket(metaBucket).get([]byte(idKey))) }

// readFormat sets tx.format, or says why this release cannot use the file.
func (tx *Tx) readFormat() error {
	format, err := strconv.Atoi(string(tx.bucket(metaBucket).get([]byte(formatKey))))
	if err != nil || format < 1 {
		return errForeign
	}
	if format > Format {
		return fmt.Errorf("it has format %d and this release knows format %d, so it was left untouched; "+
			"upgrade judge, or pass another --db", format, Format)
	}
	tx.format = format
	return nil
}

func (tx *Tx) setFormat(format int) {
	tx.format = format
	tx.bucket(metaBucket).put([]byte(formatKey), []byte(strconv.Itoa(format)))
}

// create makes an empty state file.
func (s *Store) create() error {
	return replaceFile(s.path, func(db *bolt.DB) error {
		return db.Update(func(btx *bolt.Tx) error {
			tx := &Tx{store: s, bolt: btx}
			tx.setFormat(Format)
			tx.bucket(metaBucket).put([]byte(idKey), []byte(rand.Text()[:nameLength]))
			return tx.err
		})
	})
}

// replaceFile fills a new database and then renames it to path, so that a crash
// or a full disk never leaves half a file there. The caller holds the lock.
func replaceFile(path string, fill func(*bolt.DB) error) error {
	temp := path + ".new"
	_ = os.Remove(temp) // what a crash left, if anything
	defer os.Remove(temp)
	db, err := bolt.Open(temp, 0o600, &bolt.Options{NoSync: true})
	if err != nil {
		return err
	}
	if err := errors.Join(fill(db), db.Sync(), db.Close()); err != nil {
		return err
	}
	return durable.Rename(temp, path)
}
