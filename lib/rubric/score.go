package rubric

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Scorer applies one policy. It may be used concurrently.
type Scorer struct {
	weights, minimums vector
	thresholds        Thresholds
	id                PolicyID
}

// NewScorer validates a policy. Its error has a line for each fault.
func NewScorer(p Policy) (*Scorer, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	return &Scorer{
		weights:    p.Weights.vector(),
		minimums:   p.Minimums.vector(),
		thresholds: p.Thresholds,
		id:         p.id(),
	}, nil
}

// An Objection is what a record of real sends has against contact now. It
// overrules one of the packet's checks, and can only tighten a decision.
type Objection struct {
	// Check is [DeliveryAllowed], or else the objection is to [ContactWindowClear].
	Check  string
	Code   string // joins the reason codes
	Reason string // a sentence
	// Missing names a field, such as delivery.recipient, without which the
	// check is unknown. If it is empty, the check fails.
	Missing string
	Until   time.Time // when contact is allowed, if that is known
}

func (o Objection) check() string {
	if o.Check == DeliveryAllowed {
		return DeliveryAllowed
	}
	return ContactWindowClear
}

// Score decides on a packet.
func (s *Scorer) Score(p *Packet, objections ...Objection) *Result {
	a := &p.assessment
	r := &Result{
		ID: p.ID, Meta: p.Meta, Decision: Send, Policy: s.id,
		WeakestAssumption: a.weakestAssumption, SuccessMeasure: a.successMeasure, AssessmentSource: a.source,
	}
	for _, field := range p.missing {
		r.addMissing(field, "missing_context:"+field, "Essential context is missing: "+field+".")
	}
	r.applyChecks(p, objections)
	ratings := r.dropStaleRatings(p)
	s.applyRatings(r, ratings, &a.rated)
	if r.PathToSend == nil { // nothing is unresolved
		s.applyThresholds(r, ratings)
	}
	if r.Decision != Send {
		s.advise(r, ratings)
	}
	r.Summary = r.summary()
	return r
}

// Weigh returns the score and the decision that ratings earn when nothing else
// is amiss. With it, past sends can be judged again under another policy.
func (s *Scorer) Weigh(ratings PerDimension) (float64, Decision) {
	r := &Result{Decision: Send}
	s.applyRatings(r, ratings.vector(), new([dimensionCount]grounds))
	s.applyThresholds(r, ratings.vector())
	return *r.Score, r.Decision
}

// KeepBack holds a message that earned Send, for a reason that is no fault of
// its own. It keeps its score, and there is nothing to change.
func (r *Result) KeepBack(code, reason string) {
	r.tighten(Hold, code, reason)
	r.PathToSend = &Path{Score: r.Score}
	r.Summary = r.summary()
}

// tighten records a rule that failed, and the decision that it allows at best.
func (r *Result) tighten(to Decision, code, reason string) {
	if r.Decision != Hold {
		r.Decision = to
	}
	r.ReasonCodes = append(r.ReasonCodes, code)
	r.Reasons = append(r.Reasons, reason)
}

// addUnresolved records something that must be settled before there can be a score.
func (r *Result) addUnresolved(what, change string) {
	if r.PathToSend == nil {
		r.PathToSend = &Path{}
	}
	r.PathToSend.Resolve = append(r.PathToSend.Resolve, what)
	r.RequiredChanges = append(r.RequiredChanges, change)
}

// addMissing holds the message for want of a field.
func (r *Result) addMissing(field, code, reason string) {
	r.tighten(Hold, code, reason)
	r.MissingContext = append(r.MissingContext, field)
	r.addUnresolved(field, "Supply "+field+".")
}

func (r *Result) addStale(id string, g grounds) {
	r.tighten(Hold, "stale_evidence:"+id,
		"The evidence for "+id+" is too old: the newest is from "+g.seen.UTC().Format(time.RFC3339)+".")
}

func (r *Result) applyChecks(p *Packet, objections []Objection) {
	a := &p.assessment
	r.Checks = make([]CheckResult, checkCount)
	for i := range r.Checks {
		c := &r.Checks[i]
		*c = CheckResult{
			ID:          checks[i].ID,
			Status:      a.statuses[i],
			Reason:      a.checks[i].reason,
			EvidenceIDs: a.checks[i].evidenceIDs,
		}
		if c.Status == "" { // the packet leaves this check out
			c.Status = Unknown
			c.Reason = "Not assessed."
		}
		if c.Status == Pass && p.stale(a.checks[i]) {
			r.addStale(c.ID, a.checks[i])
			c.Status = Unknown
			c.Reason = "Its evidence is too old."
		}
		r.overrule(c, objections)
		switch c.Status {
		case Fail:
			r.tighten(Hold, "check_failed:"+c.ID, strings.TrimSpace("Check "+c.ID+" failed. "+c.Reason))
			r.addUnresolved(c.ID, r.remedy(i))
		case Unknown:
			r.tighten(Hold, "check_unknown:"+c.ID, strings.TrimSpace("Check "+c.ID+" is unknown. "+c.Reason))
			r.addUnresolved(c.ID, "Settle "+c.ID+". "+checks[i].Question)
		}
	}
}

func (r *Result) remedy(check int) string {
	if checks[check].ID == ContactWindowClear && !r.NextAllowedAt.IsZero() {
		return "Wait until " + r.NextAllowedAt.UTC().Format(time.RFC3339) + ", then assess again."
	}
	return "Make " + checks[check].ID + " pass, so that this is true: " + checks[check].Pass
}

// overrule applies the objections to one check. A fail, whether the
// assessor's or an objection's, outranks an unknown.
func (r *Result) overrule(c *CheckResult, objections []Objection) {
	for _, o := range objections {
		if o.check() != c.ID {
			continue
		}
		status := Fail
		if o.Missing != "" {
			status = Unknown
			r.addMissing(o.Missing, o.Code, o.Reason)
		} else {
			r.tighten(Hold, o.Code, o.Reason)
		}
		if c.Status != Fail {
			*c = CheckResult{ID: c.ID, Status: status, Reason: o.Reason}
		}
		if o.Until.After(r.NextAllowedAt) {
			r.NextAllowedAt = o.Until
		}
	}
}

// dropStaleRatings returns the packet's ratings, less those with only old evidence.
func (r *Result) dropStaleRatings(p *Packet) vector {
	ratings := p.assessment.ratings
	for i, g := range &p.assessment.rated {
		if ratings[i] != unrated && p.stale(g) {
			r.addStale(dimensions[i].ID, g)
			ratings[i] = unrated
		}
	}
	return ratings
}

func (s *Scorer) applyRatings(r *Result, ratings vector, why *[dimensionCount]grounds) {
	r.Breakdown = make([]Rating, dimensionCount)
	for i, rating := range ratings {
		d := &dimensions[i]
		row := &r.Breakdown[i]
		*row = Rating{
			Dimension:   d.ID,
			Weight:      s.weights[i],
			Minimum:     s.minimums[i],
			Reason:      why[i].reason,
			EvidenceIDs: why[i].evidenceIDs,
		}
		if rating == unrated {
			r.tighten(Hold, "rating_missing:"+d.ID, "Dimension "+d.ID+" is not rated.")
			r.addUnresolved(d.ID, "Rate "+d.ID+". "+d.Question)
			continue
		}
		row.Rated = true
		row.Rating = rating
		row.Points = float64(row.Weight*rating) / topRating
		if rating < row.Minimum {
			reason := fmt.Sprintf("Dimension %s is rated %d, under its minimum of %d.", d.ID, rating, row.Minimum)
			r.tighten(d.BelowMinimum, "below_minimum:"+d.ID, reason)
		}
	}
}

func (s *Scorer) applyThresholds(r *Result, ratings vector) {
	score := s.total(ratings)
	r.Score = &score
	if score < s.thresholds.Revise {
		r.tighten(Hold, "score_below_revise", "The score is under "+number(s.thresholds.Revise)+", too low to revise.")
	}
	if score < s.thresholds.Send {
		r.tighten(Revise, "score_below_send", "The score is under the "+number(s.thresholds.Send)+" needed to send.")
	}
}

// total is exact, since quarters of whole numbers are exact in binary.
func (s *Scorer) total(ratings vector) float64 {
	quarters := 0
	for i, rating := range ratings {
		quarters += s.weights[i] * rating
	}
	return float64(quarters) / topRating
}

func (r *Result) summary() string {
	if r.Decision == Send {
		return "Worth sending: it scores " + number(*r.Score) + ", passes every check and meets every minimum."
	}
	lead := "Hold. "
	if r.Decision == Revise {
		lead = "Revise. "
	}
	if len(r.MissingContext) > 0 {
		return lead + "The packet lacks " + strings.Join(r.MissingContext, ", ") + "."
	}
	return lead + r.Reasons[0]
}

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
