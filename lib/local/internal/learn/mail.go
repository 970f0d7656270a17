package learn

// Two things about whole mail are worked out beside the network: which sentence asks
// for something, and whether the mail is bulk. The training text has few newsletters,
// and none as long as real ones, so the network would take their many questions and
// calls to act for requests. The numbers here are in log-odds, and were set on the
// development third of the real mails, which docs/training.md describes.

// A request is a sentence and its log-odds of asking for something.
type request struct {
	sentence string
	score    float32
}

// noRequest is the score of a message in which no sentence asks for anything.
const noRequest = -4

// noteRequest keeps the sentence whose weights were summed last, if it is the
// strongest request so far. An offer of help is no request.
func (sc *Scorer) noteRequest(sentence string, norm float32) {
	heads := [...]int{headBare, headSecond, headAny}
	var score float32
	for _, h := range heads {
		score += (sc.model.bias[h] + float32(sc.sums[h])*sc.model.scale[h]*norm) / float32(len(heads))
	}
	if score > sc.strongest.score && !sc.Courteous() {
		sc.strongest = request{sentence: sentence, score: score}
	}
}

// adjustForMail takes the log-odds of bulk from those of action, as far as the message
// is written like real mail or is longer than the examples.
func (sc *Scorer) adjustForMail(action float32) float32 {
	const (
		styleSlope = 2  // how sharply the share follows the style head
		mailOffset = 6  // it is a half at a style of -3
		longMail   = 12 // sentences, at which it is a half whatever the style
	)
	sentences := sc.scores.sentences
	if sentences == 1 {
		return action
	}
	style := sc.in[wholeInput(headStyle)] * inputScale
	share := Sigmoid(max(styleSlope*style+mailOffset, float32(sentences-longMail)))
	return action - share*max(0, sc.bulk())
}

// bulk returns the log-odds that the message is a newsletter or the like. Length
// alone must never make it one, or a request in a long personal mail would be lost.
func (sc *Scorer) bulk() float32 {
	const (
		withoutSigns    = -3 // no link, and none of the words of bulk mail
		withSigns       = 1
		shortMail       = 15 // sentences that add nothing
		footerSentences = 2  // with the words of bulk mail, in a usual footer
	)
	s := &sc.scores
	bulkSentences := s.Bulk
	if s.Footed && s.sentences > shortMail {
		bulkSentences += footerSentences // under a short message, a footer says nothing
	}
	if bulkSentences+s.Links == 0 {
		return withoutSigns
	}
	// Each sign adds so many tenths, up to a limit.
	wording := 5 * min(bulkSentences, 12)
	headlines := min(s.Fragments, 30)
	length := 2 * min(max(s.sentences-shortMail, 0), 20)
	return withSigns + sc.in[wholeInput(headBulk)]*inputScale + float32(wording+headlines+length)/10
}

// canAdjustForMail reports whether there are examples of both kinds, and enough
// bare ones to train the heads that adjustForMail relies on.
func canAdjustForMail(examples []Example) bool {
	const fewestBare = 1000
	bare := 0
	for i := range examples {
		if !examples[i].labelled() {
			bare++
		}
	}
	return bare >= fewestBare && bare < len(examples)
}
