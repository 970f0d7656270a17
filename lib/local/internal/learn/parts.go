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
			parts = append(parts, Part{Train(own, action), korean, foreignShare(own) > 0.2, categories, action})
		}
	}
	return parts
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
