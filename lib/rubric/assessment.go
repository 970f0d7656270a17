package rubric

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

// A Status is the outcome of a check.
type Status string

// The statuses. Anything but Pass holds the message.
const (
	Pass    Status = "pass"
	Fail    Status = "fail"
	Unknown Status = "unknown"
)

// A Source is who made a packet's judgments.
type Source string

// The sources. A packet that names none is the caller's.
const (
	CallingAgent Source = "calling_agent"
	Model        Source = "model" // as in judge-grok assess
)

// unrated stands for a rating that is absent or null.
const unrated = -1

// An assessment is the caller's judgments, in the order of the rubric's tables.
type assessment struct {
	statuses [checkCount]Status // "" for a check that is absent
	checks   [checkCount]grounds
	ratings  vector
	rated    [dimensionCount]grounds

	weakestAssumption, successMeasure string
	source                            Source
}

type grounds struct {
	reason      string
	evidenceIDs []string
	// seen is when the newest item that can carry the judgment was observed.
	seen time.Time
}

var (
	assessmentKeys = []string{"checks", "dimensions", "weakest_assumption", "success_measure", "source", "model"}
	sourceIDs      = []string{string(CallingAgent), string(Model)}
	checkKeys      = []string{"status", "reason", "evidence_ids"}
	ratingKeys     = []string{"rating", "reason", "evidence_ids"}
	statusIDs      = []string{string(Pass), string(Fail), string(Unknown)}
	checkIDs       = []string{checks[0].ID, checks[1].ID, checks[2].ID, checks[3].ID, checks[4].ID}
	dimensionIDs   = []string{dimensions[0].ID, dimensions[1].ID, dimensions[2].ID, dimensions[3].ID, dimensions[4].ID}
)

func (a *assessment) read(root *object, items evidence) {
	a.ratings = vector{unrated, unrated, unrated, unrated, unrated}
	a.source = CallingAgent
	var o, allChecks, allRatings object
	if !root.child(&o, "assessment", assessmentKeys) {
		return
	}
	if o.child(&allChecks, "checks", checkIDs) {
		for i, id := range checkIDs {
			check := new(object)
			if allChecks.child(check, id, checkKeys) {
				a.statuses[i], a.checks[i] = readCheck(check, items)
			}
		}
	}
	if o.child(&allRatings, "dimensions", dimensionIDs) {
		for i, id := range dimensionIDs {
			rating := new(object)
			if allRatings.child(rating, id, ratingKeys) {
				a.ratings[i], a.rated[i] = readRating(rating, items)
			}
		}
	}
	a.weakestAssumption = o.text("weakest_assumption")
	a.successMeasure = o.text("success_measure")
	if !o.blank("source") && o.choice("source", sourceIDs) >= 0 {
		a.source = Source(o.text("source"))
	}
	o.text("model")
}

func readCheck(o *object, items evidence) (Status, grounds) {
	status := Unknown
	if i := o.choice("status", statusIDs); i >= 0 {
		status = Status(statusIDs[i])
	}
	reason := o.text("reason")
	cited := items.cite(o)
	needsEvidence := status != Unknown
	switch {
	case needsEvidence && cited.empty:
		o.fault("evidence_ids", `a %s must cite evidence; cite some, or set the status to "unknown"`, status)
	case needsEvidence && cited.onlyInferred:
		o.fault("evidence_ids",
			`a %s cannot rest on inference alone; cite what was observed, reported or documented, or set the `+
				`status to "unknown"`,
			status)
	}
	return status, grounds{reason: reason, evidenceIDs: cited.ids, seen: cited.newestFact}
}

func readRating(o *object, items evidence) (int, grounds) {
	rating := ratingValue(o)
	reason := o.text("reason")
	cited := items.cite(o)
	if o.get("rating").Type != gjson.Null && cited.empty {
		o.fault("evidence_ids", "a rating must cite evidence; cite some, or set the rating to null")
	}
	return rating, grounds{reason: reason, evidenceIDs: cited.ids, seen: cited.newest}
}

func ratingValue(o *object) int {
	const want = "a whole number from 0 to 4, or null"
	v := o.get("rating")
	if v.Type == gjson.Null {
		return unrated
	}
	if v.Type != gjson.Number {
		o.mistyped("rating", want, *v)
		return unrated
	}
	if v.Num < 0 || v.Num > topRating || v.Num != math.Trunc(v.Num) {
		o.fault("rating", "must be %s, not %.20s", want, v.Raw)
		return unrated
	}
	return int(v.Num)
}

var (
	evidenceKeys = []string{"id", "fact", "source", "observed_at", "scope", "kind"}
	kindIDs      = []string{evidenceKinds[0].ID, evidenceKinds[1].ID, evidenceKinds[2].ID, evidenceKinds[3].ID}
)

// evidence is what citations need to know of a packet's items, by id.
type evidence map[string]evidenceItem

type evidenceItem struct {
	index    int
	inferred bool
	seen     time.Time
}

// evidenceLimit returns the latest time at which a fact can have been seen, and
// its name. The assessor writes evaluated_at, so it can only tighten the clock's limit.
func evidenceLimit(root *object, now time.Time) (latest time.Time, name string) {
	if root.blank("evaluated_at") {
		return now, "now"
	}
	evaluatedAt, ok := root.instant("evaluated_at")
	if !ok || evaluatedAt.After(now) {
		return now, "now"
	}
	return evaluatedAt, "evaluated_at"
}

func readEvidence(root *object, now time.Time) evidence {
	latest, limit := evidenceLimit(root, now)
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
		at, ok := o.instant("observed_at")
		if ok && at.After(latest) {
			o.fault("observed_at",
				"is later than %s (%s); give the time when the fact was seen", limit, latest.Format(time.RFC3339))
		}
		o.required("scope")
		kind := o.choice("kind", kindIDs)
		if id != "" && !repeated {
			items[id] = evidenceItem{index: i, inferred: kind == inference, seen: at}
		}
	})
	return items
}

// A citation is the evidence_ids of one check or rating.
type citation struct {
	ids []string
	// empty and onlyInferred are false for a list that has faults of its own.
	empty, onlyInferred bool
	// newest is when the latest item was seen. newestFact leaves inferences out.
	newest, newestFact time.Time
}

func (e evidence) cite(o *object) citation {
	before := len(*o.issues)
	c := citation{ids: make([]string, 0, 4)}
	grounded := false
	o.each("evidence_ids", func(i int, v gjson.Result) {
		cited, found := e[v.Str]
		switch {
		case v.Type != gjson.String:
			o.mistyped(indexed("evidence_ids", i), "a string", v)
		case !found:
			o.fault(indexed("evidence_ids", i),
				"no evidence has the id %.40q; %s", v.Str, e.hint(v.Str, len(*o.issues)))
		default:
			c.ids = append(c.ids, v.Str)
			c.newest = clock.Later(c.newest, cited.seen)
			if !cited.inferred {
				grounded = true
				c.newestFact = clock.Later(c.newestFact, cited.seen)
			}
		}
	})
	if len(*o.issues) == before {
		c.empty = len(c.ids) == 0
		c.onlyInferred = !c.empty && !grounded
	}
	return c
}

// Looking for a mistyped id compares it with every item's. So that the time stays
// linear, it is done only among few items, and only for a packet's first issues.
const (
	maxItemsForHint  = 50
	maxIssuesForHint = 20
)

func (e evidence) hint(id string, issuesSoFar int) string {
	if len(e) <= maxItemsForHint && issuesSoFar < maxIssuesForHint {
		if nearest := suggest.Nearest(id, slices.Sorted(maps.Keys(e))); nearest != "" {
			return suggest.Hint(id, []string{nearest})
		}
	}
	return "add that item, or cite another"
}
