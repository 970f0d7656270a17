package record

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/triage"
)

// hidesText reports whether a list has a piece that jsonvalue.Prose cannot read, and that
// is not a picture.
func hidesText(value gjson.Result) bool {
	return value.IsArray() && slices.ContainsFunc(value.Array(), func(piece gjson.Result) bool {
		isPicture := strings.Contains(piece.Get("type").Str, "image")
		return piece.IsObject() && !piece.Get("text").Exists() && !isPicture
	})
}

func webAddress(value gjson.Result) string {
	if !triage.IsLink(value.Str) {
		return ""
	}
	return value.Str
}
