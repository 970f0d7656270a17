package store

import (
	"cmp"

	bolt "go.etcd.io/bbolt"
)

// A Tx is one lease's transaction. What its methods return stays valid after
// it. They report no storage errors: the first one fails the whole lease.
type Tx struct {
	store   *Store
	bolt    *bolt.Tx // nil when there is no file
	draft   *draft   // nil unless this is a dry run
	image   *image   // of the file as the transaction found it; nil for a file that is being made
	format  int
	sealed  bool   // the file's values are; see seal
	number  uint64 // that its commit will have, once it has written something
	buckets map[string]*bucket
	counts  map[string]int64 // changes to counters, written at commit
	alive   map[string]bool  // by owner
	changed bool
	err     error
}

func (tx *Tx) fail(err error) { tx.err = cmp.Or(tx.err, err) }

// The file grows by a sixteenth at a time, within these bounds. bbolt's default
// would make the smallest file 16 MiB.
const (
	leastGrowth = 64 << 10
	mostGrowth  = 16 << 20
)

// commit writes the changes, and counts that. With none it spares the disk.
func (tx *Tx) commit() error {
	if tx.changed || len(tx.counts) > 0 {
		tx.raise(commitsCounter, int64(tx.commitNumber()))
	}
	return tx.save()
}

func (tx *Tx) save() error {
	for _, b := range tx.buckets {
		b.catchUp()
	}
	tx.spillIdentities()
	tx.flushCounts()
	if tx.err != nil || !tx.changed {
		return tx.err
	}
	if err := tx.checkRewritten(); err != nil {
		return err
	}
	tx.bolt.DB().AllocSize = int(min(max(tx.bolt.Size()/16, leastGrowth), mostGrowth))
	return tx.bolt.Commit()
}

func (tx *Tx) commitNumber() uint64 {
	if tx.number == 0 {
		tx.number = uint64(tx.count(commitsCounter)) + 1
	}
	return tx.number
}
