package rubric

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// UnmarshalJSON reads a result as judge-score writes it. For the record that
// stands in the place of a result, the error is its [*InvalidError].
func (r *Result) UnmarshalJSON(data []byte) error {
	doc := gjson.ParseBytes(data)
	if doc.Type == gjson.Null {
		return nil
	}
	if doc.Get("error").Str == "invalid_packet" {
		invalid := new(InvalidError)
		if err := json.Unmarshal(data, invalid); err != nil {
			return err
		}
		return invalid
	}
	type fields Result // without this method
	var read struct {
		fields
		Checks map[string]CheckResult `json:"checks"`
	}
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	if !slices.Contains([]Decision{Send, Revise, Hold}, read.Decision) {
		return errors.New("not a result: its decision is not send, revise or hold")
	}
	*r = Result(read.fields)
	for _, id := range checkIDs {
		if check, given := read.Checks[id]; given {
			check.ID = id
			r.Checks = append(r.Checks, check)
		}
	}
	for i, row := range doc.Get("breakdown").Array() {
		if i < len(r.Breakdown) {
			r.Breakdown[i].Rated = row.Get("rating").Type == gjson.Number
		}
	}
	return nil
}

// UnmarshalJSON reads a policy over the values that p has. It refuses any other key,
// since a cap that was dropped in silence would let too many messages go.
func (p *Policy) UnmarshalJSON(data []byte) error {
	type fields Policy // without this method
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode((*fields)(p)); err != nil {
		return fmt.Errorf("%w; a Policy has name, weights, minimums and thresholds, and only judge-score applies contact rules", err)
	}
	return nil
}
