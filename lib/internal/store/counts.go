package store

import "encoding/binary"

// countsBucket holds counters, so that a summary never scans the items.
const countsBucket = "counts"

func (tx *Tx) add(counter string, n int64) {
	if tx.counts == nil {
		tx.counts = map[string]int64{}
	}
	tx.counts[counter] += n
}

func (tx *Tx) count(counter string) int64 {
	stored, _ := binary.Varint(tx.bucket(countsBucket).get([]byte(counter)))
	return stored + tx.counts[counter]
}

func (tx *Tx) flushCounts() {
	for counter, change := range tx.counts {
		if change != 0 {
			tx.bucket(countsBucket).put([]byte(counter), binary.AppendVarint(nil, tx.count(counter)))
		}
	}
	clear(tx.counts)
}
