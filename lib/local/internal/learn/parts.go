package learn

import "github.com/judge/judge/lib/local/internal/feature"

// TrainParts trains a part for each language that has examples, Korean last.
func TrainParts(examples []Example, categories []string, action []bool) []Part {
	var parts []Part
	for _, korean := range []bool{false, true} {
		var own []Example
		for _, e := range examples {
			if e.Text.Korean() == korean {
				own = append(own, e)
			}
		}
		if len(own) > 0 {
			m := train(own, action, tableSize(korean))
			m.letters = !korean && hasLetters(own) // the bare Korean is speech, not mail
			parts = append(parts, Part{m, korean, foreignShare(own) > 0.2, categories, action})
		}
	}
	return parts
}

// tableSize is the most bytes in a table. A smaller one is faster, as more of it
// stays in cache; Korean has far more features that matter.
func tableSize(korean bool) int {
	if korean {
		return 3 << 20
	}
	return 768 << 10
}

func foreignShare(examples []Example) float32 {
	r, foreign := feature.NewReader(), float32(0)
	for _, e := range examples {
		r.Reset(e.Text)
		for sentence, _ := r.Next(); sentence != ""; {
			sentence, _ = r.Next()
		}
		foreign += truth(r.Foreign())
	}
	return foreign / float32(len(examples))
}
