// Package rubric answers "is this message worth sending?" with send, revise or
// hold.
//
// The caller writes a packet: a draft product-adoption message, its context,
// dated evidence and the caller's own judgments. [Parse] validates it and a
// [Scorer] applies a policy to it. Nothing here checks a fact, asks a model or
// reads a clock, so Send is a recommendation and no better than the packet.
package rubric

// Version is the rubric_version that a packet must name.
const Version = "0.1"

const (
	dimensionCount = 5
	checkCount     = 5
	topRating      = 4
)

// The checks that a sender's own records can overrule, with an [Objection].
const (
	DeliveryAllowed    = "delivery_allowed"
	ContactWindowClear = "contact_window_clear"
)

// A Rubric is all that an assessor needs to read before writing a packet.
type Rubric struct {
	Version          string      `json:"rubric_version"`
	Purpose          string      `json:"purpose"`
	Instructions     []string    `json:"instructions"`
	EssentialContext []Term      `json:"essential_context"`
	EvidenceKinds    []Term      `json:"evidence_kinds"`
	Checks           []Check     `json:"checks"`
	Dimensions       []Dimension `json:"dimensions"`
	Thresholds       Thresholds  `json:"thresholds"`
	Rules            []string    `json:"rules"`
	Policy           PolicyID    `json:"policy"`
}

// A Term is a word of the packet format, with what it stands for.
type Term struct {
	ID      string `json:"id"`
	Meaning string `json:"meaning"`
}

// A Check is a condition that must hold whatever the score.
type Check struct {
	ID        string `json:"id"`
	Question  string `json:"question"`
	SettledBy string `json:"settled_by"`
	Pass      string `json:"pass"`
	Fail      string `json:"fail"`
}

// A Dimension is one quality of a message, rated from 0 to 4.
type Dimension struct {
	ID           string                `json:"id"`
	Question     string                `json:"question"`
	Weight       int                   `json:"weight"`
	Minimum      int                   `json:"minimum"`
	BelowMinimum Decision              `json:"below_minimum"`
	Anchors      [topRating + 1]string `json:"anchors"` // by rating
}

// Rubric returns the anchors, with the scorer's policy filled in.
func (s *Scorer) Rubric() Rubric {
	// The tables are arrays, so these are copies that the caller may change.
	advice := instructions
	context := essentialContext
	kinds := evidenceKinds
	conditions := checks
	qualities := dimensions
	for i := range qualities {
		qualities[i].Weight = s.weights[i]
		qualities[i].Minimum = s.minimums[i]
	}
	return Rubric{
		Version:          Version,
		Purpose:          purpose,
		Instructions:     advice[:],
		EssentialContext: context[:],
		EvidenceKinds:    kinds[:],
		Checks:           conditions[:],
		Dimensions:       qualities[:],
		Thresholds:       s.thresholds,
		Rules: []string{
			"Essential context missing, a check failed, unknown or absent, or a rating absent: hold, with no score.",
			"The score is the sum of weight × rating / 4.",
			"A rating under a minimum marked hold, or a score under " + number(s.thresholds.Revise) + ": hold.",
			"A rating under a minimum marked revise, or a score under " + number(s.thresholds.Send) + ": revise.",
			"Otherwise: send.",
		},
		Policy: s.id,
	}
}
