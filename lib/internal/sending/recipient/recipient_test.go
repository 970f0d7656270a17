package recipient

import "testing"

// Each line is one person, with the tidy spelling first.
var people = [][]string{
	{
		"tomas@dental.example", " Tomas@Dental.example ", "Tomas <tomas@dental.example>", "<tomas@dental.example>",
		`"Novák, T." <Tomas@dental.example>`, "Novák, T. < tomas@dental.example >", "tomas@dental.example (Tomas)",
		"MAILTO:tomas@dental.example", "Tomas <mailto:tomas@dental.example>",
	},
	{"jos\u00e9@x.example", "JOSE\u0301@x.example"},
	{"tomas+tips@dental.example"},
	{
		"+12025550143", "+1 (202) 555-0143", "+1.202.555.0143", "tel:+1-202-555-0143", "(+1) 202 555 0143",
		"\u202a+1\u00a0202\u2011555\u20110143\u202c", "Ana <+1 202 555 0143>",
	},
	{"+442079460958", "+44 (0)20 7946 0958"},
	{"01012345678", "010-1234-5678", "(010) 1234 5678", "010 12345678", "(010)12345678"},
	{"7031", "7031.0", "7031.00", "7.031e3", "7.031E+03"},
	{"9007199254740993", "9007199254740993.0"},
	{"123e4567-e89b-12d3-a456-426614174000", "123E4567-E89B-12D3-A456-426614174000"},
	{"07031"}, {"7031.5"}, {"70315"}, {"7031e0"}, {"-7031"}, {"ana"}, {"Ana"}, {"list<int>"}, {"set<int>"},
	{"12-3456789"}, {"123-456789"}, {"10.1.11.100"}, {"10.11.1.100"}, {"1 2 3"}, {"123"},
}

func TestOnePersonHasOneKey(t *testing.T) {
	owners := map[string]string{}
	for _, spellings := range people {
		tidy := spellings[0]
		for _, spelling := range spellings {
			if got := Tidy(spelling); got != tidy || Key(spelling) != Key(tidy) {
				t.Errorf("%q is kept as %q under %q, want %q", spelling, got, Key(spelling), tidy)
			}
		}
		if other, taken := owners[Key(tidy)]; taken {
			t.Errorf("%q and %q are taken for one person", tidy, other)
		}
		owners[Key(tidy)] = tidy
	}
}

func TestASpreadsheetMayDropThePlus(t *testing.T) {
	for _, spelling := range []string{"12025550143", "12025550143.0", "1 202 555 0143"} {
		if Key(spelling) != Key("+12025550143") {
			t.Errorf("%q has the key %q", spelling, Key(spelling))
		}
	}
}
