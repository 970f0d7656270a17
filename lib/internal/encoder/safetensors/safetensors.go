// Package safetensors reads tensors of floats from a file in the safetensors format,
// in which both the pretrained model and our adapter come.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/judge/judge/lib/internal/encoder/kernel"
)

// A File reads no more of its data than it is asked for.
type File struct {
	data    io.ReaderAt
	start   int64 // of the tensors, after the header
	tensors map[string]tensor
}

type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

var errNotSafetensors = errors.New("not a safetensors file")

// Open reads the header: its length in eight bytes, then JSON.
func Open(data io.ReaderAt) (*File, error) {
	const longestHeader = 1 << 20
	var length [8]byte
	if _, err := data.ReadAt(length[:], 0); err != nil {
		return nil, errNotSafetensors
	}
	size := int64(min(binary.LittleEndian.Uint64(length[:]), longestHeader))
	f := &File{data: data, start: int64(len(length)) + size}
	if json.NewDecoder(io.NewSectionReader(data, int64(len(length)), size)).Decode(&f.tensors) != nil {
		return nil, errNotSafetensors
	}
	return f, nil
}

// Shape returns a tensor's rows and columns, which are 0 if there is none of that
// name. A vector is one row.
func (f *File) Shape(name string) (rows, cols int) {
	switch shape := f.tensors[name].Shape; len(shape) {
	case 1:
		return 1, shape[0]
	case 2:
		return shape[0], shape[1]
	}
	return 0, 0
}

// Matrix reads a whole tensor.
func (f *File) Matrix(name string) (m kernel.Matrix, err error) {
	rows, cols := f.Shape(name)
	values := make([]float32, rows*cols)
	if err := f.Read(name, 0, values); err != nil {
		return m, err
	}
	m.Reset(rows, cols)
	for i := range rows {
		copy(m.Row(i), values[i*cols:])
	}
	return m, nil
}

// Read fills values with a tensor's elements, from the one numbered first.
func (f *File) Read(name string, first int, values []float32) error {
	t := f.tensors[name]
	var err error
	switch t.Type {
	case "F32":
		err = read(f, t, first, values)
	case "I8":
		err = f.readSteps(name, first, values)
	default:
		err = errors.New("there is no such tensor of floats")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// readSteps reads a tensor of small integers. Beside it lies "NAME.step", the value of 1.
func (f *File) readSteps(name string, first int, values []float32) error {
	var step [1]float32
	if err := read(f, f.tensors[name+".step"], 0, step[:]); err != nil {
		return err
	}
	steps := make([]int8, len(values))
	err := read(f, f.tensors[name], first, steps)
	for i, n := range steps {
		values[i] = float32(n) * step[0]
	}
	return err
}

// read takes the bytes as they are: the format is little-endian, like every processor
// that the programs are built for.
func read[T float32 | int8](f *File, t tensor, first int, values []T) error {
	size := int(unsafe.Sizeof(values[0]))
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*size)
	elements := io.NewSectionReader(f.data, f.start+t.Offsets[0], t.Offsets[1]-t.Offsets[0])
	_, err := elements.ReadAt(raw, int64(first*size))
	return err
}
