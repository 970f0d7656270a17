package natsio

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// rejects is where records go that can never be processed.
type rejects struct {
	*conn
	subject string
}

// A reject is a record as it was, and why it is of no use.
type reject struct {
	key   string
	data  []byte
	cause error
	// subject and seq say where it came from; an output has no seq.
	subject string
	seq     int
}

// send returns once a stream has the whole record. One that does not fit in a
// message beside its cause goes in parts.
func (r rejects) send(bad reject) error {
	ctx, done := r.request(context.Background(), requestTimeout)
	defer done()
	stream, err := r.stream(ctx, archive(r.subject, 0))
	if err != nil {
		return err
	}
	const (
		maxCause    = 500 // characters
		headerNames = 128 // bytes, for the names and numbers of the headers below
	)
	cause := fmt.Sprintf("%.*s", maxCause, strings.Join(strings.Fields(bad.cause.Error()), " "))
	size := max(r.room(stream)-headerNames-len(cause)-len(bad.subject), headerNames)
	parts := slices.Collect(slices.Chunk(bad.data, size))
	if len(parts) == 0 {
		parts = [][]byte{nil}
	}
	for i, part := range parts {
		number := fmt.Sprintf("%d/%d", i+1, len(parts))
		m := message(r.subject, bad.key+" "+number, part)
		m.Header.Set("Judge-Cause", cause)
		m.Header.Set("Judge-Subject", bad.subject)
		if bad.seq != 0 {
			m.Header.Set("Judge-Sequence", strconv.Itoa(bad.seq))
		}
		if len(parts) > 1 {
			m.Header.Set("Judge-Part", number)
		}
		if _, err := r.js.PublishMsg(ctx, m); err != nil {
			return err
		}
	}
	return nil
}
