// Package complaint reads the cause of a failure from a service's own words.
package complaint

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/model"
)

// A Text is what a service said when it failed a request.
type Text struct{ said, sent string }

// About returns what was said about r.
func About(r model.Request, said string) Text {
	return Text{said: strings.ToLower(said), sent: strings.ToLower(r.Instructions + r.Input)}
}

// Says reports whether the service used any of these lower-case phrases. One
// that is in the request does not count, because services quote requests: a
// bank's mail about a "credit balance" must not pass for a spent quota.
func (t Text) Says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool {
		return strings.Contains(t.said, p) && !strings.Contains(t.sent, p)
	})
}
