package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// Judged reads a message and its verdict from a compact JSON object. A verdict
// may leave out "action" if preset has its category.
func (l Layout) Judged(raw []byte, preset triage.Preset) (rec triage.Record, err error) {
	f := scan(raw)
	if f[verdict] == "" || f[verdict][0] != '{' {
		return rec, errors.New(`no "verdict" object; pipe the messages through judge-classify first`)
	}
	if f[text] == "" {
		f[text] = `""` // a filter may have dropped the text, and the verdict is enough
	}
	if rec.Message, err = l.message(raw, &f); err != nil {
		return rec, err
	}
	rec.Revision = scalar(f[revision])
	rec.Verdict, err = l.verdict(f[verdict], preset)
	return rec, err
}

func (l Layout) verdict(object string, preset triage.Preset) (v triage.Verdict, err error) {
	flagged := false
	for key, value := range jsonl.Fields(object) {
		if value == "null" {
			continue
		}
		switch key {
		case "category":
			v.Category = scalar(value)
		case "action":
			v.Action, err = boolean(scalar(value))
			flagged = true
		case "p_action":
			if v.PAction, err = strconv.ParseFloat(scalar(value), 64); err != nil {
				err = errors.New("must be a number")
			}
		case "unsure":
			v.Unsure, err = boolean(scalar(value))
		case "reason":
			v.Reason = scalar(value)
		case "backend":
			v.Backend = scalar(value)
		case "fallback":
			v.Fallback = scalar(value)
		case "event":
			v.Event, err = l.occasion(value)
		}
		if err != nil {
			return v, fmt.Errorf("verdict.%s: %w; write it as judge-classify does", key, err)
		}
	}
	switch {
	case v.Category == "":
		return v, errors.New("verdict.category is missing; write the verdict as judge-classify does")
	case !flagged && !preset.Has(v.Category):
		return v, fmt.Errorf("verdict.category %.40q is not in the preset %s; pass --preset, or give verdict.action", v.Category, preset.Name)
	case !flagged:
		v.Action = preset.IsAction(v.Category)
	}
	return v, nil
}

func (l Layout) occasion(object string) (o *triage.Occasion, err error) {
	if object[0] != '{' {
		return nil, errors.New("not an object")
	}
	o = new(triage.Occasion)
	for key, value := range jsonl.Fields(object) {
		switch value = scalar(value); {
		case value == "":
		case key == "title":
			o.Title = value
		case key == "date":
			o.Date = value
		case key == "time":
			o.Time = value
		case key == "start":
			o.Start, err = clock.ParseInstant(value, l.zone())
		case key == "end":
			o.End, err = clock.ParseInstant(value, l.zone())
		case key == "clear":
			o.Clear, err = boolean(value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return o, nil
}

func boolean(value string) (bool, error) {
	b, err := strconv.ParseBool(value)
	if err != nil {
		return false, errors.New("must be true or false")
	}
	return b, nil
}

// decodeInvitation returns nil for some other system's "invitation" field.
func decodeInvitation(value string) *triage.Invitation {
	if value == "" {
		return nil
	}
	inv := new(triage.Invitation)
	if json.Unmarshal([]byte(value), inv) != nil || inv.Start.IsZero() && !inv.Cancelled {
		return nil
	}
	return inv
}
