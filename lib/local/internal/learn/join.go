package learn

// joinedWeight is what a made-up message counts for, beside a real one.
const joinedWeight = 0.5

// joined makes long messages out of short ones, for the mixer to learn what
// length means. Most examples are a sentence or two, but the more sentences a
// mail has, the likelier that one of them looks like a request by chance.
func joined(docs []*document) []*document {
	var bulk, quiet, asking []*document
	for _, d := range docs {
		switch {
		case d.Bulk:
			bulk = append(bulk, d)
		case d.labelled() || d.Disputed:
		case d.Action:
			asking = append(asking, d)
		default:
			quiet = append(quiet, d)
		}
	}
	rng := random(1)
	pick := func(from []*document, n int) (picked []*document) {
		for range n {
			picked = append(picked, from[rng.next()%uint64(len(from))])
		}
		return picked
	}
	var long []*document
	for i := range min(len(quiet), len(asking)) / 4 {
		long = append(long, join(pick(quiet, 2+i%3)), join(append(pick(asking, 1+i%2), pick(quiet, 1+i%5)...)))
	}
	for i := range len(bulk) * 3 / 4 {
		parts := pick(bulk, 4+i%20)
		if len(quiet) > 0 {
			parts = append(parts, pick(quiet, i%3*(i%11))...)
		}
		long = append(long, join(parts))
	}
	return long
}

// join returns one document with the sentences of all, and the truth and the
// envelope of the first.
func join(parts []*document) *document {
	whole := &document{Example: parts[0].Example, fold: -1}
	for _, d := range parts {
		for _, end := range d.ends {
			whole.ends = append(whole.ends, len(whole.features)+end)
		}
		whole.features = append(whole.features, d.features[:d.envelopeStart()]...)
		whole.links += d.links
	}
	whole.features = append(whole.features, parts[0].features[parts[0].envelopeStart():]...)
	return whole
}

func (d *document) envelopeStart() int {
	if len(d.ends) == 0 {
		return 0
	}
	return d.ends[len(d.ends)-1]
}
