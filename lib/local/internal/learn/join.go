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
		switch {
		case d.bulk():
			p.bulk = append(p.bulk, d)
		case d.Noise, d.labelled() && d.Text.Subject != "":
		case d.labelled() && d.Action:
			p.acting = append(p.acting, d)
		case d.labelled():
			p.plain = append(p.plain, d)
		case !d.Action && d.inputs(heads)[2*headBulk] > 0:
			p.adverts = append(p.adverts, d)
		case d.Disputed:
		case d.Action:
			p.asking = append(p.asking, d)
		default:
			p.quiet = append(p.quiet, d)
		}
	}
	return p
}

// joined makes long messages out of short ones, for the mixer to learn what
// length means. Most examples are a sentence or two. But in a long letter one
// request is enough, while in a newsletter several are nothing.
func joined(docs []*document, heads []head) (long []*Example) {
	p, rng := sortIntoPiles(docs, heads), random(1)
	pick := func(from []*document, n int) (picked []*document) {
		for range min(n, len(from)) {
			picked = append(picked, from[rng.next()%uint64(len(from))])
		}
		return picked
	}
	add := func(groups ...[]*document) { long = append(long, join(slices.Concat(groups...), &rng)) }
	for i := range 3 * min(len(p.quiet), len(p.asking), 400) {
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
	for i := range 3 * len(p.bulk) {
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
