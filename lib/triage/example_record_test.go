package triage_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/judge/judge/lib/triage"
)

// A filter between judge-classify and judge-route. Fields that judge does not know pass through.
func ExampleRecord() {
	const line = `{"ticket":9007199254740993,"from":{"name":"Ana"},"source":"desk","item_id":"7","revision":"a1","text":"Down!",` +
		`"verdict":{"category":"alert","action":true,"p_action":0.9,"unsure":false,"reason":"","backend":"local"}}`
	var r triage.Record
	if err := json.Unmarshal([]byte(line), &r); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.From, r.Verdict.Category)

	r.Verdict.Priority = triage.Now
	written, err := json.Marshal(r)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(written))
	// Output:
	// Ana alert
	// {"ticket":9007199254740993,"from":{"name":"Ana"},"source":"desk","item_id":"7","revision":"a1","text":"Down!","verdict":{"category":"alert","action":true,"p_action":0.9,"unsure":false,"reason":"","priority":"now","backend":"local"}}
}
