package me

import (
	"testing"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/triage"
)

func TestParty(t *testing.T) {
	names := New([]string{"Sam Okoro", "sam@studio.example", "@sokoro", "김민수"})
	for _, tt := range []struct {
		from, to, text string
		want           Party
	}{
		{"Sam <SAM@studio.example>", "", "Can you call me?", FromMe},
		{"sokoro", "", "Can you call me?", FromMe},
		{"Sam Okoro <other@else.example>", "", "Can you call me?", Mine},
		{"ana", "", "@bob can you deploy?", Other},
		{"ana", "", "@bob @sokoro can you deploy?", Mine},
		{"ana", "", "@here can you look?", Mine},
		{"ana", "Bob <bob@studio.example>", "Hi Bob, please sign this.", Other},
		{"ana", "Bob <bob@studio.example>, sam@studio.example", "Hi Bob, please sign this.", ProbablyOther},
		{"ana", "Bob <bob@studio.example>, sam@studio.example", "Hi Bob, could you both sign this?", Mine},
		{"ana", `"Okoro, Samuel" <sam@studio.example>`, "Hi Samuel, please sign this.", Mine},
		{"ana", "sam+shop@studio.example", "Please sign this.", Mine},
		{"ana", "", "@design-team could you look?", Mine},
		{"ana", "", "@bob thanks. @here please vote", Mine},
		{"ana", "", "@3pm works? Please confirm.", Mine},
		{"ana", "", "Bob, can you sign this?", ProbablyOther},
		{"ana", "", "Hi Bob, can you and Sam sign this?", Mine},
		{"ana", "sam@studio.example", "Hi Sammy, please sign this.", Mine},
		{"ana", "", "Hi Mum, can you fetch me?", Mine},
		{"ana", "", "Sorry, can you resend that?", Mine},
		{"ana", "bob@studio.example", "Please sign this.", ProbablyOther},
		{"ana", "team@studio.example", "Please sign this.", Mine},
		{"ana", "", "지영님 자료 보내주세요", ProbablyOther},
		{"ana", "", "민수님 자료 보내주세요", Mine},
		{"ana", "", "고객님 납부 기한입니다", Mine},
	} {
		if got := names.Party(new(prepared.New(&triage.Message{From: tt.from, To: tt.to, Text: tt.text}))); got != tt.want {
			t.Errorf("%+v: got %d", tt, got)
		}
	}
	if got := New(nil).Party(new(prepared.New(&triage.Message{Text: "@bob hello there"}))); got != Mine {
		t.Errorf("with no names, got %d", got)
	}
}

func TestAnySpellingIsMe(t *testing.T) {
	spellings := []string{"Zoë Ray", "Zoe\u0308 Ray", "Zoë\u00a0Ray", "Zoë  Ray"}
	for _, mine := range spellings {
		names := New([]string{mine})
		for _, written := range spellings {
			own := prepared.New(&triage.Message{From: written, Text: "Can you call?"})
			mention := prepared.New(&triage.Message{Text: "@" + written + " can you call?"})
			if names.Party(&own) != FromMe || names.Party(&mention) != Mine {
				t.Errorf("%+q is not taken for %+q", written, mine)
			}
		}
	}
}
