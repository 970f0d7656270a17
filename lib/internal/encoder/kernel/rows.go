package kernel

import (
	"math"

	"github.com/tphakala/simd/f32"
)

// Softmax turns scores, multiplied by scale, into chances that sum to 1.
func Softmax(row []float32, scale float32) {
	f32.Affine(row, row, scale, -scale*f32.Max(row))
	f32.ExpInPlace(row)
	f32.Scale(row, row, 1/f32.Sum(row))
}

// LayerNorm gives a row mean 0 and variance 1, then multiplies it by weight and adds bias.
func LayerNorm(row, weight, bias []float32) {
	const epsilon = 1e-12
	f32.AddScalar(row, row, -f32.Mean(row))
	variance := float64(f32.DotProduct(row, row)) / float64(len(row))
	f32.Scale(row, row, float32(1/math.Sqrt(variance+epsilon)))
	f32.FMA(row, row, weight, bias)
}

// The normal distribution function is within 0.0001 of the sigmoid of x(a + bx² + cx⁴).
// Beyond the limit on x² the polynomial would turn back, and the sigmoid is already 0 or 1.
const (
	geluA     = 1.5950158
	geluB     = 0.0740113
	geluC     = -0.00070303
	geluLimit = 50
)

// GELU multiplies each x by the chance that a normal variable is below it. scratch is
// twice as long as row.
func GELU(row, scratch []float32) {
	square := scratch[:len(row)]
	gate := scratch[len(row):][:len(row)]
	f32.Mul(square, row, row)
	f32.Clamp(square, square, 0, geluLimit)
	f32.Affine(gate, square, geluC, geluB)
	f32.Mul(gate, gate, square)
	f32.AddScalar(gate, gate, geluA)
	f32.Mul(gate, gate, row)
	f32.SigmoidInPlace(gate)
	f32.Mul(row, row, gate)
}
