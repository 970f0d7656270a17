package question

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// UnmarshalJSON reads answers as judge-grok writes them, and keeps their order.
func (answers *Answers) UnmarshalJSON(data []byte) error {
	object := gjson.ParseBytes(data)
	if object.Type == gjson.Null {
		return nil
	}
	if !object.IsObject() {
		return errors.New("answers must be an object, keyed by the questions' ids")
	}
	read := Answers{}
	for id, value := range object.ForEach {
		answer := Answer{ID: id.Str}
		if err := answer.UnmarshalJSON([]byte(value.Raw)); err != nil {
			return fmt.Errorf("%s: %w", pathName(id.Str), err)
		}
		read = append(read, answer)
	}
	*answers = read
	return nil
}

// UnmarshalJSON reads one answer. Its JSON has no ID, so that is left as it is.
func (a *Answer) UnmarshalJSON(data []byte) error {
	object := gjson.ParseBytes(data)
	kind := Type(object.Get("type").Str)
	value := object.Get(string(kind))
	isNumber := (kind == Noul || kind == Score) && value.Type == gjson.Number
	isLabel := kind == Choice && value.Type == gjson.String
	if !isNumber && !isLabel {
		return errors.New(`an answer needs a "type" of noul, choice or score, and a value under that name`)
	}
	*a = Answer{
		ID:           a.ID,
		Type:         kind,
		Noul:         object.Get("noul").Num,
		Choice:       object.Get("choice").Str,
		Score:        object.Get("score").Num,
		Confidence:   object.Get("confidence").Num,
		RescaledFrom: object.Get("rescaled_from").Num,
		Reason:       object.Get("reason").Str,
	}
	legend := object.Get("legend").Map()
	for label, probability := range object.Get("probabilities").ForEach {
		option := Option{Label: label.Str, Probability: probability.Num}
		if criterion, given := legend[label.Str]; given {
			option.Criterion = json.RawMessage(criterion.Raw)
		}
		a.Options = append(a.Options, option)
	}
	return nil
}
