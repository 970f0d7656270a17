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
