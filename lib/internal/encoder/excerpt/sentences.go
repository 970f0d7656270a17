package excerpt

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/prose"
)

type sentence struct {
	text     string
	afterGap bool // sentences before it were passed over
}

// These bound the work on a huge message. Either is more than an excerpt holds.
const (
	sentencesAtEachEnd = 40
	mostAskingBetween  = 8
)

// candidates returns the sentences that an excerpt may take, in order, and whether
// those are all.
func candidates(body string) (kept []sentence, whole bool) {
	var closing []string
	whole = true
	gap := false
	for {
		var text string
		text, body = prose.Cut(body)
		if text == "" {
			break
		}
		if len(kept) < sentencesAtEachEnd {
			kept = append(kept, sentence{text: text})
			continue
		}
		closing = append(closing, text)
		if len(closing) <= sentencesAtEachEnd {
			continue
		}
		between := closing[0]
		closing = closing[1:]
		if len(kept) < sentencesAtEachEnd+mostAskingBetween && asks(between) {
			kept = append(kept, sentence{text: between, afterGap: gap})
			gap = false
		} else {
			gap = true
			whole = false
		}
	}
	for _, text := range closing {
		kept = append(kept, sentence{text: text, afterGap: gap})
		gap = false
	}
	return kept, whole
}

// cues are marks of a sentence that may ask for something. They only choose what is
// read of a long body; the encoder says what it means.
var cues = []string{
	"?", "？",
	"please", "could you", "can you", "would you", "need you", "i need", "we need", "let me know", "let us know",
	"you must", "you need", "required", "deadline", " due ", "failed",
	"부탁", "주세요", "주시", "주셔", "바랍니다", "까지",
	"ください", "下さい", "お願い", "いただけ", "までに",
	"请", "請", "麻烦", "麻煩", "需要你", "截止",
	"por favor", "necesit", "agradecer", "plazo",
	"bitte", "brauche", "bräuchte", "benötig", "frist",
	"merci de", "veuillez", "plaît", "besoin", "avant le",
}

func asks(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(text, cue) })
}
