package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/triage"
)

// Few training rows are long, and hardly any in another language than English. So long
// ones are joined from short ones, to teach that one request is enough wherever it
// stands in a personal mail, and which sentence it is.
const (
	joinedPerLanguage = 150
	shortestPart      = 20  // bytes
	longestPart       = 220 // and of the one that needs action:
	longestDeciding   = 140
	mostParts         = 9
)

// languages has English twice, as most long mail is in it.
var languages = []string{"en", "en", "ko", "ja", "zh", "es", "de", "fr"}

func joined(rows []corpus.Row) []sample {
	random := rand.New(rand.NewPCG(1, 1))
	var samples []sample
	for _, language := range languages {
		quiet, acting := partsIn(language, rows)
		for i := range joinedPerLanguage {
			var texts []string
			for range 2 + random.IntN(mostParts-1) {
				texts = append(texts, quiet[random.IntN(len(quiet))].Text)
			}
			s := sample{Row: corpus.Row{Set: "joined", Label: triage.Info}}
			if i%2 == 0 {
				deciding := acting[random.IntN(len(acting))]
				place := min(random.IntN(2*len(texts)), len(texts)) // half of them at the end
				texts = slices.Insert(texts, place, deciding.Text)
				s.Label = deciding.Label
				s.Action = true
				s.deciding = deciding.Text
			}
			s.Text = strings.Join(texts, "\n\n")
			samples = append(samples, s)
		}
	}
	return samples
}

// partsIn returns the short rows of a language that are not whole mails.
func partsIn(language string, rows []corpus.Row) (quiet, acting []corpus.Row) {
	for _, r := range rows {
		standsAlone := r.Subject == "" && r.Set != corpus.ServiceMail
		if r.Language != language || !standsAlone || len(r.Text) < shortestPart {
			continue
		}
		switch {
		case r.Label == triage.Info && len(r.Text) <= longestPart:
			quiet = append(quiet, r)
		case r.Label != "" && r.Action && len(r.Text) <= longestDeciding:
			acting = append(acting, r)
		}
	}
	return quiet, acting
}
