package lines

import (
	"bytes"
	"io"
)

// EndWithCR reports whether the text that starts with head has carriage returns
// alone for its line ends. A last one proves nothing, as a line feed may follow.
func EndWithCR(head []byte) bool {
	return bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(bytes.TrimRight(head, "\r"), '\r') >= 0
}

// FromCR reads each carriage return of r as a line feed, which changes no offset.
func FromCR(r io.Reader) io.Reader { return lineFeeds{Reader: r} }

type lineFeeds struct{ io.Reader }

func (r lineFeeds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
