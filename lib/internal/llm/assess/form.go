package assess

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/lazyregexp"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/rubric"
)

// An assessment is as a packet holds it.
type assessment struct {
	Checks            map[string]*check     `json:"checks"`
	Dimensions        map[string]*dimension `json:"dimensions"`
	WeakestAssumption string                `json:"weakest_assumption"`
	SuccessMeasure    string                `json:"success_measure"`
	Source            rubric.Source         `json:"source"`
	Model             string                `json:"model,omitempty"`
}

type check struct {
	Status rubric.Status `json:"status"`
	grounds
}

type dimension struct {
	Rating *int `json:"rating"`
	grounds
}

type grounds struct {
	Reason      string   `json:"reason"`
	EvidenceIDs []string `json:"evidence_ids"`
}

// A form is what a model fills in for one packet.
type form struct {
	rubric             rubric.Rubric
	status, rating, id model.Schema
	inferences         []string // the ids of the items of that kind
}

// Vendors refuse a schema with long lists of values or odd characters in them.
// Such ids are still checked afterwards, but the model is not held to them as it writes.
const mostListedIDs = 50

var listableID = lazyregexp.New(`^[\w.:-]{1,40}$`)

func newForm(r rubric.Rubric, packet []byte) form {
	oneOf := func(values ...string) model.Schema { return model.Schema{Type: model.String, Enum: values} }
	f := form{
		rubric: r,
		status: oneOf(string(rubric.Pass), string(rubric.Fail), string(rubric.Unknown)),
		// Not every vendor takes a list of numbers with null among them.
		rating: oneOf("0", "1", "2", "3", "4", "null"),
		id:     oneOf(),
	}
	var ids []string
	for _, item := range gjson.GetBytes(packet, "evidence").Array() {
		id := item.Get("id").Str
		ids = append(ids, id)
		if item.Get("kind").Str == "inference" {
			f.inferences = append(f.inferences, id)
		}
	}
	hasOddID := slices.ContainsFunc(ids, func(id string) bool { return !listableID().MatchString(id) })
	if len(ids) <= mostListedIDs && !hasOddID {
		f.id = oneOf(ids...)
	}
	return f
}

func (f form) schema() model.Schema {
	text := model.Schema{Type: model.String}
	// The grounds come first, so that the judgment follows from them.
	judged := func(name string, judgment model.Schema) model.Schema {
		return model.Schema{Type: model.Object, Fields: []model.Field{
			{Name: "reason", Schema: text},
			{Name: "evidence_ids", Schema: model.Schema{Type: model.Array, Items: &f.id}},
			{Name: name, Schema: judgment},
		}}
	}
	checks := model.Schema{Type: model.Object}
	for _, c := range f.rubric.Checks {
		checks.Fields = append(checks.Fields, model.Field{Name: c.ID, Schema: judged("status", f.status)})
	}
	dimensions := model.Schema{Type: model.Object}
	for _, d := range f.rubric.Dimensions {
		dimensions.Fields = append(dimensions.Fields, model.Field{Name: d.ID, Schema: judged("rating", f.rating)})
	}
	return model.Schema{Type: model.Object, Fields: []model.Field{
		{Name: "checks", Schema: checks},
		{Name: "dimensions", Schema: dimensions},
		{Name: "weakest_assumption", Schema: text},
		{Name: "success_measure", Schema: text},
	}}
}

// read takes a reply that fits the schema.
func (f form) read(reply json.RawMessage) assessment {
	given := gjson.ParseBytes(reply)
	a := assessment{
		Checks:            map[string]*check{},
		Dimensions:        map[string]*dimension{},
		WeakestAssumption: given.Get("weakest_assumption").Str,
		SuccessMeasure:    given.Get("success_measure").Str,
		Source:            rubric.Model,
	}
	for id, c := range given.Get("checks").ForEach {
		status, _ := f.status.Chosen(c.Get("status").Raw)
		a.Checks[id.Str] = &check{Status: rubric.Status(status), grounds: f.readGrounds(c)}
	}
	for id, d := range given.Get("dimensions").ForEach {
		rated := &dimension{grounds: f.readGrounds(d)}
		chosen, _ := f.rating.Chosen(d.Get("rating").Raw)
		if rating, err := strconv.Atoi(chosen); err == nil {
			rated.Rating = &rating
		}
		a.Dimensions[id.Str] = rated
	}
	return a
}

func (f form) readGrounds(judged gjson.Result) grounds {
	g := grounds{Reason: judged.Get("reason").Str, EvidenceIDs: []string{}}
	for _, cited := range judged.Get("evidence_ids").Array() {
		id, listed := f.id.Chosen(cited.Raw)
		if !listed {
			id = cited.Str
		}
		if !slices.Contains(g.EvidenceIDs, id) {
			g.EvidenceIDs = append(g.EvidenceIDs, id)
		}
	}
	return g
}

// dropUnsupported takes back each judgment that its citations cannot carry.
func (a assessment) dropUnsupported(f form) {
	const unsupported = "The model cited no evidence that can settle this."
	isFact := func(id string) bool { return !slices.Contains(f.inferences, id) }
	for _, c := range a.Checks {
		if c.Status != rubric.Unknown && !slices.ContainsFunc(c.EvidenceIDs, isFact) {
			c.Status = rubric.Unknown
			c.Reason = unsupported
		}
	}
	for _, d := range a.Dimensions {
		if d.Rating != nil && len(d.EvidenceIDs) == 0 {
			d.Rating = nil
			d.Reason = unsupported
		}
	}
}
