package rubric

import (
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

var (
	evidenceKeys = []string{"id", "fact", "source", "observed_at", "scope", "kind"}
	kindIDs      = []string{evidenceKinds[0].ID, evidenceKinds[1].ID, evidenceKinds[2].ID, evidenceKinds[3].ID}
)

// evidence is what citations need to know of a packet's items, by id.
type evidence map[string]item

type item struct {
	index    int
	inferred bool
}

func readEvidence(root *object, now time.Time) evidence {
	latest, limit, limited := now, "now", true
	if !root.blank("evaluated_at") {
		limit = "evaluated_at"
		latest, limited = root.instant(limit)
	}
	items := evidence{}
	root.each("evidence", func(i int, v gjson.Result) {
		var o object
		if !o.open(root.issues, indexed("evidence", i), v, evidenceKeys) {
			return
		}
		id := o.required("id")
		first, repeated := items[id]
		if repeated {
			o.fault("id", "%.40q is already the id of evidence[%d]; give each item its own", id, first.index)
		}
		o.required("fact")
		o.required("source")
		if at, ok := o.instant("observed_at"); ok && limited && at.After(latest) {
			o.fault("observed_at", "is later than %s (%s); give the time when the fact was seen", limit, latest.Format(time.RFC3339))
		}
		o.required("scope")
		if kind := o.choice("kind", kindIDs); id != "" && !repeated {
			items[id] = item{index: i, inferred: kind == inference}
		}
	})
	return items
}

// A citation is the evidence_ids of one check or rating.
type citation struct {
	ids []string
	// empty and onlyInferred are false for a list that has faults of its own.
	empty, onlyInferred bool
}

func (e evidence) cite(o *object) citation {
	before := len(*o.issues)
	ids, grounded := make([]string, 0, 4), false
	o.each("evidence_ids", func(i int, v gjson.Result) {
		cited, found := e[v.Str]
		switch {
		case v.Type != gjson.String:
			o.mistyped(indexed("evidence_ids", i), "a string", v)
		case !found:
			o.fault(indexed("evidence_ids", i), "no evidence has the id %.40q; %s", v.Str, e.hint(v.Str))
		default:
			ids, grounded = append(ids, v.Str), grounded || !cited.inferred
		}
	})
	sound := len(*o.issues) == before
	return citation{ids: ids, empty: sound && len(ids) == 0, onlyInferred: sound && len(ids) > 0 && !grounded}
}

// hint looks for a slip only among few items, which keeps the time linear.
func (e evidence) hint(id string) string {
	if len(e) <= 50 {
		if nearest := suggest.Nearest(id, slices.Sorted(maps.Keys(e))); nearest != "" {
			return suggest.Hint(id, []string{nearest})
		}
	}
	return "add that item, or cite another"
}
