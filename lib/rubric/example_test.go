package rubric_test

import (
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
