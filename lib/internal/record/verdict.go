package record

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/jsonvalue"
	"github.com/judge/judge/lib/triage"
)

func readVerdict(object gjson.Result, preset triage.Preset, zone *time.Location) (triage.Verdict, error) {
	v, err := parseVerdict(object, zone)
	switch {
	case err != nil:
		return v, err
	case v.Category == "":
		return v, errors.New("verdict.category is missing; write the verdict as judge-classify does")
	case givesAction(object):
		return v, nil
	case !preset.Has(v.Category):
		return v, fmt.Errorf("verdict.category %.40q is not in the preset %s; pass --preset, or give verdict.action",
			v.Category, preset.Name)
	}
	v.Action = preset.IsAction(v.Category)
	return v, nil
}

func givesAction(verdict gjson.Result) bool { return verdict.Get("action").Type != gjson.Null }

// parseVerdict reads a verdict by its tags. One that another program wrote may
// not fit them, and is then read member by member, with looser rules.
func parseVerdict(object gjson.Result, zone *time.Location) (triage.Verdict, error) {
	if v, ok := parsePlainVerdict(object); ok {
		return v, nil
	}
	var v triage.Verdict
	if err := json.Unmarshal([]byte(object.Raw), &v, jsonOptions()); err == nil {
		return v, nil
	}
	v = triage.Verdict{}
	loose := json.JoinOptions(jsonOptions(), json.WithUnmarshalers(looseScalars(zone)))
	for key, value := range object.ForEach {
		alone := append(appendMember([]byte("{"), key.Str, value.Raw), '}')
		extended := v
		err := json.Unmarshal(alone, &extended, loose)
		if err == nil {
			v = extended
		} else if decidesRoute(key.Str) {
			return v, fmt.Errorf("verdict.%s: %s; write it as judge-classify does", key.Str, shapeFault(err))
		}
	}
	return v, nil
}

// decidesRoute reports whether a member of a verdict must be understood. Any other
// that has an unexpected shape is another program's, and passes through unread.
func decidesRoute(key string) bool {
	return key == "action" || key == "p_action" || key == "unsure" || key == "event"
}

// shapeFault words an error of Unmarshal, whose own text may quote the value.
func shapeFault(err error) string {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok || semantic.Err == nil {
		return "not an object"
	}
	isNested := semantic.JSONPointer.Parent() != ""
	if isNested {
		return semantic.JSONPointer.LastToken() + ": " + semantic.Err.Error()
	}
	return semantic.Err.Error()
}

// looseScalars read a number or a bool that is in quotes, a string that is not,
// and a time in any form that received_at may have.
func looseScalars(zone *time.Location) *json.Unmarshalers {
	return json.JoinUnmarshalers(
		fromText(func(text string) (string, error) { return text, nil }),
		fromText(func(text string) (time.Time, error) { return clock.ParseInstant(text, zone) }),
		fromText(func(text string) (bool, error) {
			b, err := strconv.ParseBool(text)
			if err != nil {
				return false, errors.New("must be true or false")
			}
			return b, nil
		}),
		fromText(func(text string) (float64, error) {
			n, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return 0, errors.New("must be a number")
			}
			return n, nil
		}),
	)
}

func fromText[T any](parse func(string) (T, error)) *json.Unmarshalers {
	return json.UnmarshalFunc(func(raw []byte, into *T) (err error) {
		text := jsonvalue.Scalar(gjson.ParseBytes(raw))
		if text != "" {
			*into, err = parse(text)
		}
		return err
	})
}

// appendVerdict appends v. If old, the verdict that the record was read with, says
// the same, it passes through instead, with any members that judge does not know.
func appendVerdict(dst []byte, v triage.Verdict, old gjson.Result) []byte {
	start := len(dst)
	dst = appendNewVerdict(dst, v)
	fresh := dst[start:]
	if !old.IsObject() || old.Raw == string(fresh) {
		return dst
	}
	// A stored record is read in UTC and with no preset, so old must need neither.
	read, err := parseVerdict(old, time.UTC)
	if !givesAction(old) {
		read.Action = v.Action
	}
	if err != nil || !bytes.Equal(appendNewVerdict(nil, read), fresh) {
		return dst
	}
	if givesAction(old) {
		return jsonl.AppendCompact(dst[:start], old.Raw)
	}
	known := gjson.ParseBytes(fresh)
	dst = dst[:len(dst)-len("}")]
	for key, value := range old.ForEach {
		if !known.Get(gjson.Escape(key.Str)).Exists() {
			dst = appendMember(dst, key.Str, value.Raw)
		}
	}
	return append(dst, '}')
}

func appendNewVerdict(dst []byte, v triage.Verdict) []byte {
	// A caller's classifier may give any float.
	const evenChance = 0.5
	v.PAction = min(max(v.PAction, 0), 1)
	if math.IsNaN(v.PAction) {
		v.PAction = evenChance
	}
	if plain, ok := appendPlainVerdict(dst, v); ok {
		return plain
	}
	return appendJSON(dst, new(v))
}
