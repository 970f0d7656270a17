package learn

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/judge/judge/lib/local/internal/feature"
)

// A table holds the weights of the features that were worth keeping, and is
// read in place. It is a series of buckets of two rows. A row is a 16-bit check
// of its feature's hash, then a signed byte for each of 14 heads, so that one
// feature costs one read of memory.
type table string

const (
	rowWidth   = 14
	rowSize    = 2 + rowWidth
	bucketSize = 2 * rowSize
)

// locate returns the offset of a feature's bucket in a table of this size, and
// its check, which is never that of an empty row.
func locate(id feature.ID, size int) (offset int, check uint16) {
	return int((uint64(id)>>32)*uint64(size/bucketSize)>>32) * bucketSize, uint16(id>>16) | 1
}

// sum adds up the rows of these features. It adds four weights at a time, as
// 16-bit lanes of one word, each raised by 128 to keep it positive. This is the
// classifier's innermost loop; BenchmarkTableSum compares it with a plain one.
func (t table) sum(ids []feature.ID, sums *[rowWidth]int32) {
	const (
		signs = 0x8080808080808080
		lanes = 0x00FF00FF00FF00FF
		batch = 64 // a lane can take 256 bytes
	)
	*sums = [rowWidth]int32{}
	for len(ids) > 0 {
		n := min(len(ids), batch)
		// Most of the time is spent waiting for memory. In a loop as short as this
		// one, the processor waits for many buckets at once. It reads both ends, as the
		// linker may have put a bucket across two cache lines.
		var starts, ends [batch]uint64
		for i, id := range ids[:n] {
			offset, _ := locate(id, len(t))
			bucket := t[offset : offset+bucketSize]
			starts[i] = bucket.word(0)
			ends[i] = bucket.word(rowSize + 8)
		}
		var evenLow, oddLow, evenHigh, oddHigh uint64
		for i, id := range ids[:n] {
			offset, check := locate(id, len(t))
			bucket := t[offset : offset+bucketSize]
			low := starts[i]
			high := bucket.word(8)
			otherLow := bucket.word(rowSize)
			otherHigh := ends[i]
			// These compile to conditional moves, which are never mispredicted.
			if uint16(low) != check {
				low = otherLow
				high = otherHigh
			}
			if uint16(low) != check {
				low = 0
				high = 0
			}
			low ^= signs
			high ^= signs
			evenLow += low & lanes
			oddLow += low >> 8 & lanes
			evenHigh += high & lanes
			oddHigh += high >> 8 & lanes
		}
		lane := func(word uint64, i int) int32 { return int32(uint16(word>>(16*i))) - int32(128*n) }
		for i := range 4 {
			if i > 0 { // lane 0 is the check
				sums[2*i-2] += lane(evenLow, i)
				sums[2*i-1] += lane(oddLow, i)
			}
			sums[2*i+6] += lane(evenHigh, i)
			sums[2*i+7] += lane(oddHigh, i)
		}
		ids = ids[n:]
	}
}

func (t table) word(i int) uint64 {
	t = t[i : i+8]
	return uint64(t[0]) | uint64(t[1])<<8 | uint64(t[2])<<16 | uint64(t[3])<<24 |
		uint64(t[4])<<32 | uint64(t[5])<<40 | uint64(t[6])<<48 | uint64(t[7])<<56
}

// place puts a row in a table that is being built, if its bucket has room and
// no row with the same check.
func place(t []byte, id feature.ID, weights [rowWidth]int8) {
	offset, check := locate(id, len(t))
	for row := range slices.Chunk(t[offset:offset+bucketSize], rowSize) {
		switch binary.LittleEndian.Uint16(row) {
		case check:
			return
		case 0:
			binary.LittleEndian.PutUint16(row, check)
			for i, w := range weights {
				row[2+i] = byte(w)
			}
			return
		}
	}
}

// pack rounds the weights to bytes, and gives the rows of the tables to the
// features that have the most effect.
func (m *Model) pack(c *corpus, heads []head, tableSize int) {
	for _, h := range heads {
		const tiny = 1e-6 // keeps the scale of an untrained head above zero
		largest := max(slices.Max(append(h.weights, tiny)), -slices.Min(append(h.weights, 0)))
		m.scale = append(m.scale, largest/math.MaxInt8)
		m.bias = append(m.bias, h.bias)
	}
	for first := 0; first < len(heads); first += rowWidth {
		group := heads[first:min(first+rowWidth, len(heads))]
		t := make([]byte, min((len(c.ids)+1)*bucketSize, tableSize))
		for _, f := range c.byEffect(group) {
			var row [rowWidth]int8
			for i, h := range group {
				row[i] = int8(math.Round(float64(h.weights[f] / m.scale[first+i])))
			}
			if row != [rowWidth]int8{} {
				place(t, c.ids[f], row)
			}
		}
		m.tables = append(m.tables, table(t))
	}
}

// byEffect orders the features by how much they change the heads' scores in all.
func (c *corpus) byEffect(heads []head) []int {
	const discount = 0.7 // of each count, as what was seen once may never be again
	effect := make([]float32, len(c.ids))
	order := make([]int, len(c.ids))
	for f := range order {
		for _, h := range heads {
			effect[f] += float32(h.weights[f] * h.weights[f])
		}
		effect[f] *= float32(c.counts[f]) - discount
		order[f] = f
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(effect[b], effect[a]), a-b) })
	return order
}
