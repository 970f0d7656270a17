package item

import (
	"testing"

	"github.com/judge/judge/lib/triage"
)

func TestACardThatWasInFlightWhenItsItemClosedIsWithdrawn(t *testing.T) {
	it := &Item{Decision: triage.Notify}
	it.Owe(OwedTo(phone))
	it.Row(phone).Claim("a process that may be dead")
	it.Row(phone).Card.Dealt = true
	it.Resolve(triage.ClosedByUser)
	if !it.HasStaleCard() {
		t.Error("it is left on the phone")
	}

	it.Row(phone).Card.Withdrawn = true
	it.Settle(phone, Outcome{Result: Delivered})
	if !it.HasStaleCard() {
		t.Error("it arrived after its withdrawal, and is left on the phone")
	}

	it.Row(phone).NoteWithdrawal(triage.Cancelled)
	if !it.HasStaleCard() {
		t.Error("a withdrawal that began before it arrived has counted")
	}
	it.Row(phone).NoteWithdrawal(triage.Sent)
	if it.HasStaleCard() {
		t.Error("the second withdrawal has not counted")
	}
}
