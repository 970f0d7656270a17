package learn

import (
	"slices"
	"strings"
)

// joinedWeight is what a made-up message counts for, beside a real one.
const joinedWeight = 0.5

// piles sorts documents by what they can be part of.
type piles struct {
	bulk, adverts []*document // labelled, and bare
	asking, quiet []*document // bare
	acting, plain []*document // labelled, and neither noise nor whole mails
}

func sortIntoPiles(docs []*document, heads []head) (p piles) {
	for _, d := range docs {
		if pile := p.pileFor(d, heads); pile != nil {
			*pile = append(*pile, d)
		}
	}
	return p
}

// pileFor returns nil for a document that should be part of no other.
func (p *piles) pileFor(d *document, heads []head) *[]*document {
	wholeMail := d.labelled() && d.Text.Subject != ""
	switch {
	case d.bulk():
		return &p.bulk
	case d.Noise, wholeMail:
		return nil
	case d.labelled() && d.Action:
		return &p.acting
	case d.labelled():
		return &p.plain
	case !d.Action && d.inputs(heads)[wholeInput(headBulk)] > 0:
		return &p.adverts
	case d.Disputed:
		return nil
	case d.Action:
		return &p.asking
	}
	return &p.quiet
}

// joined makes long messages out of short ones, for the network to learn what
// length means. Most examples are a sentence or two. But in a long personal mail
// one request is enough, while in a newsletter several are nothing.
//
// The counts below cycle with different periods only so that the messages come
// in many lengths and mixtures; no one of the numbers matters.
func joined(docs []*document, heads []head) (long []*Example) {
	p := sortIntoPiles(docs, heads)
	rng := random(1)
	pick := func(from []*document, n int) (picked []*document) {
		for range min(n, len(from)) {
			picked = append(picked, from[rng.next()%uint64(len(from))])
		}
		return picked
	}
	add := func(isAction ...[]*document) { long = append(long, join(slices.Concat(isAction...), &rng)) }
	const messagesPerExample, mostExamples = 3, 400
	for i := range messagesPerExample * min(len(p.quiet), len(p.asking), mostExamples) {
		quiet := 1 + i%5
		if i%7 == 6 {
			quiet += i % 12
		}
		add(pick(p.asking, 1+i%4/3), pick(p.quiet, quiet), pick(p.plain, i%4))
		if i%3 != 0 {
			add(pick(p.quiet, quiet), pick(p.plain, i%4))
		}
		if i%4 == 0 && len(p.acting) > 0 {
			add(pick(p.acting, 1), pick(p.quiet, 2+i%7))
		}
	}
	for i := range messagesPerExample * len(p.bulk) {
		add(pick(p.bulk, 1+i%7), pick(p.adverts, i%5*(i%3)), pick(p.quiet, i%11), pick(p.asking, i%13/8))
	}
	return long
}

// join returns one example with the sentences of all, and the rest of the first.
func join(parts []*document, rng *random) *Example {
	whole := *parts[0].Example
	shuffle(rng, parts)
	bodies := make([]string, len(parts))
	for i, d := range parts {
		bodies[i] = d.Text.Body
	}
	whole.Text.Body = strings.Join(bodies, "\n\n")
	return &whole
}
