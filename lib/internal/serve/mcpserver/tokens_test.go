package mcpserver

import "testing"

// Each count is the highest of o200k_base, cl100k_base and @anthropic-ai/tokenizer.
func TestTokensIsNoLessThanRealTokenizersCount(t *testing.T) {
	for text, counted := range map[string]int{
		`Could you please send me the signed contract by Friday?`:                11,
		`내일까지 계약서를 보내주실 수 있나요?`:                                                  21,
		`뷁똠쀍햏궭뢟쏋`:                                                                21,
		`Tafadhali unaweza kunitumia mkataba uliosainiwa kufikia kesho asubuhi?`: 31,
		`qW3xZp9Lk2VbN7mYtR4sHj8GdF1cXa6EuI0oPw5KzQ+/yT2nB9vM`:                   50,
		`cb62f919064f6aa33286c4b7cf35fb4b`:                                       19,
		`xuqizojakuvewoqaxizujokevawuqoxazijukovewa`:                             25,
		`🦑🧶🪁🫧`: 12,
		`{"verdict":{"category":"request","action":true,"p_action":0.986}}`: 20,
	} {
		if got := Tokens([]byte(text)); got < counted || got > 3*counted {
			t.Errorf("%s: got %d, and a tokenizer counts %d", text, got, counted)
		}
	}
}
