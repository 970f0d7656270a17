//go:build !amd64

package kernel

func mulAdd(out Matrix, x *Rounded, w *Packed) { mulAddPortable(out, x, w) }
