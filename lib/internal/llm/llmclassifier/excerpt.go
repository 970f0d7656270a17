package llmclassifier

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/language/zones"
)

// How many characters of a message's words are sent. That is twice the longest in
// a thousand real mails, and in English it fits a context of 4,096 tokens.
const (
	textSize = 12_000
	// For a model that cannot take so many they are halved, but not to fewer than this.
	leastTextSize = 1000
	// Of a longer text, these parts of the size always go to its start and its end.
	headPart = 4
	tailPart = 8
)

// gap stands where sentences are left out.
const gap = "\n…\n"

// A passage is a sentence with the white space before it.
type passage struct {
	text   string
	length int // in characters
	rank   int
	chosen bool
}

// Ranks above those of zones.Urgency.
const (
	rankEdge = zones.Asking + 1 + iota
	rankStrongest
)

// excerpt returns the words that a model is shown: all, or else the start, the end
// and the sentences that ask most, each with the one before it.
func excerpt(m *prepared.Message, size int) string {
	if !prose.IsLonger(m.Own, size) {
		return m.Own
	}
	passages := rankPassages(m, size)
	order := make([]int, len(passages))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(passages[b].rank, passages[a].rank) })

	room := size
	choose := func(p *passage) {
		if cost := p.length + len(gap); !p.chosen && cost <= room {
			p.chosen = true
			room -= cost
		}
	}
	for _, i := range order {
		choose(&passages[i])
		if i > 0 && passages[i].chosen {
			choose(&passages[i-1])
		}
	}

	if room == size { // no sentence is short enough
		return withoutMiddle(m.Own, size-size/tailPart, size/tailPart)
	}

	var out strings.Builder
	for i, p := range passages {
		if p.chosen {
			out.WriteString(p.text)
		} else if i == 0 || passages[i-1].chosen {
			out.WriteString(gap)
		}
	}
	return out.String()
}

func rankPassages(m *prepared.Message, size int) (passages []passage) {
	// mostPassages bounds the memory for a text of millions of short lines.
	const mostPassages = 100_000
	total := utf8.RuneCountInString(m.Own)
	seen := map[string]bool{} // a sentence that is repeated says nothing new
	at := 0
	for text := m.Own; text != ""; {
		sentence, rest := prose.Cut(text)
		p := passage{text: text[:len(text)-len(rest)]}
		p.length = utf8.RuneCountInString(p.text)
		switch {
		case sentence == m.Strongest && !seen[sentence]:
			p.rank = rankStrongest
		case at < size/headPart || at+p.length > total-size/tailPart:
			p.rank = rankEdge
		case !seen[sentence]:
			p.rank = zones.Urgency(sentence)
		}
		if len(passages) < mostPassages || p.rank >= rankEdge {
			passages = append(passages, p)
			seen[sentence] = true
		}
		at += p.length
		text = rest
	}
	return passages
}
