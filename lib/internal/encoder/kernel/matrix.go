// Package kernel is the encoder's arithmetic: matrix products in 16-bit integers,
// and the functions that a transformer applies to each row.
//
// It stands on the vector kernels of tphakala/simd, which has them for amd64 and
// arm64. The product is most of the work, and has an AVX2 kernel of our own,
// which BenchmarkMulAdd compares with the library's.
package kernel

import "slices"

// A product is computed in tiles of this many rows and columns.
const (
	tileRows = 6
	tileCols = 16
)

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// A Matrix is rows of numbers, with spare room to fill out whole tiles.
type Matrix struct {
	Rows, Cols int
	stride     int
	data       []float32
}

// Reset gives m a new shape and fills it with zeros. It reuses m's memory.
func (m *Matrix) Reset(rows, cols int) {
	m.Rows = rows
	m.Cols = cols
	m.stride = roundUp(cols, tileCols)
	m.data = zeroed(m.data, roundUp(rows, tileRows)*m.stride)
}

func zeroed[T any](old []T, size int) []T {
	fresh := slices.Grow(old[:0], size)[:size]
	clear(fresh)
	return fresh
}

// Row returns a row, which shares m's memory.
func (m Matrix) Row(i int) []float32 { return m.data[i*m.stride:][:m.Cols] }

// Columns returns a band of m's columns, which shares its memory.
func (m Matrix) Columns(first, count int) Matrix {
	return Matrix{Rows: m.Rows, Cols: count, stride: m.stride, data: m.data[first:]}
}

// Transpose makes m the transpose of another.
func (m *Matrix) Transpose(other Matrix) {
	m.Reset(other.Cols, other.Rows)
	for i := range other.Rows {
		for j, x := range other.Row(i) {
			m.data[j*m.stride+i] = x
		}
	}
}
