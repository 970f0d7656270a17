package local_test

import (
	"fmt"
	"testing"

	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

func correction(text, category string) local.Example {
	return local.Example{Message: triage.Message{Text: text}, Category: category}
}

func corrected(t *testing.T, corrections ...local.Example) *local.Classifier {
	return classifier(t, local.Options{Corrections: corrections})
}

func TestNearDuplicatesFollowOneCorrection(t *testing.T) {
	for _, c := range []struct{ text, twin, category string }{
		{"Build 4411 failed on the sandbox branch, started by Ann", "Build 4519 failed on the sandbox branch, started by Rajiv", triage.Noise},
		{"Your weekly statement is ready to view.", "Hi, your weekly statement is now ready to view!", triage.Request},
		{"Please fill in the lunch poll for Monday", "Please fill in the lunch poll for Thursday, thanks", triage.Info},
		{"테스트 서버 3번 백업에 실패했습니다", "테스트 서버 7번 백업에 또 실패했습니다", triage.Noise},
	} {
		if judge(corrected(t), c.twin).Category == c.category {
			t.Errorf("%q needs no correction", c.twin)
		}
		if v := judge(corrected(t, correction(c.text, c.category)), c.twin); v.Category != c.category || v.Unsure {
			t.Errorf("%q: got %+v, want a sure %s", c.twin, v, c.category)
		}
	}
}

func TestOneCorrectionChangesNothingUnrelated(t *testing.T) {
	plain := corrected(t)
	for _, one := range []local.Example{
		correction("Can you send me the cat photos?", triage.Noise),
		correction("Your order has shipped early.", triage.Alert),
	} {
		c := corrected(t, one)
		for _, row := range heldOut(t, "en") {
			before, after := judgeMessage(plain, row.Message()), judgeMessage(c, row.Message())
			if before.Category != after.Category || before.PAction != after.PAction || before.Unsure != after.Unsure {
				t.Errorf("%s went from %+v to %+v", row.ItemID, before, after)
			}
		}
	}
}

func TestCorrectionsDoNotReachLookalikes(t *testing.T) {
	for text, other := range map[string]string{
		"The nightly backup of the customer database on host seven finished": "The nightly backup of the customer database on host seven failed",
		"Your water bill of $40.10 is due on 22 January, please pay it":      "Your water bill of $88.00 is due on 22 January, please pay it",
		"Your insurance premium is due on 22 January, please pay it":         "Your insurance premium is due on 22 February, please pay it",
		"CRITICAL: the disk of staging-2 is full, writes are failing":        "CRITICAL: the disk of db-2 is full, writes are failing",
		"Can you send me the slides?":                                        "Can you send me the invoice?",
	} {
		if v := judge(corrected(t, correction(text, triage.Noise)), other); !v.Action {
			t.Errorf("%q: got %+v", other, v)
		}
	}
}

func TestNewestCorrectionWins(t *testing.T) {
	const text = "The garden club newsletter is out"
	c := corrected(t, correction(text, triage.Alert), correction(text, triage.Deadline), correction(text, "unknown"))
	if v := judge(c, text); v.Category != triage.Deadline {
		t.Errorf("got %+v", v)
	}
}

func TestRepeatedCorrectionsLeanTheirSenderButHideNothing(t *testing.T) {
	var corrections []local.Example
	for _, thing := range []string{"ladder", "recipe", "tent", "novel", "sledge", "kayak", "puzzle", "stroller", "guitar", "wok"} {
		m := triage.Message{From: "Ned", Text: fmt.Sprintf("Could you please lend me a %s?", thing)}
		corrections = append(corrections, local.Example{Message: m, Category: triage.Info})
	}
	plain, c := corrected(t), corrected(t, corrections...)
	quieted := 0
	for _, row := range heldOut(t, "en") {
		m := row.Message()
		m.Source = ""
		before := judgeMessage(plain, m)
		if after := judgeMessage(c, m); after.PAction != before.PAction {
			t.Errorf("%s, of another sender, went from %+v to %+v", row.ItemID, before, after)
		}
		m.From = "Ned"
		before = judgeMessage(plain, m)
		if after := judgeMessage(c, m); before.Action && !after.Action {
			if quieted++; !after.Unsure || before.Category != triage.Request {
				t.Errorf("%s went from %+v to %+v", row.ItemID, before, after)
			}
		}
	}
	if quieted == 0 {
		t.Error("no doubtful request was quieted")
	}
}
