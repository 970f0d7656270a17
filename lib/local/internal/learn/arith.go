package learn

import "math"

// Training must give the same bytes on every machine. So each product that is
// then added goes through an explicit conversion, which stops the compiler from
// fusing the two, and exp and log are computed here, because package math's
// differ in their last bit from one architecture to another.

func exp(x float32) float32 {
	v := float64(max(-60, min(60, x)))
	k := math.Floor(float64(v*math.Log2E) + 0.5)
	r := v - float64(k*math.Ln2)
	sum := 1.0 / 720
	for _, c := range [...]float64{1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1} {
		sum = float64(sum*r) + c
	}
	return float32(sum * math.Float64frombits(uint64(1023+int(k))<<52))
}

func log(x float32) float32 {
	fraction, power := math.Frexp(float64(x))
	z := (fraction - 1) / (fraction + 1)
	sum := 0.0
	for n := 13.0; n > 0; n -= 2 {
		sum = float64(float64(sum*z)*z) + 1/n
	}
	return float32(float64(2*z*sum) + float64(float64(power)*math.Ln2))
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Sigmoid turns log-odds into a probability.
func Sigmoid(logOdds float32) float32 { return 1 / (1 + exp(-logOdds)) }

// Softmax turns the scores whose group is this one into probabilities, and
// leaves the others.
func Softmax(scores []float32, isAction []bool, group bool) {
	top := float32(math.Inf(-1))
	sum := float32(0)
	for i, s := range scores {
		if isAction[i] == group && s > top {
			top = s
		}
	}
	for i, s := range scores {
		if isAction[i] == group {
			scores[i] = exp(s - top)
			sum += scores[i]
		}
	}
	for i := range scores {
		if isAction[i] == group {
			scores[i] /= sum
		}
	}
}

// multiply sets out to a matrix, stored by rows, times x. It takes four rows at
// a time, whose sums do not wait for each other; see BenchmarkMultiply.
func multiply(out, matrix, x []float32) {
	n := len(x)
	for len(out) >= 4 {
		a := matrix[:n]
		b := matrix[n:][:n]
		c := matrix[2*n:][:n]
		d := matrix[3*n:][:n]
		var sumA, sumB, sumC, sumD float32
		for i, v := range x {
			sumA += float32(a[i] * v)
			sumB += float32(b[i] * v)
			sumC += float32(c[i] * v)
			sumD += float32(d[i] * v)
		}
		out[0] = sumA
		out[1] = sumB
		out[2] = sumC
		out[3] = sumD
		out = out[4:]
		matrix = matrix[4*n:]
	}
	for row := range out {
		out[row] = 0
		for i, v := range x {
			out[row] += float32(matrix[row*n+i] * v)
		}
	}
}

// addScaled adds k times x to y.
func addScaled(y []float32, k float32, x []float32) {
	for i, v := range x {
		y[i] += float32(k * v)
	}
}

// A random is a SplitMix64 generator, which no release of Go can change.
type random uint64

func (r *random) next() uint64 {
	*r += 0x9E3779B97F4A7C15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// signed returns a number between -1 and 1.
func (r *random) signed() float32 { return float32(int32(r.next()>>40)-1<<23) / (1 << 23) }

func shuffle[T any](r *random, list []T) {
	for i := len(list) - 1; i > 0; i-- {
		j := r.next() % uint64(i+1)
		list[i], list[j] = list[j], list[i]
	}
}
