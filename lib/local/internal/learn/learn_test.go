package learn

import (
	"math"
	"testing"

	"github.com/judge/judge/lib/local/internal/feature"
)

func TestTableSumsWhatWasPlaced(t *testing.T) {
	bytes, rng := make([]byte, 1<<20), random(1)
	var ids []feature.ID
	var want, got [rowWidth]int32
	for i := range uint64(600) { // more than one batch
		var row [rowWidth]int8
		for h := range row {
			row[h] = int8(rng.next())
		}
		row[0], row[rowWidth-1] = 127, -128
		for h, w := range row {
			want[h] += int32(w)
		}
		id := feature.ID(i/2<<52 | i<<17) // two to a bucket
		unknown := id | 1<<30
		place(bytes, id, row)
		ids = append(ids, id, unknown)
	}
	if table(bytes).sum(ids, &got); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExpAndLog(t *testing.T) {
	for x := float32(-50); x < 50; x += 0.37 {
		if ratio := float64(exp(x)) / math.Exp(float64(x)); math.Abs(ratio-1) > 1e-6 {
			t.Errorf("exp(%v) is off by %v", x, ratio)
		}
		if back := log(exp(x)); math.Abs(float64(back-x)) > 1e-5 {
			t.Errorf("log(exp(%v)) = %v", x, back)
		}
	}
}

// The two benchmarks below set the unrolled loops beside plain ones, so that it
// can be seen whether they still earn their keep.

func BenchmarkTableSum(b *testing.B) {
	const sentenceFeatures = 80
	bytes := make([]byte, tableSize(false))
	rng := random(1)
	ids := make([]feature.ID, 400*sentenceFeatures)
	for i := range ids {
		ids[i] = feature.ID(rng.next())
		if rng.next()%4 != 0 { // some features are unknown
			place(bytes, ids[i], [rowWidth]int8{1, -2, 3})
		}
	}
	run := func(name string, sum func(table, []feature.ID, *[rowWidth]int32)) {
		b.Run(name, func(b *testing.B) {
			t := table(bytes)
			var sums [rowWidth]int32
			for i := 0; b.Loop(); i++ {
				sum(t, ids[i*sentenceFeatures%len(ids):][:sentenceFeatures], &sums)
			}
		})
	}
	run("lanes", table.sum)
	run("plain", func(t table, ids []feature.ID, sums *[rowWidth]int32) {
		clear(sums[:])
		for _, id := range ids {
			offset, check := locate(id, len(t))
			for start := offset; start < offset+bucketSize; start += rowSize {
				row := t[start:][:rowSize]
				if uint16(row[0])|uint16(row[1])<<8 == check {
					for h := range sums {
						sums[h] += int32(int8(row[2+h]))
					}
					break
				}
			}
		}
	})
}

func BenchmarkMultiply(b *testing.B) {
	n := newNetwork(7)
	a := n.newActivations()
	run := func(name string, multiply func(out, matrix, x []float32)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				multiply(a.hidden, n.weights, a.in)
			}
		})
	}
	run("unrolled", multiply)
	plain := func(out, matrix, x []float32) {
		for row := range out {
			var sum float32
			for i, w := range matrix[row*len(x):][:len(x)] {
				sum += float32(w * x[i])
			}
			out[row] = sum
		}
	}
	run("plain", plain)
}
