package excerpt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/encoder/encodertest"
	"github.com/judge/judge/lib/internal/encoder/excerpt"
	"github.com/judge/judge/lib/internal/encoder/sentencepiece"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/triage"
)

// The tiny vocabulary spells most words out, so a token here is about a letter.
var tokenizer, _ = sentencepiece.Parse(encodertest.Vocabulary())

func of(m triage.Message) excerpt.Excerpt { return excerpt.Of(new(prepared.New(&m)), tokenizer) }

func TestDomainsAndLinksAreNotRead(t *testing.T) {
	got := of(triage.Message{From: `"Ann" <ann@one.example>`, Subject: "Plan", Text: "See https://one.example/a?b=c now."})
	want := of(triage.Message{From: "Ann ann", Subject: "Plan", Text: "See link now."})
	if !slices.Equal(got.Tokens, want.Tokens) || !got.Whole {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestALongBodyIsReadAtBothEndsAndWhereItAsks(t *testing.T) {
	for _, filler := range []int{15, 500} {
		var middle string
		for i := range filler {
			middle += fmt.Sprintf("It rained on day %d. ", i)
		}
		e := of(triage.Message{Text: "We began. " + middle + "Can you come? " + middle + "Sign the form."})
		for _, want := range []string{"We began.", "Can you come?", "Sign the form."} {
			if e.Whole || !slices.ContainsFunc(e.Spans, func(s excerpt.Span) bool { return s.Sentence == want }) {
				t.Errorf("with %d sentences between, %q is not in %+v", filler, want, e.Spans)
			}
		}
	}
}

func TestAnyMessageFitsTheModel(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		bits := rapid.SampledFrom([]string{"a", " ", ". ", "? ", "\n", "。", "\xff", "please ", "www.x", "한"})
		return strings.Repeat(strings.Join(rapid.SliceOf(bits).Draw(t, "bits"), ""), rapid.IntRange(1, 200).Draw(t, "times"))
	})
	testenv.Check(t, func(t *rapid.T) {
		m := prepared.New(&triage.Message{From: text.Draw(t, "from"), Subject: text.Draw(t, "subject"), Text: text.Draw(t, "text")})
		e := excerpt.Of(&m, tokenizer)
		if len(e.Tokens) > excerpt.MostTokens {
			t.Fatalf("%d tokens", len(e.Tokens))
		}
		for _, span := range e.Spans {
			if span.From >= span.To || span.To >= len(e.Tokens) || !strings.Contains(m.Body, span.Sentence) {
				t.Fatalf("%+v is not a part of the message", span)
			}
		}
	})
}
