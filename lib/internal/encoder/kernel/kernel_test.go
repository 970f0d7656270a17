package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random(rng *rand.Rand, rows, cols int, spread float64) (m Matrix) {
	m.Reset(rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = float32(rng.NormFloat64() * spread)
		}
	}
	return m
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

var products = map[string]func(Matrix, *Rounded, *Packed){"this processor's": MulAdd, "portable": mulAddPortable}

// checkProduct allows for rounding to 16 bits, which is relative to the rows' lengths.
func checkProduct(t *testing.T, x, w Matrix) {
	t.Helper()
	const before = 0.5
	worst := (math.Sqrt(float64(x.Cols)) + 1) / length
	var rounded Rounded
	rounded.Set(x)
	packed := Pack(w)
	for name, product := range products {
		var out Matrix
		out.Reset(x.Rows, w.Rows)
		for i := range out.data {
			out.data[i] = before
		}
		product(out, &rounded, &packed)
		for at, got := range out.data {
			i := at / out.stride
			j := at % out.stride
			want := before
			allowed := 0.0
			if i < out.Rows && j < out.Cols {
				want += dot(x.Row(i), w.Row(j))
				allowed = 1e-6 + worst*math.Sqrt(dot(x.Row(i), x.Row(i))*dot(w.Row(j), w.Row(j)))
			}
			if !(math.Abs(float64(got)-want) <= allowed) {
				t.Fatalf("%s, %d×%d by %d: [%d,%d] is %v, want %v", name, x.Rows, x.Cols, w.Rows, i, j, got, want)
			}
		}
	}
}

func TestMulAddGivesAPlainLoopsResult(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, rows := range []int{1, 5, 6, 7, 13} {
		for _, width := range []int{1, 2, 15, 32, 384, 1536} {
			for _, outputs := range []int{1, 8, 16, 17, 48} {
				checkProduct(t, random(rng, rows, width, 3), random(rng, outputs, width, 0.1))
			}
		}
	}
}

func TestMulAddCannotOverflow(t *testing.T) {
	var m Matrix
	m.Reset(4, 1536) // the last row stays zero
	for j := range m.Cols {
		m.Row(0)[j] = 1e6
		m.Row(1)[j] = -1e6
	}
	m.Row(2)[7] = -3
	checkProduct(t, m, m)
}

func checkRow(t *testing.T, got []float32, allowed float64, want func(i int) float64) {
	t.Helper()
	for i, x := range got {
		if !(math.Abs(float64(x)-want(i)) <= allowed) {
			t.Fatalf("element %d of %d is %v, want %v", i, len(got), x, want(i))
		}
	}
}

func TestRowFunctionsGiveAPlainLoopsResult(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{2, 7, 8, 33, 384} {
		for _, spread := range []float64{0.1, 2, 200} {
			m := random(rng, 3, n, spread)
			x := m.Row(0)

			got := slices.Clone(x)
			GELU(got, make([]float32, 2*n))
			checkRow(t, got, 1e-4, func(i int) float64 { return float64(x[i]) * math.Erfc(-float64(x[i])/math.Sqrt2) / 2 })

			const scale = 0.25
			copy(got, x)
			Softmax(got, scale)
			checkRow(t, got, 1e-4, func(i int) float64 {
				var sum float64
				for _, other := range x {
					sum += math.Exp(scale * float64(other-x[i]))
				}
				return 1 / sum
			})

			mean := dot(x, slices.Repeat([]float32{1}, n)) / float64(n)
			deviation := math.Sqrt(dot(x, x)/float64(n) - mean*mean)
			copy(got, x)
			LayerNorm(got, m.Row(1), m.Row(2))
			checkRow(t, got, 1e-4*spread, func(i int) float64 {
				return (float64(x[i])-mean)/deviation*float64(m.Row(1)[i]) + float64(m.Row(2)[i])
			})
		}
	}
}

func BenchmarkMulAdd(b *testing.B) {
	const tokens = 72
	rng := rand.New(rand.NewPCG(3, 3))
	for name, product := range products {
		for _, shape := range [][2]int{{384, 1536}, {1536, 384}} {
			b.Run(fmt.Sprint(name, shape), func(b *testing.B) {
				var x Rounded
				var out Matrix
				x.Set(random(rng, tokens, shape[0], 1))
				w := Pack(random(rng, shape[1], shape[0], 1))
				out.Reset(tokens, shape[1])
				for b.Loop() {
					product(out, &x, &w)
				}
				b.ReportMetric(float64(2*tokens*shape[0]*shape[1]*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
