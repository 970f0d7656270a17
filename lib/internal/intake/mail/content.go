package mail

import (
	"bytes"
	"io"
	"strings"
)

// These limits decide what a revision covers, so they cannot change.
const (
	hashedPart  = 4 << 20 // bytes of one text part, as they are sent
	hashedMail  = 8 << 20 // and of all of them
	hashedDepth = 20
)

// These bound what is read for its words, once decoded and without inline pictures.
const (
	maxPart = 4 << 20
	maxRead = 8 << 20
)

// hashed is what a revision is made of.
type hashed struct {
	parts []string
	room  int // bytes that may still be added
}

// read returns a text part's bytes, with the transfer encoding undone and without the
// pictures in it. Its start goes into the revision as it is.
func (w *walker) read(h header, r io.Reader) []byte {
	encoding := transferEncoding(h)
	limit := min(w.hashed.room, hashedPart)
	raw, _ := io.ReadAll(io.LimitReader(r, int64(limit)+1)) // a part that is cut short is still text
	start := raw[:min(len(raw), limit)]
	w.hashed.room -= len(start)
	data := decodeTransfer(start, encoding)
	if part := canonical(data); part != "" {
		w.hashed.parts = append(w.hashed.parts, part)
	}

	room := min(w.room, maxPart)
	if len(raw) > limit {
		data = readLong(io.MultiReader(bytes.NewReader(raw), r), encoding, room)
	} else {
		data = dropPictures(data, 0)
	}
	if len(data) > room {
		data = data[:room]
		w.truncated = true
	}
	w.room -= len(data)
	return data
}

// canonical undoes what storing a mail does to it, so that it has one revision
// on a server, in a Maildir and in an mbox.
func canonical(data []byte) string {
	var out strings.Builder
	out.Grow(len(data) + 1)
	for line := range bytes.Lines(data) {
		if bare := bytes.TrimLeft(line, ">"); bytes.HasPrefix(bare, []byte("From ")) {
			line = bare
		}
		out.Write(bytes.TrimRight(line, " \t\r\n"))
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}

// readLong decodes a part piece by piece, so that a picture of any size is passed
// over without being held. It stops once it has more than limit bytes.
func readLong(r io.Reader, encoding string, limit int) (data []byte) {
	const pieceSize = 256 << 10
	piece := make([]byte, pieceSize)
	held := 0 // bytes at the start of piece, which were left over from the last
	for len(data) <= limit {
		n, err := io.ReadFull(r, piece[held:])
		end := held + n
		whole := end
		if err == nil {
			whole = wholeUnits(piece, encoding)
		}
		// The last piece may have ended in a picture, of which a short stub is then left.
		resume := max(len(data)-2*pictureLine, 0)
		data = dropPictures(append(data, decodeTransfer(piece[:whole], encoding)...), resume)
		if err != nil {
			break
		}
		held = copy(piece, piece[whole:end])
	}
	return data
}

// pictureLine is the fewest characters in a line of base64, but for the last. No word has so many.
const pictureLine = 48

// dropPictures removes the content of the data URLs that start at or after from, in place.
// It leaves the last short line of each, which cannot be told from a word.
func dropPictures(data []byte, from int) []byte {
	const mark = ";base64,"
	kept := data[:from]
	rest := data[from:]
	for {
		at := bytes.Index(rest, []byte(mark))
		if at < 0 {
			return append(kept, rest...)
		}
		kept = append(kept, rest[:at+len(mark)]...)
		rest = rest[at+len(mark):]
		rest = pastPicture(rest)
	}
}

// pastPicture skips the lines of base64 that text starts with, of which the first may
// have any length. If one is cut off it leaves a stub, for the rest to be joined to.
func pastPicture(text []byte) []byte {
	line := text
	length := pictureLength(line)
	for {
		if length == len(line) {
			return line[max(length-pictureLine, 0):]
		}
		text = line[length:]
		line = bytes.TrimLeft(text, " \t\r\n")
		length = pictureLength(line)
		if length < pictureLine {
			return text
		}
	}
}

// pictureLength counts the bytes at the start of text that may be base64 within a URL.
func pictureLength(text []byte) int {
	for i, c := range text {
		if _, ok := sextet(c); !ok && c != '=' && c != '%' {
			return i
		}
	}
	return len(text)
}
