package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// maxMessage leaves room for JSON-RPC's envelope around the largest record.
const maxMessage = jsonl.MaxBytes + 64<<10

// A line is one line of a client's input.
type line struct {
	text []byte
	// cut says that it was too long, and that text is only its two ends.
	cut bool
}

// readLine reads a line of any length, and keeps about limit bytes at most.
func readLine(r *bufio.Reader, limit int) (l line, err error) {
	const end = 512 // enough to hold an id
	for {
		part, err := r.ReadSlice('\n')
		l.text = append(l.text, part...)
		if l.cut = l.cut || len(l.text) > limit; l.cut && len(l.text) > 2*end {
			l.text = append(l.text[:end], l.text[len(l.text)-end:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			l.text = bytes.TrimSpace(l.text)
			return l, err
		}
	}
}

// decode returns the line's message, or why it is refused. The cause never
// quotes the line.
func (l line) decode() (jsonrpc.Message, *jsonrpc.Error) {
	switch {
	case l.cut:
		return nil, invalid(fmt.Sprintf("the message is over the limit of %d MiB; shorten or split it", jsonl.MaxBytes>>20))
	case !json.Valid(l.text):
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "not valid JSON; send one whole JSON-RPC message a line"}
	case l.text[0] == '[':
		return nil, invalid("batches are not supported; send one message a line")
	}
	msg, err := jsonrpc.DecodeMessage(l.text)
	if err != nil {
		return nil, invalid(fmt.Sprintf(`not a JSON-RPC message, or nested over %d levels; send {"jsonrpc":"2.0","id":1,"method":…,"params":…}`, jsonl.MaxDepth))
	}
	return msg, nil
}

func invalid(cause string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: cause}
}

// id finds the id of a line that was refused, so that its sender does not wait
// in vain. Some clients write it first and some last.
func (l line) id() json.RawMessage {
	id := gjson.GetBytes(l.text, "id")
	if at := bytes.LastIndex(l.text, []byte(`"id"`)); at >= 0 {
		if rest := append([]byte("{"), l.text[at:]...); json.Valid(rest) { // so it closes the outermost object
			id = gjson.GetBytes(rest, "id")
		}
	}
	if (id.Type == gjson.Number || id.Type == gjson.String) && json.Valid([]byte(id.Raw)) {
		return json.RawMessage(id.Raw)
	}
	return nil
}
