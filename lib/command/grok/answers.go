package grok

import (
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
	return append(jsonl.AppendOpen(nil, record, func(key string) bool { return key == answersKey }), '}')
}

// withAnswers adds answers to those of earlier runs, so that filters can be chained.
func withAnswers(record, answers []byte) []byte {
	switch earlier := gjson.GetBytes(record, answersKey); {
	case areOurs(earlier):
		merged := []byte(earlier.Raw)
		for id, answer := range jsonl.Fields(string(answers)) {
			merged = jsonl.AppendWith(nil, merged, id, []byte(answer))
		}
		answers = merged
	case earlier.Type != gjson.Null:
		record = jsonl.AppendWith(nil, record, ownAnswersKey, []byte(earlier.Raw))
	}
	return jsonl.AppendWith(nil, record, answersKey, answers)
}
