// Package corpus reads the labelled files that the shipped weights are trained
// and measured on.
package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/local/internal/feature"
	"github.com/judge/judge/lib/local/internal/learn"
	"github.com/judge/judge/lib/triage"
)

// A Row is one labelled message.
type Row struct {
	// Set is the file's name, or for our own text its directory and language.
	Set        string    `json:"-"`
	ItemID     string    `json:"item_id"`
	From       string    `json:"from"`
	Subject    string    `json:"subject"`
	Text       string    `json:"text"`
	ReceivedAt time.Time `json:"received_at"`

	Label      string `json:"label"`
	Action     bool   `json:"action"`
	Relabelled *bool  `json:"action_relabelled"`

	Clear bool   `json:"clear"`
	Date  string `json:"date"`
	Time  string `json:"time"`
}

// Message returns the row without its labels.
func (r Row) Message() triage.Message {
	return triage.Message{
		Source:     r.Set,
		ItemID:     r.ItemID,
		From:       r.From,
		Subject:    r.Subject,
		Text:       r.Text,
		ReceivedAt: r.ReceivedAt,
	}
}

// Own returns the part of the row that is judged.
func (r Row) Own() feature.Text {
	m := prepared.New(new(r.Message()))
	return feature.TextOf(&m)
}

func setOf(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".jsonl")
	if language, _, _ := strings.Cut(name, "-"); language == "en" || language == "ko" {
		return filepath.Base(filepath.Dir(path)) + "/" + language
	}
	return name
}

// Read returns the rows of JSON Lines files.
func Read(paths ...string) ([]Row, error) {
	var rows []Row
	preset := triage.ScheduleEN()
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for n, line := range bytes.Split(bytes.TrimSpace(data), []byte("\n")) {
			row := Row{Set: setOf(path)}
			if err := json.Unmarshal(line, &row); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, n+1, err)
			}
			if row.Label != "" && !preset.Has(row.Label) {
				return nil, fmt.Errorf("%s:%d: %q is not a category", path, n+1, row.Label)
			}
			row.Action = row.Action || preset.IsAction(row.Label)
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// Training returns all that the shipped weights learn from: every file in the
// directory own, and the three training files in the directory public.
func Training(own, public string) ([]Row, error) {
	paths, _ := filepath.Glob(filepath.Join(own, "*.jsonl"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("no training text in %s; run this from the top of the repository", own)
	}
	if public == "" {
		return nil, errors.New("name the directory of public data; docs/classifier.md says how to lay it out")
	}
	for _, name := range []string{"parakweet-train.jsonl", "3i4k-train.jsonl", "parakqc.jsonl"} {
		paths = append(paths, filepath.Join(public, name))
	}
	return Read(paths...)
}

// Examples prepares rows for training on the built-in categories.
func Examples(rows []Row) []learn.Example {
	names := triage.ScheduleEN().Names()
	examples := make([]learn.Example, len(rows))
	for i, r := range rows {
		examples[i] = learn.Example{
			Text:     r.Own(),
			Category: slices.Index(names, r.Label),
			Action:   r.Action,
			Noise:    r.Label == triage.Noise,
			Disputed: r.Relabelled != nil && *r.Relabelled != r.Action,
		}
	}
	return examples
}

// Train returns the weights of each language in the rows.
func Train(rows []Row) []learn.Part {
	preset := triage.ScheduleEN()
	var action []bool
	for _, name := range preset.Names() {
		action = append(action, preset.IsAction(name))
	}
	return learn.TrainParts(Examples(rows), preset.Names(), action)
}
