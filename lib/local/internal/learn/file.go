package learn

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/judge/judge/lib/local/internal/feature"
)

// A Part is a model with what it was trained for. A weights file is one Part
// for each language, one after another.
type Part struct {
	Model *Model
	// Korean says that the model is for Korean, and not for all the rest.
	Korean bool
	// Foreign says that it was trained on a language other than English.
	Foreign bool
	// Categories are their names, and Action says which needed action.
	Categories []string
	Action     []bool
}

const (
	magic = "judge weights\n"
	// version covers the layout, the shape of the model and the features.
	version = 1<<16 | feature.Version
	// MostCategories is the most that a model can tell apart.
	MostCategories = 200
)

// The flags of a part.
const (
	flagKorean = 1 << iota
	flagForeign
	flagAdjustForMail
	allFlags = 1<<iota - 1
)

func (p Part) flags() (flags int) {
	if p.Korean {
		flags |= flagKorean
	}
	if p.Foreign {
		flags |= flagForeign
	}
	if p.Model.adjustsForMail {
		flags |= flagAdjustForMail
	}
	return flags
}

// Append writes the part in little-endian order. Tables start at multiples of
// their bucket size, so that no bucket spans two cache lines.
func (p Part) Append(out []byte) []byte {
	start := len(out)
	number := func(n int) { out = binary.LittleEndian.AppendUint32(out, uint32(n)) }
	out = append(out, magic...)
	number(version)
	number(p.flags())
	number(len(p.Categories))
	for i, name := range p.Categories {
		number(int(indicator(p.Action[i])))
		number(len(name))
		out = append(out, name...)
	}
	m := p.Model
	for _, list := range [][]float32{m.scale, m.bias, m.network.weights} {
		for _, x := range list {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(x))
		}
	}
	number(len(m.tables[0]) / bucketSize)
	out = append(out, make([]byte, -(len(out)-start)&(bucketSize-1))...)
	for _, t := range m.tables {
		out = append(out, t...)
	}
	out = append(out, make([]byte, bucketSize-4)...)
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
}

var errDamaged = errors.New("the weights are cut short or damaged; train them again")

// Cut reads the first part of a weights file, whose tables stay where they are.
// Without verify it does not even look at them.
func Cut(data string, verify bool) (p Part, rest string, err error) {
	d := decoder{rest: data}
	if d.take(len(magic)) != magic {
		return p, "", errors.New("not a weights file; `judge-classify train` makes one")
	}
	if v := d.number(math.MaxInt32); v != version && !d.failed {
		return p, "", fmt.Errorf("the weights are in format %x, and this release reads %x; train them again",
			v, version)
	}
	flags := d.number(allFlags)
	n := d.number(MostCategories)
	p = Part{
		Korean:  flags&flagKorean != 0,
		Foreign: flags&flagForeign != 0,
		Model:   &Model{categories: n, network: newNetwork(n), adjustsForMail: flags&flagAdjustForMail != 0},
	}
	for range n {
		p.Action = append(p.Action, d.number(1) == 1)
		p.Categories = append(p.Categories, d.take(d.number(len(data))))
	}
	m := p.Model
	m.scale = make([]float32, m.heads())
	m.bias = make([]float32, m.heads())
	d.floats(m.scale, m.bias, m.network.weights)
	buckets := d.number(len(data) / bucketSize)
	d.take((len(d.rest) - len(data)) & (bucketSize - 1))
	for range (m.heads() + rowWidth - 1) / rowWidth {
		m.tables = append(m.tables, table(d.take(buckets*bucketSize)))
	}
	d.take(bucketSize - 4)
	summed := data[:len(data)-len(d.rest)]
	sum := d.uint32()
	if d.failed || n == 0 || buckets == 0 {
		return Part{}, "", errDamaged
	}
	if verify && sum != crc32.ChecksumIEEE([]byte(summed)) {
		return Part{}, "", errDamaged
	}
	return p, d.rest, nil
}

// A decoder yields zeros once it has failed.
type decoder struct {
	rest   string
	failed bool
}

func (d *decoder) take(n int) (s string) {
	if d.failed || n > len(d.rest) {
		d.failed = true
		return ""
	}
	s = d.rest[:n]
	d.rest = d.rest[n:]
	return s
}

func (d *decoder) uint32() uint32 {
	if s := d.take(4); s != "" {
		return binary.LittleEndian.Uint32([]byte(s))
	}
	return 0
}

func (d *decoder) number(most int) int {
	n := d.uint32()
	if d.failed || int64(n) > int64(most) {
		d.failed = true
		return 0
	}
	return int(n)
}

func (d *decoder) floats(lists ...[]float32) {
	const largest = 1e4 // far above any trained weight; NaN fails the test too
	for _, list := range lists {
		for i := range list {
			list[i] = math.Float32frombits(d.uint32())
			plausible := -largest < list[i] && list[i] < largest
			d.failed = d.failed || !plausible
		}
	}
}
