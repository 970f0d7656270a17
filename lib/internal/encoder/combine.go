package encoder

import (
	_ "embed" // the combination
	"encoding/json"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/local"
)

// A Combination is a logistic regression on the two judges' log odds. How far each can be
// trusted depends on the language, and on whether the text is a sentence or a long mail.
// The program in train/fit chooses the weights, on sources that neither judge has seen.
type Combination map[Language]Lengths

// A Language is a group of them that the embedded classifier knows equally well.
type Language string

// The groups.
const (
	English Language = "en"
	Korean  Language = "ko"
	Others  Language = "others"
)

// Lengths has the weights for each end of the range of lengths. Between them they mix.
type Lengths struct {
	Short Weights `json:"short"`
	Long  Weights `json:"long"`
}

// Weights multiply each judge's log odds, and add a constant.
type Weights struct {
	Encoder  float64 `json:"encoder"`
	Embedded float64 `json:"embedded"`
	Bias     float64 `json:"bias"`
}

// Inputs are what a Combination sees of a message.
type Inputs struct {
	Language Language
	// Length runs from 0 for a short sentence to 1 for a long mail.
	Length float64
	// Encoder and Embedded are log odds.
	Encoder, Embedded float64
}

// InputsOf gathers them.
func InputsOf(m *prepared.Message, r *Reading, words local.Words) Inputs {
	const (
		shortText = 50 // bytes
		longText  = 1000
	)
	length := math.Log(float64(len(m.Body))/shortText) / math.Log(longText/shortText)
	in := Inputs{Language: English, Length: min(max(length, 0), 1), Encoder: r.LogOdds(), Embedded: words.LogOdds}
	switch {
	case words.Foreign:
		in.Language = Others
	case words.Korean && !r.Whole:
		// The Korean weights have seen almost nothing so long, and lose one request in it.
		in.Language = Others
	case words.Korean:
		in.Language = Korean
	}
	return in
}

// logOdds are the calibrated ones of action.
func (c Combination) logOdds(in Inputs) float64 {
	at := func(w Weights) float64 { return w.Encoder*in.Encoder + w.Embedded*in.Embedded + w.Bias }
	lengths := c[in.Language]
	return (1-in.Length)*at(lengths.Short) + in.Length*at(lengths.Long)
}

//go:embed weights/combination.json
var combinationFile string

var shippedCombination = sync.OnceValue(func() (c Combination) {
	if err := json.Unmarshal([]byte(combinationFile), &c); err != nil {
		panic("encoder: built-in combination: " + err.Error())
	}
	return c
})

// agreement is added to the score of each category that the embedded classifier chose.
const agreement = 1

// Combine is Revise with the built-in combination.
func Combine(m *prepared.Message, r *Reading, words local.Words) local.Revision {
	return shippedCombination().Revise(m, r, words)
}

// Revise joins a reading with what the embedded classifier made of the same words.
func (c Combination) Revise(m *prepared.Message, r *Reading, words local.Words) local.Revision {
	revision := local.Revision{
		LogOdds: c.logOdds(InputsOf(m, r, words)),
		Scores:  slices.Clone(r.Scores[:]),
	}
	if !words.Foreign {
		// An excerpt of a newsletter is mostly its questions and calls to act. Only the
		// embedded classifier has seen what kind of mail they stand in.
		revision.LogOdds -= words.LongBulk * max(0, revision.LogOdds-words.LogOdds)
		revision.Scores[words.IfAction] += agreement
		revision.Scores[words.IfNone] += agreement
	}
	// The embedded classifier weighs every sentence, so where it saw the need for action
	// it has the better one to quote.
	if words.Foreign || words.LogOdds < 0 {
		revision.Asking = r.Sentence(m)
	}
	if words.Foreign {
		// Then nothing has read what the excerpt left out. That is no matter in a newsletter.
		mayHideAsk := !r.Whole && revision.LogOdds < 0 && !r.isNoise()
		revision.Doubtful = mayHideAsk || inUntrainedLanguage(m.Body)
	}
	return revision
}

// inUntrainedLanguage reports whether a text has more letters that none of the seven
// languages uses than a name or two would bring.
func inUntrainedLanguage(text string) bool {
	const (
		accented        = "áàâäçéèêëíîïñóôöœúùûüÿßºª"
		sampleSize      = 2000 // bytes
		fewestStrange   = 2
		lettersPerOther = 50
	)
	var letters, strange int
	for _, r := range strings.ToLower(text[:min(len(text), sampleSize)]) {
		if !unicode.IsLetter(r) {
			continue
		}
		letters++
		const firstEastAsian = 0x3000 // kana, ideographs, Hangul and the full-width forms follow
		if r > unicode.MaxASCII && r < firstEastAsian && !strings.ContainsRune(accented, r) {
			strange++
		}
	}
	return strange >= fewestStrange && strange*lettersPerOther > letters
}
