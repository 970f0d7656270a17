package rubric

import (
	"encoding/json"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// An Issue is one fault of a packet. It never quotes the draft or the evidence.
type Issue struct {
	// Path is as in evidence[2].observed_at, or "$" for the packet as a whole.
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (i Issue) String() string { return i.Path + ": " + i.Message }

// An InvalidError lists every fault of a packet.
type InvalidError struct {
	ID, Meta json.RawMessage // the packet's, if it has them
	Issues   []Issue
}

func (e *InvalidError) Error() string {
	lines := make([]string, 0, 1+len(e.Issues))
	lines = append(lines, "invalid packet")
	for _, issue := range e.Issues {
		lines = append(lines, issue.String())
	}
	return strings.Join(lines, "\n  ")
}

// MarshalJSON writes the record that stands in the place of a result.
func (e *InvalidError) MarshalJSON() ([]byte, error) {
	return jsonl.Marshal(struct {
		ID     json.RawMessage `json:"id,omitempty"`
		Meta   json.RawMessage `json:"meta,omitempty"`
		Error  string          `json:"error"`
		Issues []Issue         `json:"issues"`
	}{e.ID, e.Meta, "invalid_packet", e.Issues})
}
