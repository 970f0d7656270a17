package zones

// cues is a set of the things that words can signal.
type cues uint64

// These are compared with a whole label, prefix or line.
const (
	fromLabel cues = 1 << iota
	toLabel
	ccLabel
	dateLabel
	sentLabel // a date label that only mail programs use
	subjectLabel
	otherLabel
	replyPrefix
	forwardPrefix
	autoReplyPrefix
	originalDivider  // "Original Message"
	forwardedDivider // "Forwarded message"
	opener           // the first word of an attribution
	closing          // "Best regards"

	// The rest are searched for in a sentence.

	wrote       // the verb of an attribution
	grammar     // a word that a person would write in such a line, and a program would not
	pointer     // "see below"
	answersIn   // "my answers are inline"
	greeting    // "Hello"
	signed      // a word that follows a signer's name
	postscript  // "P.S."
	device      // "Sent from my phone"
	card        // a sentence that belongs in a signature
	asking      // a request that one person makes of another
	errand      // the verb that opens a bare order, such as "Call Bob"
	polite      // "please", which footers say too
	personal    // the first person singular, which footers never use
	pressing    // a deadline or a failure
	trouble     // an error in a log
	away        // "I am out of the office"
	refersBack  // "it"
	codeWord    // "your code"
	otherCode   // "error code", which is no secret
	oneTimeCode // "verification code"
	oneTimeLink // "reset your password"
	banner      // a notice that may stand above the message
	about       // a notice about the mail itself, which the message may follow
	notice      // a notice that comes only after the message
	hint        // a notice if something else bears that out
	linkLabel   // the name of a link in a footer
	filler      // nothing alone, but at home beside a notice
	legal       // one of the phrases that legal notices are made of

	// unruled comes with a divider that has no rule, and so may be a mere heading.
	unruled

	anyLabel    = fromLabel | toLabel | ccLabel | dateLabel | sentLabel | subjectLabel | otherLabel
	wholePhrase = wrote - 1
)

// cueNames are the kinds of line in the files of words.
var cueNames = map[string]cues{
	"from": fromLabel, "to": toLabel, "cc": ccLabel, "date": dateLabel, "sent": sentLabel,
	"subject": subjectLabel, "header": otherLabel,
	"reply": replyPrefix, "forward": forwardPrefix, "autoreply": autoReplyPrefix,
	"original": originalDivider, "forwarded": forwardedDivider, "opener": opener, "closing": closing,
	"wrote": wrote, "grammar": grammar, "pointer": pointer, "inline": answersIn,
	"greeting": greeting, "signed": signed, "postscript": postscript, "device": device, "card": card,
	"asking": asking, "errand": errand, "polite": polite, "personal": personal, "pressing": pressing, "trouble": trouble,
	"banner": banner, "about": about, "notice": notice, "hint": hint, "label": linkLabel,
	"filler": filler, "legal": legal,
	"away": away, "refers": refersBack,
	"code": codeWord, "othercode": otherCode, "onetime": oneTimeCode, "onetimelink": oneTimeLink,
}

// has reports whether any of some is in the set.
func (c cues) has(some cues) bool { return c&some != 0 }
