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

// MaxTokens returns a cap on output that leaves room for thinking and for an
// answer that fits s, yet stops a model that rambles.
func MaxTokens(s model.Schema) int {
	const (
		least       = 4096
		forThinking = 2048
		most        = 64000
	)
	return min(max(least, forThinking+Reply(s)), most)
}
