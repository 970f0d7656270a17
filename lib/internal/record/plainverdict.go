package record

import (
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// A plain verdict has only the six members that every verdict has, and perhaps a
// priority. Most are plain, and BenchmarkVerdict shows what going by the tags would cost each record. Any other
// verdict does go by the tags, so a new field needs no edit here.

// appendPlainVerdict appends v if it is plain.
func appendPlainVerdict(dst []byte, v triage.Verdict) (_ []byte, ok bool) {
	rest := v
	rest.Category = ""
	rest.Action = false
	rest.PAction = 0
	rest.Unsure = false
	rest.Reason = ""
	rest.Priority = ""
	rest.Backend = ""
	if !reflect.ValueOf(&rest).Elem().IsZero() {
		return dst, false
	}
	dst = jsonl.AppendString(append(dst, `{"category":`...), v.Category)
	dst = strconv.AppendBool(append(dst, `,"action":`...), v.Action)
	dst = jsontext.AppendFloat(append(dst, `,"p_action":`...), v.PAction, 64)
	dst = strconv.AppendBool(append(dst, `,"unsure":`...), v.Unsure)
	dst = jsonl.AppendString(append(dst, `,"reason":`...), v.Reason)
	if v.Priority != "" {
		dst = jsonl.AppendString(append(dst, `,"priority":`...), string(v.Priority))
	}
	dst = jsonl.AppendString(append(dst, `,"backend":`...), v.Backend)
	return append(dst, '}'), true
}

// parsePlainVerdict reads a verdict if it is plain, with each member in its proper type.
func parsePlainVerdict(object gjson.Result) (v triage.Verdict, ok bool) {
	for key, raw := range jsonl.Fields(object.Raw) {
		value := jsonl.Parse(raw)
		isText := value.Type == gjson.String
		switch {
		case key == "category" && isText:
			v.Category = value.Str
		case key == "action" && value.IsBool():
			v.Action = value.Bool()
		case key == "p_action" && value.Type == gjson.Number:
			v.PAction = value.Num
		case key == "unsure" && value.IsBool():
			v.Unsure = value.Bool()
		case key == "reason" && isText:
			v.Reason = value.Str
		case key == "priority" && isText:
			v.Priority = triage.Priority(value.Str)
		case key == "backend" && isText:
			v.Backend = value.Str
		default:
			return v, false
		}
	}
	return v, true
}
