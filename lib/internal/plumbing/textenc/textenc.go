// Package textenc turns bytes into text. Input is UTF-8, or UTF-16 if its
// byte-order mark says so, or in the encoding that the user named. Nothing is
// guessed: a wrong guess would garble a message and report success.
//
// A whole document goes through Decode. A stream goes through NewReader, and each
// of its records through Check, so that one bad record does not cost the rest.
package textenc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrInvalid is wrapped by the error for bytes that are not text in their encoding.
var ErrInvalid = errors.New("the text is not valid")

// An Encoding is that of input with no byte-order mark. The zero Encoding is UTF-8.
type Encoding struct {
	name    string
	charset encoding.Encoding
}

// Lookup returns the encoding for the NAME of --encoding. "" is UTF-8.
func Lookup(name string) (Encoding, error) {
	if name == "" {
		return Encoding{}, nil
	}
	charset, err := htmlindex.Get(standardName(name))
	if err != nil {
		charset, err = ianaindex.IANA.Encoding(name)
	}
	// The indexes also know names for which they have no decoder.
	if err != nil || charset == nil || charset == encoding.Replacement {
		return Encoding{}, fmt.Errorf("unknown encoding %q; give a name such as "+
			"windows-1252, windows-1251, shift_jis, gbk, euc-kr or utf-16le", name)
	}
	if charset == unicode.UTF8 {
		return Encoding{}, nil
	}
	return Encoding{name: name, charset: charset}, nil
}

// standardName translates the names that Windows users know, and the indexes lack.
func standardName(name string) string {
	switch strings.ToLower(name) {
	case "cp932":
		return "shift_jis"
	case "cp936":
		return "gbk"
	case "cp949":
		return "euc-kr"
	case "cp950":
		return "big5"
	}
	return name
}

// String returns the name that the encoding was looked up by, or "" for UTF-8.
func (e Encoding) String() string { return e.name }

// Decode returns a whole document as UTF-8, without its byte-order mark.
func (e Encoding) Decode(data []byte) ([]byte, error) {
	text, err := io.ReadAll(e.NewReader(bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	if err := e.Check(text); err != nil {
		return nil, err
	}
	return text, nil
}

// Check returns an error if a record that came from NewReader is not valid text.
func (e Encoding) Check(text []byte) error {
	// ASCII saved as UTF-16 has a zero in every other byte, which is valid UTF-8.
	if len(text) > 3 && text[1] == 0 && text[3] == 0 {
		return fmt.Errorf("%w: it is full of zero bytes; save it as UTF-8, "+
			"or name its encoding, as in --encoding utf-16le", ErrInvalid)
	}
	if utf8.Valid(text) {
		return nil
	}
	if e.charset == nil {
		return fmt.Errorf("%w UTF-8; save it as UTF-8, or name its encoding, as in --encoding windows-1252", ErrInvalid)
	}
	return fmt.Errorf("%w %s; check that --encoding names the input's encoding", ErrInvalid, e.name)
}

// NewReader returns r as UTF-8, without its byte-order mark. Bytes that cannot be
// decoded come out as invalid UTF-8, for Check to find. It reads nothing until it
// is read from.
func (e Encoding) NewReader(r io.Reader) io.Reader {
	return &reader{raw: r, charset: e.charset}
}

type reader struct {
	raw     io.Reader
	charset encoding.Encoding
	text    io.Reader // nil until the first bytes have arrived
}

func (r *reader) Read(p []byte) (int, error) {
	if r.text == nil {
		if err := r.start(); err != nil {
			return 0, err
		}
	}
	return r.text.Read(p)
}

// start reads the byte-order mark, which overrides a named encoding.
func (r *reader) start() error {
	const (
		markUTF8    = "\xef\xbb\xbf"
		markUTF16LE = "\xff\xfe"
		markUTF16BE = "\xfe\xff"
	)
	buffered := bufio.NewReaderSize(r.raw, len(markUTF8))
	head, err := buffered.Peek(1)
	if err != nil {
		return err
	}
	// A live pipe may hold a single byte, so wait for more only if a mark may follow.
	if head[0] >= markUTF8[0] {
		head, _ = buffered.Peek(len(markUTF8)) // a shorter input is judged on what there is
	}
	mark := ""
	switch {
	case bytes.HasPrefix(head, []byte(markUTF8)):
		mark = markUTF8
		r.charset = nil
	case bytes.HasPrefix(head, []byte(markUTF16LE)):
		mark = markUTF16LE
		r.charset = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(head, []byte(markUTF16BE)):
		mark = markUTF16BE
		r.charset = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	_, _ = buffered.Discard(len(mark)) // these bytes are buffered
	r.text = buffered
	if r.charset != nil {
		r.text = transform.NewReader(buffered, newStrictDecoder(r.charset))
	}
	return nil
}

const (
	replacement = "\uFFFD"
	invalidByte = 0xFF // never occurs in UTF-8
)

// A strictDecoder writes invalidByte where x/text's decoders write U+FFFD for bad
// input. They have no strict mode, and a U+FFFD that was in the input is valid.
type strictDecoder struct {
	transform.Transformer
	genuine []byte // U+FFFD in this encoding, if it has one
}

func newStrictDecoder(charset encoding.Encoding) strictDecoder {
	genuine, _ := charset.NewEncoder().Bytes([]byte(replacement))
	return strictDecoder{Transformer: charset.NewDecoder(), genuine: genuine}
}

// Transform gives the decoder just the room for one U+FFFD at a time. If it writes
// one, the bytes that it has just consumed are then the ones that this stands for.
func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for room := len(replacement); nDst+room <= len(dst); {
		window := dst[nDst : nDst+room]
		written, read, err := d.Transformer.Transform(window, src[nSrc:], atEOF)
		isGenuine := len(d.genuine) > 0 && bytes.HasSuffix(src[nSrc:nSrc+read], d.genuine)
		if string(window[:written]) == replacement && !isGenuine {
			window[0] = invalidByte
			written = 1
		}
		nDst += written
		nSrc += read
		if !errors.Is(err, transform.ErrShortDst) {
			return nDst, nSrc, err
		}
		if written == 0 {
			room++ // the next character is longer
		} else {
			room = len(replacement)
		}
	}
	return nDst, nSrc, transform.ErrShortDst
}
