package kernel

import (
	"math"

	"github.com/tphakala/simd/f32"
	"github.com/tphakala/simd/i16"
)

// length is the Euclidean length that each row is scaled to before it is rounded. No
// element then passes 16 bits, and no dot product of two rows passes 32, however wide
// they are. A typical element keeps about ten bits.
const length = 32000

// Rounded is a matrix in 16-bit integers, with a scale for each row.
type Rounded struct {
	rows   int
	width  int // even, as the kernel takes two columns at a time
	values []int16
	scales []float32
}

// Set rounds m. It reuses r's memory.
func (r *Rounded) Set(m Matrix) {
	r.rows = m.Rows
	r.width = roundUp(m.Cols, 2)
	r.values = zeroed(r.values, roundUp(m.Rows, tileRows)*r.width)
	r.scales = zeroed(r.scales, roundUp(m.Rows, tileRows))
	for i := range m.Rows {
		row := m.Row(i)
		r.scales[i] = float32(math.Sqrt(float64(f32.DotProduct(row, row)))) / length
		if r.scales[i] > 0 {
			f32.Float32ToInt16Scale(r.row(i), row, 1/r.scales[i])
		}
	}
}

func (r *Rounded) row(i int) []int16 { return r.values[i*r.width:][:r.width] }

// Packed is a Rounded in the order in which the kernel reads it: in panels of
// tileCols rows, and within a panel the first two columns of each row, then the next
// two. Rows of zeros fill the last panel.
type Packed struct {
	Values []int16
	Scales []float32
}

// Set packs r. It reuses p's memory.
func (p *Packed) Set(r *Rounded) {
	p.Scales = zeroed(p.Scales, roundUp(r.rows, tileCols))
	p.Values = zeroed(p.Values, len(p.Scales)*r.width)
	copy(p.Scales, r.scales[:r.rows])
	for i := range r.rows {
		row := r.row(i)
		packed := p.Values[p.start(i, r.width):]
		for k := 0; k < len(row); k += 2 {
			*(*[2]int16)(packed[k*tileCols:]) = [2]int16(row[k:])
		}
	}
}

// start returns where a row's first pair is. Its pair k/2 is k*tileCols further on.
func (*Packed) start(row, width int) int { return row/tileCols*tileCols*width + row%tileCols*2 }

// Pack rounds and packs a matrix.
func Pack(m Matrix) Packed {
	var r Rounded
	var p Packed
	r.Set(m)
	p.Set(&r)
	return p
}

// MulAdd adds to each element of out the dot product of its row of x and the row of w
// that has its column's number.
func MulAdd(out Matrix, x *Rounded, w *Packed) {
	fits := out.Rows == x.rows && roundUp(out.Cols, tileCols) == len(w.Scales) && len(w.Values) == len(w.Scales)*x.width
	if !fits {
		panic("kernel: the shapes of a product do not fit")
	}
	mulAdd(out, x, w)
}

// mulAddPortable is MulAdd by the library's dot product, for any processor.
func mulAddPortable(out Matrix, x *Rounded, w *Packed) {
	unpacked := make([]int16, x.width)
	for j := range out.Cols {
		packed := w.Values[w.start(j, x.width):]
		for k := 0; k < len(unpacked); k += 2 {
			*(*[2]int16)(unpacked[k:]) = [2]int16(packed[k*tileCols:])
		}
		for i := range out.Rows {
			out.data[i*out.stride+j] += float32(i16.DotProduct(x.row(i), unpacked)) * x.scales[i] * w.Scales[j]
		}
	}
}
