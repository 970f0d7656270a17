package httpapi

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/question"
)

// maxWindow is the most memory that a zstd frame may ask for: the limit that
// HTTP sets for that encoding.
const maxWindow = 8 << 20

// readBody returns the request's decoded body. The limit holds both before and
// after decoding.
func readBody(r *http.Request) ([]byte, error) {
	body, err := readLimited(r.Body, nil)
	if err != nil {
		return nil, err
	}
	switch strings.ToLower(strings.TrimSpace(r.Header.Get("Content-Encoding"))) {
	case "", "identity":
		return body, nil
	case "gzip", "x-gzip":
		return readLimited(gzip.NewReader(bytes.NewReader(body)))
	case "zstd":
		decoder, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		return readLimited(decoder, nil)
	}
	return nil, problem(badEncoding, "Content-Encoding must be identity, gzip or zstd")
}

// readLimited reads r, unless opening it failed with err.
func readLimited(r io.Reader, err error) ([]byte, error) {
	var body []byte
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(r, question.MaxBytes+1))
	}
	switch {
	case len(body) > question.MaxBytes || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, problem(questions.TooLarge, fmt.Sprintf("the request is over the limit of %d bytes; shorten the state", question.MaxBytes))
	case err != nil:
		return nil, problem(questions.InvalidJSON, "the body is cut short, or is not what Content-Encoding says")
	}
	return body, nil
}
