package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// readUnseen reads the files that the shipped weights were not trained on.
func readUnseen(data string) ([]corpus.Row, error) {
	paths, _ := filepath.Glob("testdata/heldout/*.jsonl")
	for _, name := range []string{"real-messages", "mailex-dev", "mailex-mail", "bc3-mail", "newsletters"} {
		found, _ := filepath.Glob(filepath.Join(data, name+".jsonl"))
		paths = append(paths, found...)
	}
	return corpus.Read(paths...)
}

// measureUnseen judges them with the shipped weights.
func measureUnseen(data string, training []corpus.Row) error {
	rows, err := readUnseen(data)
	if err != nil {
		return err
	}
	outcomes, err := judge(local.Builtin(), training, rows)
	if err != nil {
		return err
	}
	var untouched []outcome
	for _, o := range outcomes {
		if o.Label == "" && o.Set != "mailex-dev" && !forDevelopment(o.Row) {
			o.Set += ", untouched part"
			untouched = append(untouched, o)
		}
	}
	printScores("Rows never trained on", slices.Concat(outcomes, untouched))
	printReliability("Reliability on them", outcomes)
	printThresholds(outcomes)
	printEvents(outcomes)
	return nil
}

// forDevelopment picks the third of the real mails, by thread, that was read
// while the model was designed.
func forDevelopment(row corpus.Row) bool {
	thread := row.ItemID
	if row.Set != "newsletters" {
		thread, _, _ = strings.Cut(thread, "/")
	}
	return crc32.ChecksumIEEE([]byte(thread))%3 == 0
}

// printEvents counts the clear events that were found, and that would reach a
// calendar, and the verdicts that are clear about a wrong or unsettled time.
func printEvents(outcomes []outcome) {
	header("Events", "Rows", "Clear events", "Right date and time", "And clear",
		"And a sure event", "Clear, wrong time", "Registered, not a clear event")
	for _, set := range bySet(outcomes) {
		var events, right, found, registered, wrong, unsettled int
		for _, o := range set {
			saysClear := o.ours.Event != nil && o.ours.Event.Clear
			sure := saysClear && o.ours.Category == triage.Appointment && !o.ours.Unsure
			same := o.ours.Event != nil && o.ours.Event.Date == o.Date && o.ours.Event.Time == o.Time
			events += count(o.Clear)
			right += count(o.Clear && same)
			found += count(o.Clear && same && saysClear)
			registered += count(o.Clear && same && sure)
			wrong += count(o.Clear && !same && saysClear)
			unsettled += count(!o.Clear && sure)
		}
		if events > 0 {
			fmt.Printf("| %s | %d | %d | %d | %d | %d | %d |\n",
				set[0].Set, events, right, found, registered, wrong, unsettled)
		}
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// measureCorrections streams each set in order past a user who corrects every
// mistake about action, and then sees what that did to all the other sets.
func measureCorrections(data string, _ []corpus.Row) error {
	rows, err := readUnseen(data)
	if err != nil {
		return err
	}
	header("Corrections", "Stream", "Messages", "Errors without", "Errors with",
		"Other messages", "Errors before", "Errors after")
	for _, name := range []string{"mailex-mail", "bc3-mail", "newsletters"} {
		var stream, others []corpus.Row
		var corrections []local.Example
		for _, row := range rows {
			if row.Set != name {
				others = append(others, row)
				continue
			}
			stream = append(stream, row)
			if countErrors(corrections, row) > 0 {
				corrections = append(corrections, local.Example{Message: row.Message(), Action: row.Action})
			}
		}
		fmt.Printf("| %s | %d | %d | %d | %d | %d | %d |\n", name, len(stream),
			countErrors(nil, stream...), len(corrections),
			len(others), countErrors(nil, others...), countErrors(corrections, others...))
	}
	return nil
}

func countErrors(corrections []local.Example, rows ...corpus.Row) (n int) {
	classifier, _ := local.New(local.Options{Corrections: corrections}) // the built-in weights fit
	for _, row := range rows {
		v, _ := classifier.Classify(context.Background(), row.Message())
		n += count(v.Action != row.Action)
	}
	return n
}
