package record

import (
	"time"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// stored is the layout of the records in the state file.
var stored = Layout{Zone: time.UTC}

// Stored reads back an item's record, with its route. Raw holds it without the
// route. Of a pruned item, what the item itself knows is left.
func Stored(tx *store.Tx, it *store.Item) triage.Record {
	r, err := stored.Judged(tx.Record(it.Seq), triage.Preset{})
	if err != nil {
		r = triage.Record{
			Message: triage.Message{Source: it.Source, ItemID: it.ItemID, Revision: it.Revision, ReceivedAt: it.ReceivedAt, Raw: []byte(`{"pruned":true}`)},
			Verdict: triage.Verdict{Category: it.Gist.Category, Action: it.Gist.Action, Unsure: it.Gist.Unsure},
		}
		r.Raw = Append(nil, &r)
	}
	r.Route = it.Route()
	return r
}

// JSON returns a record from Stored or from a Router, with its route.
func JSON(r *triage.Record) []byte { return AppendRouted(nil, r.Raw, &r.Route) }
