package lex

import "math/bits"

// A Table is a map from numbers other than 0. It is for the look-up that a tokenizer
// makes for every word, which it does in a fraction of a map's time; see BenchmarkTable.
// The keys that are put must not come from a message, as its hash is no secret.
type Table[V any] struct {
	keys   []uint64 // 0 marks a free slot
	values []V
	used   int
}

// NewTable returns an empty Table that holds about so many keys before it grows.
func NewTable[V any](room int) *Table[V] {
	slots := 1 << bits.Len(uint(2*room))
	return &Table[V]{keys: make([]uint64, slots), values: make([]V, slots)}
}

// find returns the slot of a key, or the free one where it would go.
func (t *Table[V]) find(key uint64) int {
	const golden = 0x9E3779B97F4A7C15 // 2^64 over the golden ratio
	hash, _ := bits.Mul64(key*golden, uint64(len(t.keys)))
	slot := int(hash)
	for t.keys[slot] != key && t.keys[slot] != 0 {
		slot = (slot + 1) & (len(t.keys) - 1)
	}
	return slot
}

// Get returns the value of a key, or the zero value.
func (t *Table[V]) Get(key uint64) V { return t.values[t.find(key)] }

// Put sets the value of a key.
func (t *Table[V]) Put(key uint64, value V) {
	if 2*(t.used+1) > len(t.keys) {
		t.grow()
	}
	slot := t.find(key)
	if t.keys[slot] == 0 {
		t.used++
	}
	t.keys[slot] = key
	t.values[slot] = value
}

func (t *Table[V]) grow() {
	larger := NewTable[V](t.used + 1)
	for key, value := range t.All {
		larger.Put(key, value)
	}
	*t = *larger
}

// All yields the keys with their values, in no useful order.
func (t *Table[V]) All(yield func(uint64, V) bool) {
	for slot, key := range t.keys {
		if key != 0 && !yield(key, t.values[slot]) {
			return
		}
	}
}
