package local

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/local/internal/feature"
	"github.com/judge/judge/lib/local/internal/learn"
	"github.com/judge/judge/lib/triage"
)

// An Example is a message and the truth about it.
type Example struct {
	Message triage.Message
	// Category is empty when only Action is known.
	Category string
	// Action is read only when Category is empty; otherwise the preset says.
	Action bool
}

// Train learns a preset's categories. It needs examples both of messages that
// need action and of messages that do not, and does well from some hundreds.
// The same examples in the same order give the same bytes on any machine.
func Train(preset triage.Preset, examples []Example) (*Weights, error) {
	if err := preset.Validate(); err != nil {
		return nil, fmt.Errorf("preset: %w", err)
	}
	names := preset.Names()
	if len(names) > learn.MostCategories {
		return nil, fmt.Errorf("the preset has %d categories, and the embedded classifier can learn %d",
			len(names), learn.MostCategories)
	}
	action := actionFlags(preset, names)
	var set []learn.Example
	for i, e := range examples {
		message := prepared.New(&e.Message)
		one := learn.Example{
			Text: feature.TextOf(&message), Category: slices.Index(names, e.Category),
			Action: e.Action, Noise: e.Category == triage.Noise,
		}
		if one.Category >= 0 {
			one.Action = action[one.Category]
		} else if e.Category != "" {
			return nil, fmt.Errorf("example %d: the preset has no category %q; it has %s",
				i+1, e.Category, strings.Join(names, ", "))
		}
		if one.Text.Body != "" {
			set = append(set, one)
		}
	}
	if err := checkBothSides(set, action); err != nil {
		return nil, err
	}
	return &Weights{parts: learn.TrainParts(set, names, action)}, nil
}

func checkBothSides(set []learn.Example, action []bool) error {
	someAction := slices.ContainsFunc(set, func(e learn.Example) bool { return e.Action })
	someWithout := slices.ContainsFunc(set, func(e learn.Example) bool { return !e.Action })
	switch {
	case len(set) == 0:
		return errors.New("there is no example with text to learn from")
	case !someAction:
		return errors.New("no example needs action; add some that do")
	case slices.Contains(action, false) && !someWithout:
		return errors.New("every example needs action; add some that do not")
	}
	return nil
}

func actionFlags(preset triage.Preset, names []string) []bool {
	flags := make([]bool, len(names))
	for i, name := range names {
		flags[i] = preset.IsAction(name)
	}
	return flags
}
