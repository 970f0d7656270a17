package store

import (
	"crypto/sha256"
	"encoding/binary"
	"time"
)

// These are the parts that keys are made of. Each sorts as its value does.

// An item's number takes seqLen bytes.
const (
	seqLen  = 6
	lastSeq = 1<<(8*seqLen) - 1
)

func seqKey(seq uint64) []byte { return appendSeq(make([]byte, 0, seqLen), seq) }

func appendSeq(key []byte, seq uint64) []byte {
	var whole [8]byte
	binary.BigEndian.PutUint64(whole[:], seq)
	return append(key, whole[8-seqLen:]...)
}

// seqOf returns the number with which every index key ends.
func seqOf(key []byte) uint64 {
	var whole [8]byte
	copy(whole[8-seqLen:], key[max(len(key)-seqLen, 0):])
	return binary.BigEndian.Uint64(whole[:])
}

// sortableTime is a time's seconds with the sign bit flipped, so that times
// before 1970 come first.
func sortableTime(t time.Time) uint64 { return uint64(t.Unix()) ^ (1 << 63) }

func appendTime(key []byte, t time.Time) []byte {
	return binary.BigEndian.AppendUint64(key, sortableTime(t))
}

// appendHash gives a string of any length n bytes of a key.
func appendHash(key []byte, s string, n int) []byte {
	sum := sha256.Sum256([]byte(s))
	return append(key, sum[:n]...)
}

// uniqueHashLen is the width of a hash that alone tells its strings apart.
const uniqueHashLen = 16

func hashKey(s string) []byte { return appendHash(nil, s, uniqueHashLen) }
