package prose

import "testing"

func TestShortenCountsCharacters(t *testing.T) {
	for text, want := range map[string]string{"": "", "abc": "abc", "abcd": "ab…", "가나다": "가나다", "가나다라": "가나…"} {
		if got := Shorten(text, 3); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
