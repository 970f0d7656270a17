package local_test

import (
	"context"
	"fmt"
	"log"

	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

func Example_classify() {
	classifier, err := local.New(local.Options{})
	if err != nil {
		log.Fatal(err)
	}
	v, _ := classifier.Classify(context.Background(), triage.Message{Text: "The demo went well. Could you send me the slides?"})
	fmt.Println(v.Category, v.Action, v.Reason)
	// Output: request true Could you send me the slides?
}
