package rubric

import (
	"bytes"
	"encoding/json"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Decision is what to do with a message.
type Decision string

// The decisions.
const (
	Send   Decision = "send"   // worth sending; not a permission to send
	Revise Decision = "revise" // the right idea, in need of a better draft
	Hold   Decision = "hold"   // not this message, this person or this moment
)

// A Result is the decision on one packet, with its grounds. [ResultSchema]
// describes its JSON, to which fields and reason codes may be added.
type Result struct {
	ID, Meta json.RawMessage
	Decision Decision
	// Score is from 0 to 100, or nil while anything is missing or unresolved.
	Score   *float64
	Summary string
	// Reasons and ReasonCodes have one entry each for every rule that failed.
	Reasons, ReasonCodes []string
	MissingContext       []string
	RequiredChanges      []string
	PathToSend           *Path // nil for Send
	// NextAllowedAt is when the objections end; zero if none says.
	NextAllowedAt time.Time
	Breakdown     []Rating
	Checks        []CheckResult

	WeakestAssumption, SuccessMeasure string
	Policy                            PolicyID
}

// A Rating is one dimension's part in a score.
type Rating struct {
	Dimension       string
	Weight, Minimum int
	Rated           bool // if not, Rating and Points are null in JSON
	Rating          int
	Points          float64
	Reason          string
	EvidenceIDs     []string
}

// A CheckResult is one check as assessed, or as an [Objection] overruled it.
type CheckResult struct {
	ID          string   `json:"-"` // its key in a result's checks
	Status      Status   `json:"status"`
	Reason      string   `json:"reason"`
	EvidenceIDs []string `json:"evidence_ids"`
}

// MarshalJSON implements json.Marshaler.
func (r Result) MarshalJSON() ([]byte, error) { return r.appendJSON(nil) }

// AppendJSON appends the result as compact JSON. It panics if the caller has
// put something that is not JSON in the result, such as a score of NaN.
func (r *Result) AppendJSON(dst []byte) []byte {
	dst, err := r.appendJSON(dst)
	if err != nil {
		panic(err)
	}
	return dst
}

func (r *Result) appendJSON(dst []byte) ([]byte, error) {
	out := bytes.NewBuffer(dst)
	// The options let the packet's id and meta be echoed as they were written.
	err := jsonv2.MarshalWrite(out, r.wire(),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true))
	return out.Bytes(), err
}

// A wireResult is a Result in the shape of its JSON.
type wireResult struct {
	ID                 jsontext.Value `json:"id,omitzero"`
	Meta               jsontext.Value `json:"meta,omitzero"`
	Version            string         `json:"rubric_version"`
	Decision           Decision       `json:"decision"`
	Score              *float64       `json:"score"`
	Summary            string         `json:"summary"`
	Reasons            []string       `json:"reasons"`
	ReasonCodes        []string       `json:"reason_codes"`
	MissingContext     []string       `json:"missing_context"`
	RequiredChanges    []string       `json:"required_changes"`
	PathToSend         *Path          `json:"path_to_send,omitzero"`
	NextAllowedAt      string         `json:"next_allowed_at,omitzero"`
	Breakdown          []wireRating   `json:"breakdown"`
	Checks             wireChecks     `json:"checks"`
	WeakestAssumption  string         `json:"weakest_assumption,omitzero"`
	SuccessMeasure     string         `json:"success_measure,omitzero"`
	Policy             PolicyID       `json:"policy"`
	AssessmentSource   string         `json:"assessment_source"`
	RecommendationOnly bool           `json:"recommendation_only"`
}

type wireRating struct {
	Dimension   string   `json:"dimension"`
	Weight      int      `json:"weight"`
	Minimum     int      `json:"minimum"`
	Rating      *int     `json:"rating"`
	Points      *float64 `json:"points"`
	Reason      string   `json:"reason"`
	EvidenceIDs []string `json:"evidence_ids"`
}

func (r *Result) wire() *wireResult {
	breakdown := make([]wireRating, len(r.Breakdown))
	for i := range r.Breakdown {
		row := &r.Breakdown[i]
		breakdown[i] = wireRating{
			Dimension:   row.Dimension,
			Weight:      row.Weight,
			Minimum:     row.Minimum,
			Reason:      row.Reason,
			EvidenceIDs: row.EvidenceIDs,
		}
		if row.Rated {
			breakdown[i].Rating = &row.Rating
			breakdown[i].Points = &row.Points
		}
	}
	var nextAllowedAt string
	if !r.NextAllowedAt.IsZero() {
		nextAllowedAt = r.NextAllowedAt.UTC().Format(time.RFC3339)
	}
	return &wireResult{
		ID:                 jsontext.Value(r.ID),
		Meta:               jsontext.Value(r.Meta),
		Version:            Version,
		Decision:           r.Decision,
		Score:              r.Score,
		Summary:            r.Summary,
		Reasons:            r.Reasons,
		ReasonCodes:        r.ReasonCodes,
		MissingContext:     r.MissingContext,
		RequiredChanges:    r.RequiredChanges,
		PathToSend:         r.PathToSend,
		NextAllowedAt:      nextAllowedAt,
		Breakdown:          breakdown,
		Checks:             r.Checks,
		WeakestAssumption:  r.WeakestAssumption,
		SuccessMeasure:     r.SuccessMeasure,
		Policy:             r.Policy,
		AssessmentSource:   "calling_agent",
		RecommendationOnly: true,
	}
}

// wireChecks are written as one object, keyed by id. A map would lose their order.
type wireChecks []CheckResult

func (checks wireChecks) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for i := range checks {
		if err := enc.WriteToken(jsontext.String(checks[i].ID)); err != nil {
			return err
		}
		if err := jsonv2.MarshalEncode(enc, &checks[i]); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}
