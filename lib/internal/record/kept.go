package record

import (
	"time"

	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

// A Keeper has the records of items. A transaction of the store is one.
type Keeper interface {
	RecordJSON(seq uint64) []byte
}

// Of reads back an item's record, with its route. Of a pruned item, what the item
// itself knows is left.
func Of(k Keeper, it *item.Item) triage.Record {
	r, err := Layout{Zone: time.UTC}.Judged(k.RecordJSON(it.Seq), triage.Preset{})
	if err != nil {
		r = prunedRecord(it)
	}
	r.Route = it.Route()
	return r
}

func prunedRecord(it *item.Item) triage.Record {
	r := triage.Record{
		Message: triage.Message{
			Source:     it.Source,
			ItemID:     it.ItemID,
			Revision:   it.Revision,
			ReceivedAt: it.ReceivedAt,
			Raw:        []byte(`{"pruned":true}`),
		},
		Verdict: triage.Verdict{Category: it.Verdict.Category, Action: it.Verdict.Action, Unsure: it.Verdict.Unsure},
	}
	r.Raw = Append(nil, &r)
	return r
}
