package rubric

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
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
	ID       json.RawMessage `json:"id"`
	Meta     json.RawMessage `json:"meta"`
	Decision Decision        `json:"decision"`
	// Score is from 0 to 100, or nil while anything is missing or unresolved.
	Score   *float64 `json:"score"`
	Summary string   `json:"summary"`
	// Reasons and ReasonCodes have one entry each for every rule that failed.
	Reasons         []string `json:"reasons"`
	ReasonCodes     []string `json:"reason_codes"`
	MissingContext  []string `json:"missing_context"`
	RequiredChanges []string `json:"required_changes"`
	PathToSend      *Path    `json:"path_to_send"` // nil for Send
	// SendAt is the later time for which contact rules were applied; zero for now.
	SendAt time.Time `json:"send_at"`
	// NextAllowedAt is when the objections end; zero if none says.
	NextAllowedAt time.Time     `json:"next_allowed_at"`
	Breakdown     []Rating      `json:"breakdown"`
	Checks        []CheckResult `json:"checks"`

	WeakestAssumption string   `json:"weakest_assumption"`
	SuccessMeasure    string   `json:"success_measure"`
	Policy            PolicyID `json:"policy"`
	AssessmentSource  Source   `json:"assessment_source"`
}

// A Rating is one dimension's part in a score.
type Rating struct {
	Dimension   string   `json:"dimension"`
	Weight      int      `json:"weight"`
	Minimum     int      `json:"minimum"`
	Rated       bool     `json:"rated"` // if not, Rating and Points are null in JSON
	Rating      int      `json:"rating"`
	Points      float64  `json:"points"`
	Reason      string   `json:"reason"`
	EvidenceIDs []string `json:"evidence_ids"`
}

// A CheckResult is one check as assessed, or as an [Objection] overruled it.
type CheckResult struct {
	ID          string   `json:"id,omitempty"` // in a result's JSON, its key
	Status      Status   `json:"status"`
	Reason      string   `json:"reason"`
	EvidenceIDs []string `json:"evidence_ids"`
}

// Ratings returns the ratings, and whether every dimension has one.
func (r *Result) Ratings() (ratings PerDimension, complete bool) {
	var v vector
	for i, id := range dimensionIDs {
		row := slices.IndexFunc(r.Breakdown, func(row Rating) bool { return row.Dimension == id && row.Rated })
		if row < 0 {
			return PerDimension{}, false
		}
		v[i] = r.Breakdown[row].Rating
	}
	return v.perDimension(), true
}

// MarshalJSON implements json.Marshaler.
func (r Result) MarshalJSON() ([]byte, error) { return r.AppendJSON(nil), nil }

// AppendJSON appends the result as compact JSON. It is written by hand because
// encoding is a large part of scoring a packet; BenchmarkResultJSON compares it
// with tagged structs.
func (r *Result) AppendJSON(dst []byte) []byte {
	const roomForMost = 4 << 10 // growing the buffer in steps would copy it each time
	dst = slices.Grow(dst, roomForMost)
	e := encoder(append(dst, '{'))
	if r.ID != nil {
		e.raw("id", string(r.ID))
	}
	if r.Meta != nil {
		e.raw("meta", string(r.Meta))
	}
	e.text("rubric_version", Version)
	e.text("decision", string(r.Decision))
	e.number("score", r.Score)
	e.text("summary", r.Summary)
	e.texts("reasons", r.Reasons)
	e.texts("reason_codes", r.ReasonCodes)
	e.texts("missing_context", r.MissingContext)
	e.texts("required_changes", r.RequiredChanges)
	if r.PathToSend != nil {
		e.path(r.PathToSend)
	}
	e.instant("send_at", r.SendAt)
	e.instant("next_allowed_at", r.NextAllowedAt)
	e.breakdown(r.Breakdown)
	e.checks(r.Checks)
	if r.WeakestAssumption != "" {
		e.text("weakest_assumption", r.WeakestAssumption)
	}
	if r.SuccessMeasure != "" {
		e.text("success_measure", r.SuccessMeasure)
	}
	e.raw("policy", "{")
	e.text("name", r.Policy.Name)
	e.text("hash", r.Policy.Hash)
	e.end('}')
	e.text("assessment_source", string(cmp.Or(r.AssessmentSource, CallingAgent)))
	e.raw("recommendation_only", "true")
	return append(e, '}')
}

// An encoder appends fields to an open JSON object.
type encoder []byte

func (e *encoder) path(p *Path) {
	e.raw("path_to_send", "{")
	e.texts("resolve", p.Resolve)
	e.raw("raise", "[")
	for i, step := range p.Raise {
		e.element(i)
		e.text("dimension", step.Dimension)
		e.whole("from", step.From)
		e.whole("to", step.To)
		e.end('}')
	}
	e.end(']')
	e.number("score", p.Score)
	e.end('}')
}

func (e *encoder) breakdown(ratings []Rating) {
	e.raw("breakdown", "[")
	for i := range ratings {
		r := &ratings[i]
		e.element(i)
		e.text("dimension", r.Dimension)
		e.whole("weight", r.Weight)
		e.whole("minimum", r.Minimum)
		if r.Rated {
			e.whole("rating", r.Rating)
			e.number("points", &r.Points)
		} else {
			e.raw("rating", "null")
			e.raw("points", "null")
		}
		e.text("reason", r.Reason)
		e.texts("evidence_ids", r.EvidenceIDs)
		e.end('}')
	}
	e.end(']')
}

func (e *encoder) checks(checks []CheckResult) {
	e.raw("checks", "{")
	for _, c := range checks {
		e.raw(c.ID, "{")
		e.text("status", string(c.Status))
		e.text("reason", c.Reason)
		e.texts("evidence_ids", c.EvidenceIDs)
		e.end('}')
	}
	e.end('}')
}

func (e *encoder) raw(key, value string) { *e = append(jsonl.AppendKey(*e, key), value...) }

func (e *encoder) text(key, s string) { *e = jsonl.AppendString(jsonl.AppendKey(*e, key), s) }

func (e *encoder) whole(key string, n int) { e.raw(key, strconv.Itoa(n)) }

// instant leaves out a zero time.
func (e *encoder) instant(key string, t time.Time) {
	if !t.IsZero() {
		e.text(key, t.UTC().Format(time.RFC3339))
	}
}

func (e *encoder) number(key string, n *float64) {
	if n == nil {
		e.raw(key, "null")
		return
	}
	*e = strconv.AppendFloat(jsonl.AppendKey(*e, key), *n, 'f', -1, 64)
}

func (e *encoder) texts(key string, list []string) {
	e.raw(key, "[")
	for i, s := range list {
		if i > 0 {
			*e = append(*e, ',')
		}
		*e = jsonl.AppendString(*e, s)
	}
	e.end(']')
}

// element opens the object at index i of an array.
func (e *encoder) element(i int) {
	if i > 0 {
		*e = append(*e, ',')
	}
	*e = append(*e, '{')
}

func (e *encoder) end(bracket byte) { *e = append(*e, bracket) }
