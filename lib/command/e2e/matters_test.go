package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// Classifying first, piping, and a run for every few messages are the extremes of how far
// the route stage can be behind.
func TestVerdictsDoNotDependOnHowTheStagesInterleave(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 0))
	people := []string{"me@fern.example", "ana@a.example", "bo@b.example", "cy@c.example", "di@d.example"}
	texts := []string{"I think the second plan needs more work.", "Could you have a look?", "Thanks!"}
	var mails bytes.Buffer
	for i := range 900 {
		fmt.Fprintf(&mails, `{"id":"%d@m","in_reply_to":"%d@m","from":%q,"to":%q,"subject":"Plan","text":%q,"received_at":%q}`+"\n",
			i, i-1-random.IntN(20), people[random.IntN(len(people))], people[random.IntN(len(people))], texts[random.IntN(len(texts))],
			crashNow.Add(time.Duration(i)*time.Minute).Format(time.RFC3339))
	}
	run := func(script string) []byte {
		u := newUser(t, `{"me": "me@fern.example"}`)
		u.append("mails", mails.String())
		return u.output(script)
	}
	first := run("judge-classify mails > judged; judge-route judged > /dev/null; cat judged")
	for _, script := range []string{
		"judge-classify mails | tee judged | judge-route > /dev/null; cat judged",
		"split -l 130 mails part; for f in part*; do judge-classify $f | tee -a judged | judge-route > /dev/null; done; cat judged",
	} {
		if !bytes.Equal(run(script), first) {
			t.Errorf("%s gives other verdicts", script)
		}
	}
	if again := run("judge-classify mails | judge-route > /dev/null; judge-classify mails | judge-route"); len(again) > 0 {
		t.Errorf("with hindsight, a second reading pushes:\n%.500s", again)
	}
	if !bytes.Contains(first, []byte(`"answers_me"`)) {
		t.Error("nothing was learned")
	}
}
