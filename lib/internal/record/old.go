package record

import (
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// AppendFilled is AppendUnrouted.
func AppendFilled(dst []byte, r *triage.Record) []byte { return AppendUnrouted(dst, r) }

// JSON is Append to nil.
func JSON(r *triage.Record) []byte { return Append(nil, r) }

// AppendRouted adds a route to the result of AppendUnrouted. Append replaces it.
func AppendRouted(dst, record []byte, r *triage.Route) []byte {
	dst = append(dst, record[:len(record)-1]...)
	return append(appendJSON(jsonl.AppendKey(dst, keyRoute), r), '}')
}
