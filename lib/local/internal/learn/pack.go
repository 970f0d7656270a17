package learn

import (
	"cmp"
	"math"
	"slices"
)

// pack rounds the weights to bytes, and gives the rows of the tables to the
// features that have the most effect.
func (m *Model) pack(c *corpus, heads []head, tableSize int) {
	for _, h := range heads {
		largest := max(slices.Max(append(h.weights, 1e-6)), -slices.Min(append(h.weights, 0)))
		m.scale, m.bias = append(m.scale, largest/127), append(m.bias, h.bias)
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

func (c *corpus) byEffect(heads []head) []int {
	effect, order := make([]float32, len(c.ids)), make([]int, len(c.ids))
	for f := range order {
		for _, h := range heads {
			effect[f] += float32(h.weights[f] * h.weights[f])
		}
		effect[f] *= float32(c.counts[f]) - 0.7 // what was seen once may never be again
		order[f] = f
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(effect[b], effect[a]), a-b) })
	return order
}
