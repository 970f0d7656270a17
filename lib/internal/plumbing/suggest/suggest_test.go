package suggest

import "testing"

func TestAWordInAnotherScriptIsNotCloseToAnyShortOne(t *testing.T) {
	for _, word := range []string{"ｎｏｉｓｅ", "광고성메일", "광고"} {
		if got := Nearest(word, []string{"event", "me"}); got != "" {
			t.Errorf("%s is taken for %s", word, got)
		}
	}
}
