package questiontools

import (
	"errors"
	"strconv"

	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/question"
)

// show returns a response as judge-grok prints it, or in a batch only its answers. If
// that is too long, each answer is left with its type and its value.
func show(call *mcpserver.Call, response questions.Response) ([]byte, error) {
	doc, err := jsonl.Marshal(response)
	if call.InBatch {
		doc, err = jsonl.Marshal(struct {
			Answers question.Answers `json:"answers"`
		}{Answers: response.Answers})
	}
	if err != nil || mcpserver.Fits(doc, call.Room) {
		return doc, err
	}
	return mcpserver.MarkTruncated(jsonl.AppendWith(nil, doc, "answers", values(response.Answers))), nil
}

func values(answers question.Answers) []byte {
	const digits = 3 // more than a model's estimate has to give
	doc := []byte("{")
	for _, a := range answers {
		doc = jsonl.AppendString(append(jsonl.AppendKey(doc, a.ID), `{"type":`...), string(a.Type))
		doc = jsonl.AppendKey(doc, string(a.Type))
		switch a.Type {
		case question.Choice:
			doc = jsonl.AppendString(doc, a.Choice)
		case question.Score:
			doc = strconv.AppendFloat(doc, a.Score, 'f', digits, 64)
		case question.Noul:
			doc = strconv.AppendFloat(doc, a.Noul, 'f', digits, 64)
		}
		doc = append(doc, '}')
	}
	return append(doc, '}')
}

// checkRoom refuses questions whose values alone might not fit, before they are paid for.
func checkRoom(call *mcpserver.Call) error {
	request, err := question.ParseRequest(call.Args)
	if err != nil {
		return nil // the service says what is wrong
	}
	var longest question.Answers
	for _, q := range request.Questions.Questions() {
		a := question.Answer{ID: q.ID, Type: q.Type}
		for _, option := range q.Options {
			if cost(option.Label) > cost(a.Choice) {
				a.Choice = option.Label
			}
		}
		longest = append(longest, a)
	}
	// The rest of a response is its usage, the model's name and the like.
	const roomInRow, roomInResponse = 15, 350
	rest := roomInResponse
	if call.InBatch {
		rest = roomInRow
	}
	if mcpserver.Fits(values(longest), call.Room-rest) {
		return nil
	}
	return mcpserver.Fail(mcpserver.ResultTooLarge,
		errors.New("the answers would be too long, so nothing was asked; send fewer questions or states, or set full"))
}

func cost(label string) int { return mcpserver.Tokens(jsonl.AppendString(nil, label)) }
