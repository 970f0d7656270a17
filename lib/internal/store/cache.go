package store

import (
	"bytes"
	"encoding/binary"
	"time"
)

// cacheBucket holds what models have answered: the Unix time of the answer in
// eight bytes, then the answer.
const cacheBucket = "cache"

const stampSize = 8

// A CacheKey is a hash of all that an answer depends on.
type CacheKey [16]byte

// Cached returns the answer stored under key, or nil.
func (tx *Tx) Cached(key CacheKey) []byte {
	entry := tx.bucket(cacheBucket).get(key[:])
	if len(entry) <= stampSize {
		return nil
	}
	return bytes.Clone(entry[stampSize:])
}

// Cache stores an answer that was given at that time.
func (tx *Tx) Cache(key CacheKey, answer []byte, at time.Time) {
	entry := binary.BigEndian.AppendUint64(nil, uint64(at.Unix()))
	tx.bucket(cacheBucket).put(key[:], append(entry, answer...))
}

// ExpireCache deletes the answers given before that time, and counts them.
func (tx *Tx) ExpireCache(before time.Time) (expired int) {
	tx.bucket(cacheBucket).deleteWhere(func(_, entry []byte) bool {
		if len(entry) >= stampSize && int64(binary.BigEndian.Uint64(entry)) >= before.Unix() {
			return false
		}
		expired++
		return true
	})
	return expired
}
