package mcpserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/lines"
)

// maxMessage leaves room for JSON-RPC's envelope around the largest record.
const maxMessage = jsonl.MaxBytes + 64<<10

// A line is one line of a client's input.
type line struct {
	text []byte
	// cut says that it was too long, and that text is only its two ends.
	cut bool
	// batch is set for a message that is one element of its line.
	batch *batchReply
}

// newLine copies what is needed of a line, since the reader reuses its buffer.
func newLine(read lines.Line) line {
	if !read.TooLong {
		return line{text: bytes.Clone(bytes.TrimSpace(read.Text))}
	}
	const headSize = 512 // enough to hold an id
	head := read.Text[:min(len(read.Text), headSize)]
	return line{text: bytes.TrimSpace(slices.Concat(head, read.Tail)), cut: true}
}

// decode returns the line's message, or why it is refused. The cause never
// quotes the line.
func (l line) decode() (jsonrpc.Message, *jsonrpc.Error) {
	switch {
	case l.cut:
		cause := fmt.Sprintf("the message is over the limit of %d MiB; shorten or split it", jsonl.MaxBytes>>20)
		return nil, invalid(cause)
	case !utf8.Valid(l.text):
		return nil, unparsable("not valid UTF-8; send JSON-RPC in UTF-8")
	case !json.Valid(l.text):
		return nil, unparsable("not valid JSON; send one whole JSON-RPC message a line")
	case l.text[0] == '[':
		return nil, invalid("batches are only in protocol " + lastWithBatches + ", and never empty; send one message a line")
	}
	msg, err := jsonrpc.DecodeMessage(l.text)
	if err != nil {
		const remedy = `send {"jsonrpc":"2.0","id":1,"method":…,"params":…}`
		return nil, invalid(fmt.Sprintf("not a JSON-RPC message, or nested over %d levels; %s", jsonl.MaxDepth, remedy))
	}
	return msg, nil
}

func unparsable(cause string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: cause}
}

func invalid(cause string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: cause}
}

// id finds the id of a line that was refused, so that its sender does not wait
// in vain. Some clients write it first and some last.
func (l line) id() json.RawMessage {
	id := gjson.GetBytes(l.text, "id")
	at := bytes.LastIndex(l.text, []byte(`"id"`))
	if at >= 0 {
		// The last "id" is the message's own only if what follows it closes the outermost object.
		rest := append([]byte("{"), l.text[at:]...)
		if json.Valid(rest) {
			id = gjson.GetBytes(rest, "id")
		}
	}
	if (id.Type == gjson.Number || id.Type == gjson.String) && json.Valid([]byte(id.Raw)) {
		return json.RawMessage(id.Raw)
	}
	return nil
}

// lastWithBatches is the last version of the protocol in which a line may be an array of messages.
const lastWithBatches = "2025-03-26"

// allowsBatches reports whether a client's request to initialize is for such a version.
func allowsBatches(initialize *jsonrpc.Request) bool {
	version := gjson.GetBytes(initialize.Params, "protocolVersion").Str
	return version != "" && version <= lastWithBatches
}

// split returns the messages of a JSON-RPC batch, or nil for any other line.
func (l line) split() (messages []line) {
	if l.cut || l.text[0] != '[' || !json.Valid(l.text) {
		return nil
	}
	reply := new(batchReply)
	for _, element := range gjson.ParseBytes(l.text).ForEach {
		messages = append(messages, line{text: []byte(element.Raw), batch: reply})
	}
	reply.open = len(messages)
	return messages
}

// A batchReply gathers the answers to a JSON-RPC batch, which go out as one array.
type batchReply struct {
	open    int // the messages that have not been dealt with
	answers [][]byte
}

// add notes the answer to one message, or nil if it has none. After the last it returns
// the line to write, if there is one.
func (b *batchReply) add(answer []byte) []byte {
	b.open--
	if answer != nil {
		b.answers = append(b.answers, answer)
	}
	if b.open > 0 || len(b.answers) == 0 {
		return nil
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(b.answers, []byte(",")))
}
