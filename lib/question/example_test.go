package question_test

import (
	"context"
	"fmt"
	"log"

	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/question"
)

// Any model.Model will do: one of model's subpackages, or your own.
func ExampleSet_Ask() {
	mine := model.Func(func(context.Context, model.Request) (model.Reply, error) {
		return model.Reply{JSON: []byte(`{"answers":{"topic":{"bug":0.25,"billing":0.75},"angry":0.9}}`)}, nil
	})
	questions, err := question.ParseSet([]byte(`{
		"topic": {"type":"choice", "instructions":"What is it about?", "criteria":{"bug":null,"billing":null}},
		"angry": {"type":"noul", "instructions":"Is the writer angry?"}}`))
	if err != nil {
		log.Fatal(err)
	}
	answers, err := questions.Ask(context.Background(), mine, []byte(`"You charged me twice. Again."`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answers[0].Choice, answers[0].Confidence, answers[1].Noul)
	// Output: billing 0.5 0.9
}
