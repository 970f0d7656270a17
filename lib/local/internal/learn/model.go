// Package learn holds the model of one language, and trains it.
//
// A model has two stages. Linear heads, each trained to answer one yes-or-no
// question, score every sentence and the message as a whole. A small neural
// network then turns those scores into calibrated chances.
package learn

import (
	"cmp"

	"github.com/judge/judge/lib/local/internal/feature"
)

// The heads. Examples that have a category are "labelled"; the others, which
// say only whether action is needed, are "bare".
const (
	headAny      = iota // action, on all examples, by the best sentence and any second opinion
	headWhole           // action, on labelled examples, by the whole message
	headBest            // action, on labelled examples, by the best sentence
	headBare            // action, on bare examples
	headSecond          // action, by the second opinion on bare examples
	headBulk            // is this a promotion or a newsletter?
	headStyle           // is this written like the bare examples?
	headCategory        // the first of one for each category
)

// A Model judges texts in one language. It is safe for concurrent use.
type Model struct {
	categories     int
	tables         []table // each holds the weights of rowWidth heads
	scale          []float32
	bias           []float32
	network        network
	adjustsForMail bool
}

func (m *Model) heads() int { return headCategory + m.categories }

// A Scorer applies a model to one text at a time, without allocating.
type Scorer struct {
	*feature.Reader
	model     *Model
	sums      []int32
	scores    scores
	sentences []string  // the best for each head
	needs     []float32 // and the log-odds that each of those needs action
	strongest request
	longBulk  float32
	activations
}

// NewScorer returns a Scorer for this model.
func (m *Model) NewScorer() *Scorer {
	return &Scorer{
		Reader:      feature.NewReader(),
		model:       m,
		sums:        make([]int32, len(m.tables)*rowWidth),
		scores:      newScores(m.heads()),
		sentences:   make([]string, m.heads()),
		needs:       make([]float32, m.heads()),
		activations: m.network.newActivations(),
	}
}

// Read judges a text. It returns the log-odds that action is needed, and a
// score for each category that is good until the next call. Scores compare only
// among the categories that need action, or among those that do not.
func (sc *Scorer) Read(t feature.Text) (action float32, categories []float32) {
	m := sc.model
	s := &sc.scores
	sc.Reset(t)
	s.reset()
	sc.strongest = request{score: noRequest}
	sc.longBulk = 0
	for {
		sentence, ids := sc.Next()
		if sentence == "" {
			break
		}
		sc.score(sentence, ids)
	}
	sc.sum(sc.Envelope())
	for h, scale := range m.scale {
		s.envelope[h] = float32(sc.sums[h]) * scale
	}
	s.Shape = sc.Shape()
	s.inputs(sc.in, m.bias)
	m.network.forward(&sc.activations)
	if !m.adjustsForMail {
		return sc.out[0], sc.out[1:]
	}
	return sc.adjustForMail(sc.out[0]), sc.out[1:]
}

func (sc *Scorer) score(sentence string, ids []feature.ID) {
	sc.sum(ids)
	s := &sc.scores
	norm := sentenceNorm(len(ids))
	need := sc.model.bias[headAny] + float32(sc.sums[headAny])*sc.model.scale[headAny]*norm
	for h, scale := range sc.model.scale {
		if s.addSentence(h, float32(float32(sc.sums[h])*scale), norm) {
			sc.sentences[h] = sentence
			sc.needs[h] = need
		}
	}
	s.features += len(ids)
	s.sentences++
	if sc.model.adjustsForMail {
		sc.noteRequest(sentence, norm)
	}
}

func (sc *Scorer) sum(ids []feature.ID) {
	for i, t := range sc.model.tables {
		t.sum(ids, (*[rowWidth]int32)(sc.sums[i*rowWidth:]))
	}
}

// StrongestRequest returns the sentence of the last text that most calls for action.
func (sc *Scorer) StrongestRequest() string {
	return cmp.Or(sc.strongest.sentence, sc.sentences[headAny])
}

// Typical returns the sentence of the last text that is most like a category.
func (sc *Scorer) Typical(category int) string { return sc.sentences[headCategory+category] }

// scores gathers what each head makes of a message.
type scores struct {
	best     []float32 // the highest score of a sentence
	total    []float32 // the sum of the weights in all sentences
	envelope []float32 // the sum of the other weights

	features, sentences int
	feature.Shape
}

func newScores(heads int) scores {
	return scores{best: make([]float32, heads), total: make([]float32, heads), envelope: make([]float32, heads)}
}

func (s *scores) reset() {
	clear(s.best)
	clear(s.total)
	s.features = 0
	s.sentences = 0
}

// addSentence reports whether the sentence is the best so far.
func (s *scores) addSentence(head int, sum, norm float32) bool {
	s.total[head] += sum
	score := float32(sum * norm)
	if s.sentences > 0 && score <= s.best[head] {
		return false
	}
	s.best[head] = score
	return true
}

// sentenceNorm keeps a long text from outweighing a short one.
func sentenceNorm(features int) float32 {
	const padding = 20 // features, so that a word or two do not weigh as much as a sentence
	return 1 / sqrt(float32(features+padding))
}

// envelopeNorm is fixed, so that a sender counts the same in any message.
const envelopeNorm = 0.04

const (
	shapeInputs = 6
	gatedInputs = 2*headStyle + 2
)

func inputCount(heads int) int { return 2*heads + shapeInputs + gatedInputs }

// wholeInput and bestInput locate a head's two scores among the inputs.
func wholeInput(head int) int { return 2 * head }

func bestInput(head int) int { return 2*head + 1 }

// inputs writes what the network sees: for each head its score for the whole
// message and for the best sentence, and then the message's shape.
func (s *scores) inputs(in, bias []float32) {
	norm := sentenceNorm(s.features)
	for h, b := range bias {
		b += float32(s.envelope[h] * envelopeNorm)
		in[wholeInput(h)] = squash(b + float32(s.total[h]*norm))
		in[bestInput(h)] = squash(b + s.best[h])
	}
	// Each count is measured against one that is typical of a long or a bulk mail.
	shape := in[2*len(bias):]
	shape[0] = saturate(s.sentences-1, 1)
	shape[1] = saturate(s.sentences-1, 20)
	shape[2] = saturate(s.features, 200)
	shape[3] = saturate(s.Links, 3)
	shape[4] = saturate(s.Fragments, 6)
	shape[5] = saturate(s.Bulk, 4)

	// Which heads to trust depends on the style, so the network also sees the
	// action heads multiplied by it.
	const softening = 0.7
	style := float32(2*Sigmoid(in[wholeInput(headStyle)]*(softening*inputScale))) - 1
	gated := shape[shapeInputs:]
	for i, x := range in[:2*headStyle] {
		gated[i] = x * style
	}
	gated[gatedInputs-2] = style
	gated[gatedInputs-1] = style * shape[0]
}

// inputScale brings log-odds to about the range that the network learns best in.
const inputScale = 4

// squash scales log-odds to an input, and clips those that are beyond all doubt.
func squash(logOdds float32) float32 {
	const limit = 3
	x := logOdds / inputScale
	if x > limit {
		return limit
	}
	if x < -limit {
		return -limit
	}
	return x
}

// saturate maps a count to 0..2, reaching 1 at half.
func saturate(n, half int) float32 { return float32(2*max(n, 0)) / float32(max(n, 0)+half) }
