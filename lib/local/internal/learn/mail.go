package learn

// The training text has few very long mails, and no newsletter as long as real ones. So
// the network would overlook one request among fifty sentences, and take a newsletter's
// many questions and calls to act for requests. This file mends both. Its numbers are in
// log-odds, and were set on the tuning rows and on a third of the real newsletters, which
// docs/how-to/training.md describes.

// A request is a sentence and its log-odds of asking for something.
type request struct {
	sentence string
	score    float32
}

// noRequest is the score of a message in which no sentence asks for anything.
const noRequest = -4

// longMail is the number of sentences from which a mail may be bulk whatever its style.
const longMail = 12

// RequestOutweighs reports whether a long text has a plain request, and no sentence of a
// category that needs action by itself. Many harmless sentences can add up to any category.
func (sc *Scorer) RequestOutweighs(category int) bool {
	return sc.scores.sentences > longMail && sc.strongest.score > 0 && sc.needs[headCategory+category] < 0
}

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

// adjustForMail keeps the network's log-odds from being far below those of the strongest
// request, unless the mail is bulk, and lowers them if it is.
func (sc *Scorer) adjustForMail(action float32) float32 {
	const (
		veryLongMail = 22 // sentences, from which the network has seen few
		networkTrust = 3  // how far below its strongest request a shorter mail may be
		bulkSlope    = 2  // how sharply signs of bulk mail take effect
		styleSlope   = 2  // how sharply the style head does
		mailOffset   = 6  // it has half its effect at a style of -3
	)
	sentences := float32(sc.scores.sentences)
	if sentences == 1 {
		return action
	}
	bulk := sc.bulk()
	isBulk := Sigmoid(bulkSlope * bulk)

	floor := sc.strongest.score - networkTrust*Sigmoid(veryLongMail-sentences)
	action += (1 - isBulk) * max(0, floor-action)

	style := sc.in[wholeInput(headStyle)] * inputScale
	likeRealMail := Sigmoid(max(styleSlope*style+mailOffset, sentences-longMail))
	action -= likeRealMail * max(0, bulk)

	// However much a long mail asks, it is no likelier to need action than to be personal.
	ceiling := -bulk
	sc.longBulk = Sigmoid(sentences-longMail) * isBulk
	return action - sc.longBulk*max(0, action-ceiling)
}

// LongBulk returns the chance that the last text is long bulk mail, such as a newsletter.
func (sc *Scorer) LongBulk() float32 { return sc.longBulk }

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
