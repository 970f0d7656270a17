package rubric_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/judge/judge/lib/rubric"
)

func TestResultJSONAgreesWithTaggedStructs(t *testing.T) {
	objection := rubric.Objection{Code: "cap_reached", Reason: "A \"cap\" <é>\n", Until: now}
	for _, name := range []string{"send", "revise", "hold", "missing-context"} {
		packet := sample(t, name, "id", "7", "meta", `{"a":[1.50,"<"]}`)
		for _, result := range []*rubric.Result{score(t, packet), score(t, packet, objection)} {
			want, err := json.Marshal(wire(result))
			if got := result.AppendJSON(nil); err != nil || string(got) != string(want) {
				t.Errorf("%s: %v\n got %s\nwant %s", name, err, got, want)
			}
		}
	}
}

// BenchmarkResultJSON is the reason for the hand-written encoder. Set the
// difference beside BenchmarkPacket, which is the whole of scoring.
func BenchmarkResultJSON(b *testing.B) {
	result := score(b, sample(b, "hold"))
	b.Run("by hand", func(b *testing.B) {
		for b.Loop() {
			result.AppendJSON(nil)
		}
	})
	b.Run("tagged structs", func(b *testing.B) {
		for b.Loop() {
			if _, err := json.Marshal(wire(result)); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// A wireResult is a Result in the shape of its JSON.
type wireResult struct {
	ID                 jsontext.Value  `json:"id,omitzero"`
	Meta               jsontext.Value  `json:"meta,omitzero"`
	Version            string          `json:"rubric_version"`
	Decision           rubric.Decision `json:"decision"`
	Score              *float64        `json:"score"`
	Summary            string          `json:"summary"`
	Reasons            []string        `json:"reasons"`
	ReasonCodes        []string        `json:"reason_codes"`
	MissingContext     []string        `json:"missing_context"`
	RequiredChanges    []string        `json:"required_changes"`
	PathToSend         *wirePath       `json:"path_to_send,omitzero"`
	NextAllowedAt      string          `json:"next_allowed_at,omitzero"`
	Breakdown          []wireRating    `json:"breakdown"`
	Checks             wireChecks      `json:"checks"`
	WeakestAssumption  string          `json:"weakest_assumption,omitzero"`
	SuccessMeasure     string          `json:"success_measure,omitzero"`
	Policy             rubric.PolicyID `json:"policy"`
	AssessmentSource   string          `json:"assessment_source"`
	RecommendationOnly bool            `json:"recommendation_only"`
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

func wire(r *rubric.Result) *wireResult {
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
	var path *wirePath
	if r.PathToSend != nil {
		path = &wirePath{Resolve: r.PathToSend.Resolve, Score: r.PathToSend.Score}
		for _, step := range r.PathToSend.Raise {
			path.Raise = append(path.Raise, wireStep(step))
		}
	}
	var nextAllowedAt string
	if !r.NextAllowedAt.IsZero() {
		nextAllowedAt = r.NextAllowedAt.UTC().Format(time.RFC3339)
	}
	return &wireResult{
		ID:                 jsontext.Value(r.ID),
		Meta:               jsontext.Value(r.Meta),
		Version:            rubric.Version,
		Decision:           r.Decision,
		Score:              r.Score,
		Summary:            r.Summary,
		Reasons:            r.Reasons,
		ReasonCodes:        r.ReasonCodes,
		MissingContext:     r.MissingContext,
		RequiredChanges:    r.RequiredChanges,
		PathToSend:         path,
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
type wireChecks []rubric.CheckResult

func (checks wireChecks) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for i := range checks {
		if err := enc.WriteToken(jsontext.String(checks[i].ID)); err != nil {
			return err
		}
		if err := json.MarshalEncode(enc, (*wireCheck)(&checks[i])); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

type wireCheck struct {
	ID          string        `json:"-"`
	Status      rubric.Status `json:"status"`
	Reason      string        `json:"reason"`
	EvidenceIDs []string      `json:"evidence_ids"`
}

type wirePath struct {
	Resolve []string   `json:"resolve"`
	Raise   []wireStep `json:"raise"`
	Score   *float64   `json:"score"`
}

type wireStep struct {
	Dimension string `json:"dimension"`
	From      int    `json:"from"`
	To        int    `json:"to"`
}
