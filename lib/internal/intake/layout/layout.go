// Package layout reads the JSON that other tools write. A Layout is data: it says
// how a tool's records are known, and where they keep each part of a message.
// The built-in ones are in builtin.json, and docs/reference/feeds.md describes the form.
package layout

import (
	_ "embed" // for builtin.json
	"encoding/json"
	"sync"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// A Layout describes one shape of record. A tool that writes several shapes has
// several layouts of one name.
type Layout struct {
	Name string `json:"name"`
	// Match lists conditions, of which a record must meet one to have this layout.
	Match List[Condition] `json:"match,omitempty"`
	// Records is where a document keeps its list of records.
	Records string `json:"records,omitempty"`
	// Within is where a record keeps its message, if that is not at its top.
	Within string `json:"within,omitempty"`
	// OwnKeys says that any top-level key may be the writer's own, even "source".
	OwnKeys bool `json:"own_keys,omitempty"`
	// Markup is "slack" for a text with Slack's escapes and links.
	Markup string `json:"markup,omitempty"`
	Fields
	When []Case `json:"when,omitempty"`
}

// Fields say where the parts of a message are. Each is a list of expressions,
// whose values are joined.
type Fields struct {
	// Category is that of a message which needs action. It is a name, not an expression.
	Category string `json:"category,omitempty"`

	Text      List[string] `json:"text,omitempty"`
	Subject   List[string] `json:"subject,omitempty"`
	ID        List[string] `json:"id,omitempty"`
	Time      List[string] `json:"time,omitempty"`
	From      List[string] `json:"from,omitempty"`
	To        List[string] `json:"to,omitempty"`
	Thread    List[string] `json:"thread,omitempty"`
	InReplyTo List[string] `json:"in_reply_to,omitempty"`
	Link      List[string] `json:"link,omitempty"`
	Severity  List[string] `json:"severity,omitempty"`
	State     List[string] `json:"state,omitempty"`
	Episode   List[string] `json:"episode,omitempty"`
}

// A Case says more of the records that meet its condition. For each field, the
// first case that gives a value holds, and the layout's own comes last.
type Case struct {
	If Condition `json:"if"`
	// Is has severities, states, and the words "skip", "mine" and "machine".
	Is List[string] `json:"is,omitempty"`
	Fields
}

// A Condition maps expressions to patterns, which must all match the whole value
// in any letter case. What is missing has the value "".
type Condition map[string]string

// A List may be written as its only element.
type List[T any] []T

// UnmarshalJSON implements json.Unmarshaler.
func (l *List[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]T)(l))
	}
	*l = make(List[T], 1)
	return json.Unmarshal(data, &(*l)[0])
}

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) {
	if len(l) == 1 {
		return jsonl.Marshal(l[0])
	}
	return jsonl.Marshal([]T(l))
}

//go:embed builtin.json
var builtinJSON []byte

var builtin = sync.OnceValue(func() (layouts []Layout) {
	if err := json.Unmarshal(builtinJSON, &layouts); err != nil {
		panic(err) // the file is part of the program
	}
	return layouts
})
