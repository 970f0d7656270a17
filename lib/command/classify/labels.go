package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/verdict/accuracy"
	"github.com/judge/judge/lib/triage"
)

var errUnlabelled = errors.New(`no "label" (a category) or "action" (true or false)`)

// truthOf reads a record's own label. A category decides, since which ones need
// action is the preset's to say.
func truthOf(raw []byte, preset triage.Preset) (accuracy.Truth, error) {
	var label, action string
	for key, value := range jsonl.Fields(string(raw)) {
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "label":
			label = strings.TrimSpace(gjson.Parse(value).String())
		case "action":
			action = strings.TrimSpace(gjson.Parse(value).String())
		}
	}
	if label != "" {
		return truthOfCategory(label, preset)
	}
	switch strings.ToLower(action) {
	case "":
		return accuracy.Truth{}, errUnlabelled
	case "true", "yes", "y", "1", "1.0":
		return accuracy.Truth{Action: true}, nil
	case "false", "no", "n", "0", "0.0":
		return accuracy.Truth{}, nil
	}
	return accuracy.Truth{}, errors.New(`"action" is neither true nor false`)
}

func truthOfCategory(label string, preset triage.Preset) (accuracy.Truth, error) {
	names := preset.Names()
	i := slices.Index(names, label)
	if i < 0 {
		i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, label) })
	}
	if i >= 0 {
		return accuracy.Truth{Category: names[i], Action: preset.IsAction(names[i])}, nil
	}
	if nearest := suggest.Nearest(label, names); nearest != "" {
		return accuracy.Truth{}, fmt.Errorf("the label is not a category of the preset; did you mean %q?", nearest)
	}
	return accuracy.Truth{}, fmt.Errorf("the label is not a category of the preset; "+
		"use one of %s, or name another --preset",
		strings.Join(names, ", "))
}

// labelledOnly turns a record without a usable label into a bad one, before
// anything is spent on judging it.
func labelledOnly(src triage.Source, preset triage.Preset) triage.Source {
	return triage.SourceFunc(func(ctx context.Context) (triage.Message, error) {
		m, err := src.Next(ctx)
		if err != nil {
			return m, err
		}
		if _, err := truthOf(m.Raw, preset); err != nil {
			return m, badRecord(&m, err)
		}
		return m, nil
	})
}

func badRecord(m *triage.Message, err error) error {
	return &triage.InputError{Name: cmp.Or(m.Origin.Name, m.ItemID), Line: m.Origin.Line, Raw: m.Raw, Err: err}
}
