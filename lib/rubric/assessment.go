package rubric

import (
	"math"

	"github.com/tidwall/gjson"
)

// A Status is the outcome of a check.
type Status string

// The statuses. Anything but Pass holds the message.
const (
	Pass    Status = "pass"
	Fail    Status = "fail"
	Unknown Status = "unknown"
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
}

type grounds struct {
	reason      string
	evidenceIDs []string
}

var (
	assessmentKeys = []string{"checks", "dimensions", "weakest_assumption", "success_measure"}
	checkKeys      = []string{"status", "reason", "evidence_ids"}
	ratingKeys     = []string{"rating", "reason", "evidence_ids"}
	statusIDs      = []string{string(Pass), string(Fail), string(Unknown)}
	checkIDs       = []string{checks[0].ID, checks[1].ID, checks[2].ID, checks[3].ID, checks[4].ID}
	dimensionIDs   = []string{dimensions[0].ID, dimensions[1].ID, dimensions[2].ID, dimensions[3].ID, dimensions[4].ID}
)

func (a *assessment) read(root *object, items evidence) {
	a.ratings = vector{unrated, unrated, unrated, unrated, unrated}
	var o, allChecks, allRatings object
	if !root.child(&o, "assessment", assessmentKeys) {
		return
	}
	if o.child(&allChecks, "checks", checkIDs) {
		for i, id := range checkIDs {
			if check := new(object); allChecks.child(check, id, checkKeys) {
				a.statuses[i], a.checks[i] = readCheck(check, items)
			}
		}
	}
	if o.child(&allRatings, "dimensions", dimensionIDs) {
		for i, id := range dimensionIDs {
			if rating := new(object); allRatings.child(rating, id, ratingKeys) {
				a.ratings[i], a.rated[i] = readRating(rating, items)
			}
		}
	}
	a.weakestAssumption, a.successMeasure = o.text("weakest_assumption"), o.text("success_measure")
}

func readCheck(o *object, items evidence) (Status, grounds) {
	status := Unknown
	if i := o.choice("status", statusIDs); i >= 0 {
		status = Status(statusIDs[i])
	}
	reason, cited := o.text("reason"), items.cite(o)
	switch {
	case status == Unknown:
	case cited.empty:
		o.fault("evidence_ids", `a %s must cite evidence; cite some, or set the status to "unknown"`, status)
	case cited.onlyInferred:
		o.fault("evidence_ids", `a %s cannot rest on inference alone; cite what was observed, reported or documented, or set the status to "unknown"`, status)
	}
	return status, grounds{reason, cited.ids}
}

func readRating(o *object, items evidence) (int, grounds) {
	const want = "a whole number from 0 to 4, or null"
	rating, v := unrated, o.get("rating")
	switch {
	case v.Type == gjson.Null:
	case v.Type != gjson.Number:
		o.mistyped("rating", want, *v)
	case v.Num < 0 || v.Num > topRating || v.Num != math.Trunc(v.Num):
		o.fault("rating", "must be %s, not %.20s", want, v.Raw)
	default:
		rating = int(v.Num)
	}
	reason, cited := o.text("reason"), items.cite(o)
	if v.Type != gjson.Null && cited.empty {
		o.fault("evidence_ids", "a rating must cite evidence; cite some, or set the rating to null")
	}
	return rating, grounds{reason, cited.ids}
}
