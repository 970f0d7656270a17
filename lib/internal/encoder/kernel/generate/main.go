// Generate writes package kernel's AVX2 assembly. It is a module of its own, so that
// the programs do not depend on avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile's sums take 12 of the 16 vector registers.
const (
	rows    = 6
	vectors = 2 // of 8 columns
)

// Sizes in bytes.
const (
	vectorSize = 32
	pairSize   = 4 // two int16
	floatSize  = 4
)

type tile [rows][vectors]reg.VecVirtual

func main() {
	TEXT("mulAddTile", NOSPLIT,
		"func(out *float32, stride int, x *int16, width int, panel *int16, xScales *[6]float32, panelScales *[16]float32)")
	Doc("mulAddTile adds the products of 6 rows of x and the 16 rows of a panel to a tile of out.")
	Pragma("noescape")
	addScaled(dotProducts())
	VZEROUPPER()
	RET()
	Generate()
}

// dotProducts goes through x and the panel two columns at a time.
func dotProducts() (sums tile) {
	width := Load(Param("width"), GP64())
	panel := Load(Param("panel"), GP64())
	var starts [rows]reg.Register
	starts[0] = Load(Param("x"), GP64())
	SHLQ(Imm(1), width) // in bytes
	for i := range rows {
		if i > 0 {
			starts[i] = GP64()
			LEAQ(Mem{Base: starts[i-1], Index: width, Scale: 1}, starts[i])
		}
		for j := range vectors {
			sums[i][j] = YMM()
			VPXOR(sums[i][j], sums[i][j], sums[i][j])
		}
	}

	offset := GP64()
	XORQ(offset, offset)
	Label("pair")
	var weights [vectors]reg.VecVirtual
	for j := range vectors {
		weights[j] = YMM()
		VMOVDQU(Mem{Base: panel, Disp: j * vectorSize}, weights[j])
	}
	for i := range rows {
		pair := YMM()
		VPBROADCASTD(Mem{Base: starts[i], Index: offset, Scale: 1}, pair)
		for j := range vectors {
			product := YMM()
			VPMADDWD(weights[j], pair, product)
			VPADDD(product, sums[i][j], sums[i][j])
		}
	}
	ADDQ(Imm(vectors*vectorSize), panel)
	ADDQ(Imm(pairSize), offset)
	CMPQ(offset, width)
	JL(LabelRef("pair"))
	return sums
}

// addScaled multiplies each sum by the scales of its row and column, and adds it to out.
func addScaled(sums tile) {
	out := Load(Param("out"), GP64())
	stride := Load(Param("stride"), GP64())
	xScales := Load(Param("xScales"), GP64())
	panelScales := Load(Param("panelScales"), GP64())
	for i := range rows {
		scale := YMM()
		VBROADCASTSS(Mem{Base: xScales, Disp: i * floatSize}, scale)
		for j, sum := range sums[i] {
			place := Mem{Base: out, Disp: j * vectorSize}
			VCVTDQ2PS(sum, sum)
			VMULPS(Mem{Base: panelScales, Disp: j * vectorSize}, sum, sum)
			VFMADD213PS(place, scale, sum)
			VMOVUPS(sum, place)
		}
		LEAQ(Mem{Base: out, Index: stride, Scale: floatSize}, out)
	}
}
