package cue

import (
	"slices"
	"strings"
	"testing"
)

func TestCues(t *testing.T) {
	for _, tt := range []struct {
		sentence   string
		has, lacks Kinds
	}{
		{sentence: "Would you mind having a look", has: Ask},
		{sentence: "Please find attached the minutes.", has: Answer, lacks: Ask},
		{sentence: "Let me know if you have any questions.", lacks: Ask},
		{sentence: "견적서 보내 주세요", has: Ask},
		{sentence: "ご確認ください。", has: Ask},
		{sentence: "I’ll send it tomorrow.", has: Promise, lacks: Answer},
		{sentence: "The invoice has now been paid.", has: Finished},
		{sentence: "Status: In review → Done", has: Finished},
		{sentence: "Has the invoice been paid?", has: Ask, lacks: Finished},
		{sentence: "Once it is merged, we ship.", lacks: Finished},
		{sentence: "It has not yet been signed.", lacks: Finished},
		{sentence: "This must be paid by Friday.", has: Obligation | Due, lacks: Finished},
		{sentence: "Please ignore this if you have paid.", lacks: Withdrawn},
		{sentence: "[RESOLVED] High latency", has: Recovered},
		{sentence: "The backup finished with no errors.", lacks: Failure},
		{sentence: "No, the backup failed.", has: Failure},
		{sentence: "It is not urgent.", lacks: Urgent},
		{sentence: "Call me, the database is down", has: Outage | Ask},
		{sentence: "Revenue is down slightly.", lacks: Outage},
		{sentence: "CRITICAL: staging is down", lacks: Outage},
		{sentence: "482913 is your Acme login code", has: Code},
		{sentence: "Your booking confirmation code is 7HX2", lacks: Code},
	} {
		if got := Of(tt.sentence); got&tt.has != tt.has || got.Has(tt.lacks) {
			t.Errorf("%q has the cues %b, want %b and not %b", tt.sentence, got, tt.has, tt.lacks)
		}
	}
}

// A slip in a file would otherwise make a phrase that silently never matches.
func TestEveryPhraseIsMadeOfWords(t *testing.T) {
	book := phrases()
	for text := range book.ids {
		found := slices.Collect(words(text))
		isWord := len(found) == 1 && found[0].text == text && text == strings.ToLower(text)
		if !isWord && text != "#" {
			t.Errorf("%q is not one word in lower case", text)
		}
	}
	for _, starting := range book.startingWith {
		for _, p := range starting {
			if p.slots[0].optional {
				t.Errorf("a phrase of %s starts with an optional word", fileOf[p.kind])
			}
		}
	}
}

func TestTopicsAndFrom(t *testing.T) {
	if got := Topics("Sorry to chase, any news on the Q2 slides? The slide deck."); !slices.Equal(got, []string{"q2", "slid", "deck"}) {
		t.Errorf("topics: %q", got)
	}
	if got := From("İssued on 5 May, it’s due on 22 May.", Due); got != "due on 22 May." {
		t.Errorf("from: %q", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Never mind — it’s been paid. 확인 부탁드립니다?")
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range Read(text) {
			if !strings.Contains(text, s.Text) || s.Kinds.Has(negation|condition|filler) {
				t.Errorf("%+v", s)
			}
			From(s.Text, Due)
		}
	})
}

func TestAgainReadsAsReadDoes(t *testing.T) {
	known := Read("Hi Sam.\n\nThe build failed. Could you look? Thanks!")
	for _, text := range []string{
		"Build\n\nHi Sam.\n\nThe build failed. Could you look? Thanks!\n\n> It is merged.",
		"Could you look? The build failed. Could you look?",
		"",
	} {
		if got, want := known.Again(text), Read(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestEveryWordIsFoundInAnyCase(t *testing.T) {
	book := phrases()
	for text, id := range book.ids {
		capital := strings.ToUpper(text)
		if id == number || strings.ToLower(capital) != text {
			continue
		}
		if book.lookUp(text) != id || book.lookUp(capital) != id {
			t.Errorf("%q is not found", text)
		}
	}
}
