// Package size predicts how long an answer will be.
package size

import (
	"unicode/utf16"

	"github.com/judge/judge/lib/model"
)

// Typical lengths of a string in an answer, with its quotes.
const (
	freeTextLength = 100
	enumLength     = 20
)

const usualElements = 3

// Reply returns the likely length, in UTF-16 units, of an answer that fits s
// and is written on one line.
func Reply(s model.Schema) int {
	switch {
	case s.Type == model.Object:
		n := len("{}")
		for _, f := range s.Fields {
			n += len(utf16.Encode([]rune(f.Name))) + len(`"": , `) + Reply(f.Schema)
		}
		return n
	case s.Type == model.Array:
		return len("[]") + usualElements*Reply(*s.Items)
	case s.Type == model.String && len(s.Enum) == 0:
		return freeTextLength
	case s.Type == model.String:
		return enumLength
	}
	return len("0.125")
}

// smallContext is the default context of Ollama, and a common one on other servers of
// the user's own. Some refuse a request whose prompt and cap together are over it.
const smallContext = 4096

// MaxTokens returns a cap on output that leaves room for thinking and for an answer to r,
// yet stops a model that rambles. mayBeSmall says that the context may be smallContext.
func MaxTokens(r model.Request, mayBeSmall bool) int {
	const (
		least       = 256
		spare       = 128
		forThinking = 2048
		most        = 64000
	)
	// A small server enforces a schema without putting it in the context.
	prompt := int(model.Request{Instructions: r.SystemPrompt(), Input: r.Input}.LikelyUsage().InputTokens)
	snug := max(least, int(r.LikelyUsage().OutputTokens)+spare)
	roomy := max(2*forThinking, forThinking+Reply(r.Schema))
	limit := roomy
	switch {
	case r.Room == model.Snug:
		limit = snug
	case r.Room == model.Ample:
		limit = 2 * roomy
	case mayBeSmall && prompt+snug <= smallContext:
		free := smallContext - prompt - prompt/4 // tokenizers differ by about that much
		limit = max(snug, min(free, forThinking))
	}
	return min(limit, most)
}
