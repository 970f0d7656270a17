package feature

import "testing"

func TestLexiconHasRoom(t *testing.T) {
	l, used := groups(), 0
	for _, s := range l.slots {
		if s != 0 {
			used++
		}
	}
	if used > len(l.slots)/3 || len(l.senses) > senseMask || len(l.topics) > 128 {
		t.Errorf("%d slots, %d senses and %d topics are too many", used, len(l.senses), len(l.topics))
	}
}

func TestTopicsAreFound(t *testing.T) {
	r := NewReader()
	for text, name := range map[string]string{
		"CANCELLED": "cancelled", "they're calling off the game": "cancelled", "there’s no need": "waived", "I can’t": "can't",
		"at 3 p.m.": "clock", "on the 4th": "date", "£5": "money", "it shipped": "past",
		"휴강입니다": "cancelled", "안 오셔도 돼요": "waived", "3시에": "clock", "보냈어": "past",
	} {
		r.Reset(Text{Body: text})
		if r.Next(); r.topics.intersect(r.lexicon.topic(name)).empty() {
			t.Errorf("%q lacks the topic %s", text, name)
		}
	}
}
