package decider

import (
	"crypto/sha256"
	"fmt"

	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// Studies are the user's corrections as a List has read them. They can be stored, so that
// a run need not read thousands of messages before it judges one.
type Studies struct {
	// Corrections, oldest first, have lost their words. Lessons has one for each.
	Corrections []lesson.Correction
	Lessons     []local.Lesson
}

// Study reads the corrections, oldest first, but for those that old has already.
func (l *List) Study(corrections []lesson.Correction, old Studies) Studies {
	type version struct {
		revision
		order int64
	}
	versionOf := func(c *lesson.Correction) version {
		return version{revision: revisionOfCorrection(c), order: c.Order}
	}
	known := map[version]local.Lesson{}
	for i, c := range old.Corrections {
		known[versionOf(&c)] = old.Lessons[i]
	}

	var studies Studies
	for _, c := range corrections {
		if !l.preset.Has(c.Category) {
			continue
		}
		learned, ok := known[versionOf(&c)]
		if !ok {
			example := local.Example{Message: c.Message(), Category: c.Category, Action: l.preset.IsAction(c.Category)}
			learned = l.classifier.Study(example)
		}
		studies.Lessons = append(studies.Lessons, learned)
		studies.Corrections = append(studies.Corrections, lesson.Correction{
			Source: c.Source, ItemID: c.ItemID, Revision: c.Revision,
			Category: c.Category, Scope: c.Scope, Value: c.Value, Order: c.Order,
		})
	}
	return studies
}

// StudyKey is the same for lists that read corrections alike. It hashes what the list makes
// of a sample in each language, which other weights and other features would change.
func (l *List) StudyKey() [sha256.Size]byte {
	description := fmt.Appendln(nil, "studies")
	for _, name := range l.preset.Names() {
		description = fmt.Appendln(description, name, l.preset.IsAction(name))
	}
	for _, text := range [...]string{
		"The backup of db-2 may have failed.",
		"Invoice 4471 is for $12 at https://shop.example, if that is of any use?",
		"내일 회의 자료가 있으면 좋을 것 같기도 합니다.",
	} {
		sample := local.Example{Message: triage.Message{From: "ana@shop.example", Text: text}}
		description = fmt.Appendln(description, l.classifier.Study(sample))
	}
	return sha256.Sum256(description)
}
