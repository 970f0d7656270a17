package store

import (
	"crypto/rand"
	"strconv"
)

// Format is the version of the layout that this release writes. A bucket that
// may be missing or stale needs no new version, since a missing one reads as
// empty. Any other change does, with a migration and a new fixture.
const Format = 2

// firstSealedFormat is the first whose values have checksums.
const firstSealedFormat = 2

const (
	metaBucket = "judge"
	formatKey  = "format"
	idKey      = "id"
)

// nameLength is the length of the random names of files, timelines and owners.
const nameLength = 10

func randomName() string { return rand.Text()[:nameLength] }

// FileID is the random name that the file was given when it was made, or ""
// while there is no file. A backup has the same one.
func (tx *Tx) FileID() string { return string(tx.bucket(metaBucket).get([]byte(idKey))) }

func (tx *Tx) setFormat(format int) {
	tx.format = format
	tx.bucket(metaBucket).put([]byte(formatKey), []byte(strconv.Itoa(format)))
}

// create makes an empty state file.
func (s *Store) create() error {
	return s.replace(func(w *writer) error {
		w.tx.setFormat(Format)
		w.tx.bucket(metaBucket).put([]byte(idKey), []byte(randomName()))
		return nil
	})
}
