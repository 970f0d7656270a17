package people

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

type stored struct{ *Memory }

func (s stored) Contact(key Key) Contact { return s.Contacts[key] }
func (s stored) Thread(key Key) Thread   { return s.Threads[key] }

func mail(n int, from, to string, re int) *triage.Message {
	m := &triage.Message{ItemID: fmt.Sprint(n, "@m"), From: from, To: to, ReceivedAt: time.Unix(int64(1000+n), 0)}
	if re != 0 {
		m.InReplyTo = fmt.Sprint(re, "@m")
	}
	return m
}

func learn(mem *Memory, mails ...*triage.Message) *Memory {
	for _, m := range mails {
		signs := map[string]triage.Evidence{"me": triage.FromMe}[m.From]
		mem.Learn(m, signs)
	}
	return mem
}

func TestAMessageIsJudgedOnlyByWhatCameBefore(t *testing.T) {
	first := mail(1, "Ana <ANA@x>", "me", 0)
	third := mail(3, "ana@x", "me", 2)
	mem := learn(new(Memory), first, mail(2, "me", `"Lind, Ana" <ana@x>`, 1), third)
	nothing := stored{Memory: new(Memory)}
	if got := mem.Recall(first, nothing); got != (Standing{}) {
		t.Errorf("the first has the standing %+v", got)
	}
	want := Standing{Signs: triage.FromContact | triage.AnswersMe | triage.MyThread, Heard: 1, Answered: 1}
	if got := mem.Recall(third, nothing); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// The route stage may have stored any part of what the classify stage has read, in any order.
func TestAStandingDoesNotDependOnWhatIsStored(t *testing.T) {
	person := rapid.SampledFrom([]string{"me", "ana@x", "bo@x"})
	testenv.Check(t, func(t *rapid.T) {
		var mails []*triage.Message
		for n := range rapid.IntRange(1, 3*recent).Draw(t, "mails") {
			mails = append(mails, mail(n+1, person.Draw(t, "from"), person.Draw(t, "to"), rapid.IntRange(0, n).Draw(t, "re")))
		}
		last := mails[len(mails)-1]
		read := learn(new(Memory), mails...)
		part := rapid.Permutation(mails).Draw(t, "order")[:rapid.IntRange(0, len(mails)).Draw(t, "stored")]
		want := read.Recall(last, stored{Memory: new(Memory)})
		if got := read.Recall(last, stored{Memory: learn(new(Memory), part...)}); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
