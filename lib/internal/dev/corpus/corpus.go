// Package corpus reads the labelled files that the shipped weights and the encoder's
// adapter are trained and measured on.
package corpus

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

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

	// Origin is the repository that a public row came from, or our own row's file.
	Origin   string `json:"source_repo"`
	Language string `json:"lang"`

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

// Disputed reports whether a second opinion disagrees with Action.
func (r Row) Disputed() bool { return r.Relabelled != nil && *r.Relabelled != r.Action }

// blankRow returns what a file's name says of its rows. The names of our own files
// start with a language.
func blankRow(path string) Row {
	name := strings.TrimSuffix(filepath.Base(path), ".jsonl")
	language, _, _ := strings.Cut(name, "-")
	if len(language) != len("en") {
		return Row{Set: name}
	}
	return Row{Set: filepath.Base(filepath.Dir(path)) + "/" + language, Origin: name, Language: language}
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
			row := blankRow(path)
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
