package grok

// Filters are chained through a record's "answers", to which each adds its own.

import (
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/question"
)

const (
	answersKey = "answers"
	// ownAnswersKey is where a record's own field of that name goes, such as a
	// survey's.
	ownAnswersKey = "own_answers"
)

// areOurs reports whether a record's "answers" came from an earlier run.
func areOurs(answers gjson.Result) bool {
	if !answers.IsObject() {
		return false
	}
	for _, answer := range answers.ForEach {
		switch kind := answer.Get("type").Str; question.Type(kind) {
		case question.Choice, question.Score, question.Noul:
			if answer.Get(kind).Exists() {
				continue
			}
		}
		return false
	}
	return true
}

// withoutAnswers drops an earlier run's answers, which would sway this one.
func withoutAnswers(record []byte) []byte {
	if !areOurs(gjson.GetBytes(record, answersKey)) {
		return record
	}
	return jsonl.Without(record, answersKey)
}

// splitAnswers returns a record that has room for answers, and those of earlier runs.
func splitAnswers(record []byte) (rest, earlier []byte) {
	found := gjson.GetBytes(record, answersKey)
	if areOurs(found) {
		return record, []byte(found.Raw)
	}
	if found.Type != gjson.Null {
		record = jsonl.AppendWith(nil, record, ownAnswersKey, []byte(found.Raw))
	}
	return record, []byte("{}")
}

// freeID returns the first of id, id_2, id_3… that an object has no key for.
func freeID(object []byte, id string) string {
	free := id
	for n := 2; gjson.GetBytes(object, gjson.Escape(free)).Exists(); n++ {
		free = id + "_" + strconv.Itoa(n)
	}
	return free
}
