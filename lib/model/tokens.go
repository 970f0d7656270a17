package model

import (
	"encoding/json"
	"unicode"
	"unicode/utf8"
)

// LikelyUsage is a rule of thumb for the tokens of r and of its answer, with no thinking.
func (r Request) LikelyUsage() Usage {
	schema, _ := json.Marshal(r.Schema) // strings alone
	return Usage{
		InputTokens:  tokens(r.Instructions) + tokens(r.Input) + tokens(string(schema)),
		OutputTokens: r.Schema.answerTokens(),
	}
}

// tokens counts four ASCII letters or spaces as a token, and two digits or signs, which
// tokenizers join far less. Any other character is a token.
func tokens(text string) int64 {
	var quarters int64
	for _, r := range text {
		switch {
		case r >= utf8.RuneSelf:
			quarters += 4
		case r == ' ' || unicode.IsLetter(r):
			quarters++
		default:
			quarters += 2
		}
	}
	return (quarters + 3) / 4
}

func (s Schema) answerTokens() int64 {
	const (
		value       = 4
		punctuation = 2
		sentence    = 25
		elements    = 3
	)
	switch {
	case s.Type == String && len(s.Enum) == 0:
		return sentence
	case s.Type == Array:
		return elements * s.Items.answerTokens()
	}
	n := int64(value)
	for _, f := range s.Fields {
		n += tokens(f.Name) + punctuation + f.Schema.answerTokens()
	}
	return n
}
