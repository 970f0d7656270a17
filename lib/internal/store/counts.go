package store

import "encoding/binary"

// countsBucket holds counters, so that a summary never scans the items.
const countsBucket = "counts"

// commitsCounter counts the commits, and unlike bbolt's own count survives a rewrite.
const commitsCounter = "commits"

func (tx *Tx) add(counter string, n int64) {
	if n == 0 {
		return
	}
	if tx.counts == nil {
		tx.counts = map[string]int64{}
	}
	tx.counts[counter] += n
}

func (tx *Tx) count(counter string) int64 {
	stored, _ := binary.Varint(tx.bucket(countsBucket).get([]byte(counter)))
	return stored + tx.counts[counter]
}

// raise brings a counter up to n, if it is below.
func (tx *Tx) raise(counter string, n int64) { tx.add(counter, max(n-tx.count(counter), 0)) }

func (tx *Tx) flushCounts() {
	for counter, change := range tx.counts {
		if change != 0 {
			tx.bucket(countsBucket).put([]byte(counter), binary.AppendVarint(nil, tx.count(counter)))
		}
	}
	clear(tx.counts)
}
