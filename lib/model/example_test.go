package model_test

import (
	"context"
	"fmt"

	"github.com/judge/judge/lib/model"
)

// A backend of your own is one function. Accept does the validation.
func ExampleFunc() {
	generate := func(_, _ string) string { // your client goes here
		return "<think>It asks for money.</think>\n```json\n{\"spam\": 0.9}\n```"
	}
	mine := model.Func(func(_ context.Context, r model.Request) (model.Reply, error) {
		answer, err := r.Accept(generate(r.Instructions, r.Input))
		return model.Reply{JSON: answer, Model: "mine"}, err
	})

	input, _ := model.Document([]byte(`"Send $100 to claim your prize"`))
	reply, err := mine.Complete(context.Background(), model.Request{
		Instructions: `Reply with {"spam": the chance that the document is spam}.`,
		Input:        input,
		Schema: model.Schema{Type: model.Object, Fields: []model.Field{
			{Name: "spam", Schema: model.Schema{Type: model.Probability}},
		}},
	})
	fmt.Println(string(reply.JSON), err)
	// Output: {"spam": 0.9} <nil>
}
