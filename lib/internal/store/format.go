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

// Format is the version of the layout that this release writes. A new bucket
// needs no new version, since a missing bucket reads as empty; a change to what
// a bucket holds does, with a migration in checkFormat and a new fixture.
const Format = 1

const (
	metaBucket = "judge"
	formatKey  = "format"
	idKey      = "id"
)

// FileID is the random name that the file was given when it was made, or ""
// while there is no file. A backup has the same one.
func (tx *Tx) FileID() string { return string(tx.bucket(metaBucket).get([]byte(idKey))) }

func (tx *Tx) checkFormat() error {
	format, err := strconv.Atoi(string(tx.bucket(metaBucket).get([]byte(formatKey))))
	switch {
	case err != nil || format < 1:
		return errForeign
	case format > Format:
		return fmt.Errorf("it has format %d and this release knows format %d, so it was left untouched; upgrade judge, or pass another --db", format, Format)
	}
	return nil
}

// create makes an empty state file.
func (s *Store) create() error {
	return replaceFile(s.path, func(db *bolt.DB) error {
		return db.Update(func(btx *bolt.Tx) error {
			tx := &Tx{store: s, bolt: btx}
			meta := tx.bucket(metaBucket)
			meta.put([]byte(formatKey), []byte(strconv.Itoa(Format)))
			meta.put([]byte(idKey), []byte(rand.Text()[:10]))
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
