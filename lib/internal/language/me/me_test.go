package me

import (
	"testing"

	"github.com/judge/judge/lib/internal/verdict/people"
)

func TestNames(t *testing.T) {
	names := New([]string{"Will Zoë", "me@studio.example", "will@gmail.com", "@wzoe", "김민수"})
	person := func(is func(people.Person) bool) func(string) bool {
		return func(text string) bool { return is(people.One(text)) }
	}
	vips := New([]string{"ana@x.example", "Bo Lind", "@client.example"})
	for _, tt := range []struct {
		test    func(string) bool
		yes, no []string
	}{
		{
			test: person(names.Is),
			yes:  []string{"W <ME+shop@studio.example>", "wzoe", "Will\u00a0Zoe\u0308"},
			no:   []string{"Will Zoë <other@else.example>", "ana", ""},
		},
		{test: person(names.SharesSite), yes: []string{"ana@eu.studio.example"}, no: []string{"ana@gmail.com", "ana"}},
		{
			test: person(vips.Covers),
			yes:  []string{"ana@x.example", "Bo Lind <bo@home.example>", "cy@eu.client.example"},
			no:   []string{"cy@notclient.example", ""},
		},
		{test: names.NamedIn, yes: []string{"Ask Will.", "zoe\u0308?", "민수님께"}, no: []string{"It will do for me", "Willow"}},
		{test: names.MentionedIn, yes: []string{"cc @WZoe.", "[~wzoe]", "@Will Zoë look"}, no: []string{"@wzoe-bot", "a@wzoe", "wzoe"}},
	} {
		for want, texts := range map[bool][]string{true: tt.yes, false: tt.no} {
			for _, text := range texts {
				if tt.test(text) != want {
					t.Errorf("%q: want %v", text, want)
				}
			}
		}
	}
}
