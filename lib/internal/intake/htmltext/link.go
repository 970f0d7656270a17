package htmltext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/triage"
)

// Trackers and shops name the page that a mail is about in a schema.org ViewAction,
// written as JSON-LD or as microdata.

// maxJSONDepth is how deep a ViewAction is looked for. Each level reads its text again.
const maxJSONDepth = 5

// viewLink returns the target of the first ViewAction in JSON-LD, or "".
func viewLink(text string) string { return findView(gjson.Parse(text), maxJSONDepth) }

func findView(value gjson.Result, depth int) string {
	if value.Type != gjson.JSON || depth == 0 {
		return ""
	}
	if value.IsObject() && value.Get(`\@type`).Str == "ViewAction" {
		return cmp.Or(value.Get("url").Str, value.Get("target").Str, value.Get("target.urlTemplate").Str)
	}
	for _, member := range value.ForEach {
		if address := findView(member, depth-1); address != "" {
			return address
		}
	}
	return ""
}

// isLinkProperty reports whether e, within a ViewAction, gives its target.
func (e *element) isLinkProperty() bool {
	properties := strings.Fields(e.itemProperty)
	return slices.Contains(properties, "url") || slices.Contains(properties, "target")
}

func asLink(address string) string {
	address = strings.TrimSpace(address)
	if !triage.IsLink(address) {
		return ""
	}
	return strings.Clone(address)
}
