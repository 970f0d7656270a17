package rubric_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/judge/judge/lib/rubric"
)

func Example() {
	data, err := os.ReadFile("../../testdata/packets/revise.json")
	if err != nil {
		log.Fatal(err)
	}
	packet, err := rubric.Parse(data, time.Now())
	if err != nil {
		log.Fatal(err)
	}
	scorer, err := rubric.NewScorer(rubric.DefaultPolicy())
	if err != nil {
		log.Fatal(err)
	}
	result := scorer.Score(packet)
	fmt.Println(result.Decision, *result.Score, result.PathToSend.Raise)

	// A program with a contact log of its own can overrule the packet.
	result = scorer.Score(packet, rubric.Objection{Code: "open_ticket", Reason: "She is waiting for support."})
	fmt.Println(result.Summary)
	// Output:
	// revise 85 [{actionability 1 3}]
	// Hold. She is waiting for support.
}

// What judge-score writes can be read back.
func ExampleResult_UnmarshalJSON() {
	for _, line := range []string{
		`{"id":1,"decision":"send","score":93.75}`,
		`{"id":2,"error":"invalid_packet","issues":[{"path":"message","message":"is required"}]}`,
	} {
		var result rubric.Result
		if err := json.Unmarshal([]byte(line), &result); err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(result.Decision, *result.Score)
	}
	// Output:
	// send 93.75
	// invalid packet
	//   message: is required
}
