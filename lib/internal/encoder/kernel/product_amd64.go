package kernel

import "github.com/tphakala/simd/cpu"

//go:generate go run -C generate . -out ../tile_amd64.s -stubs ../tile_amd64.go -pkg kernel

func mulAdd(out Matrix, x *Rounded, w *Packed) {
	if !cpu.HasAVX2() || !cpu.HasFMA() {
		mulAddPortable(out, x, w)
		return
	}
	// A panel of w stays in the nearest cache while the rows of x pass it. Each slice is
	// cut to what the kernel touches, so Go checks the bounds that assembly cannot.
	for j := 0; j < out.Cols; j += tileCols {
		panel := w.Values[j*x.width:][:tileCols*x.width]
		for i := 0; i < out.Rows; i += tileRows {
			tile := out.data[i*out.stride+j:][:(tileRows-1)*out.stride+tileCols]
			rows := x.values[i*x.width:][:tileRows*x.width]
			mulAddTile(&tile[0], out.stride, &rows[0], x.width, &panel[0],
				(*[tileRows]float32)(x.scales[i:]), (*[tileCols]float32)(w.Scales[j:]))
		}
	}
}
