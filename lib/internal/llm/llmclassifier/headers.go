package llmclassifier

import (
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// maxHeaders is how many headers a model is shown. A mail's record has about five.
const maxHeaders = 30

// secretHeader matches the names whose values let their holder act as the user.
// A JSON record may bring any header, even those of an HTTP request.
var secretHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`authorization|auth$|cookie|credential|key$|passw|secret|session|signature|token|unsubscribe`)
})

// shownHeaders returns the JSON object of the headers that a model is shown, or nil.
func shownHeaders(m *triage.Message) []byte {
	if len(m.Headers) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(m.Headers))
	object := []byte("{")
	for _, name := range names[:min(len(names), maxHeaders)] {
		value := header(m.Headers[name])
		if secretHeader().MatchString(name) {
			value = "yes" // that it is there says enough
		}
		object = jsonl.AppendString(jsonl.AppendKey(object, prose.Shorten(name, headerSize)), value)
	}
	return append(object, '}')
}
