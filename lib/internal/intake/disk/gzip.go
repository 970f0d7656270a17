package disk

import (
	"compress/gzip"
	"errors"
	"io"
	"math"
	"slices"
)

const (
	gzipMagic = "\x1f\x8b"
	gzipChunk = 32 << 10
	// gzipWindow is how far back a read may go without starting again.
	gzipWindow = 1 << 20
)

// A gunzip gives the content of a gzip file by offset, in bounded memory. A stream
// only goes forward, so a read far behind the last one decompresses from the start.
type gunzip struct {
	compressed io.ReaderAt

	stream *gzip.Reader
	window []byte // the content before end
	end    int64
	err    error // that stopped the stream

	measured bool
	length   int64
	// damaged says that the content stops early. It is known once it is measured.
	damaged bool
}

// ReadAt implements io.ReaderAt. The content ends where it can no longer be decompressed.
func (g *gunzip) ReadAt(p []byte, offset int64) (int, error) {
	if g.stream == nil || offset < g.start() {
		g.restart()
	}
	for g.err == nil && g.end < offset+int64(len(p)) {
		g.fill(offset)
	}
	if offset < 0 || offset > g.end {
		return 0, io.EOF
	}
	n := copy(p, g.window[offset-g.start():])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (g *gunzip) start() int64 { return g.end - int64(len(g.window)) }

func (g *gunzip) restart() {
	g.window = g.window[:0]
	g.end = 0
	g.stream, g.err = gzip.NewReader(io.NewSectionReader(g.compressed, 0, math.MaxInt64))
}

// fill decompresses a chunk. To make room it may drop what lies before wanted.
func (g *gunzip) fill(wanted int64) {
	if len(g.window) > 2*gzipWindow {
		dropped := min(gzipWindow, wanted-g.start())
		g.window = slices.Delete(g.window, 0, int(dropped))
	}
	had := len(g.window)
	g.window = slices.Grow(g.window, gzipChunk)
	n, err := g.stream.Read(g.window[had : had+gzipChunk])
	g.window = g.window[:had+n]
	g.end += int64(n)
	g.err = err
}

// size decompresses all of it, since the length in a gzip trailer wraps at 4 GiB.
func (g *gunzip) size() int64 {
	if g.measured {
		return g.length
	}
	if g.stream == nil {
		g.restart()
	}
	for g.err == nil {
		g.fill(g.end)
	}
	g.measured = true
	g.length = g.end
	g.damaged = !errors.Is(g.err, io.EOF)
	return g.length
}
