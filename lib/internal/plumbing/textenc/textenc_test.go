package textenc

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func lookup(t *testing.T, name string) Encoding {
	t.Helper()
	enc, err := Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return enc
}

func TestALegacyEncodingIsReadOnlyWhenItIsNamed(t *testing.T) {
	for _, tt := range []struct{ name, saved, want string }{
		{name: "windows-1251", saved: "\xcf\xf0\xe8\xe2\xe5\xf2", want: "Привет"},
		{name: "CP1250", saved: "\xa3\xf3d\x9f", want: "Łódź"},
		{name: "shift_jis", saved: "\x97\x5c\x92\xe8", want: "予定"},
		{name: "gbk", saved: "\xbb\xe1\xd2\xe9", want: "会议"},
		{name: "euc-kr", saved: "\xc8\xb8\xc0\xc7", want: "회의"},
		{name: "cp949", saved: "\xc8\xb8\xc0\xc7", want: "회의"},
		{name: "cp437", saved: "caf\x82", want: "café"},
		{name: "gb18030", saved: "\x84\x31\xa4\x37\x94\x39\xfc\x36", want: "\uFFFD😀"},
		{name: "utf-16le", saved: "h\x00i\x00", want: "hi"},
	} {
		const copies = 3000 // enough to cross the edges of buffers
		saved := strings.Repeat(tt.saved, copies)
		for _, r := range []io.Reader{strings.NewReader(saved), iotest.OneByteReader(strings.NewReader(saved))} {
			got, err := io.ReadAll(lookup(t, tt.name).NewReader(r))
			if err != nil || string(got) != strings.Repeat(tt.want, copies) {
				t.Errorf("%s: got %.20q, %v", tt.name, got, err)
			}
		}
		_, err := Encoding{}.Decode([]byte(tt.saved))
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), "--encoding") {
			t.Errorf("%s, not named: got %v", tt.name, err)
		}
	}
}

func TestAByteOrderMarkOverridesTheName(t *testing.T) {
	for _, saved := range []string{
		"\uFEFFé\uFFFD😀",
		"\xff\xfe\xe9\x00\xfd\xff\x3d\xd8\x00\xde",
		"\xfe\xff\x00\xe9\xff\xfd\xd8\x3d\xde\x00",
	} {
		for _, name := range []string{"", "utf-8", "gbk"} {
			got, err := lookup(t, name).Decode([]byte(saved))
			if err != nil || string(got) != "é\uFFFD😀" {
				t.Errorf("%q as %q: got %q, %v", saved, name, got, err)
			}
		}
	}
}

func TestBadBytesAreNeverReplaced(t *testing.T) {
	for _, tt := range []struct{ name, saved string }{
		{name: "utf-8", saved: "a\xffb"},
		{name: "windows-1251", saved: "a\x98b"},
		{name: "shift_jis", saved: "a\x97"},
		{name: "euc-kr", saved: "ab\xc8 "},
		{name: "gbk", saved: "\xbb\xe1\xff"},
		{saved: "\uFEFFa\xff"},
		{saved: "\xff\xfea\x00\x3d\xd8a\x00"},    // half of a surrogate pair
		{saved: "\xff\xfea\x00b"},                // half of a code unit
		{saved: "\x00\x00\xfe\xff\x00\x00\x00a"}, // UTF-32
	} {
		if got, err := lookup(t, tt.name).Decode([]byte(tt.saved)); !errors.Is(err, ErrInvalid) {
			t.Errorf("%q as %q: got %q, %v", tt.saved, tt.name, got, err)
		}
	}
}

func TestANameWithNoDecoderIsRefused(t *testing.T) {
	for _, name := range []string{"klingon", "iso-2022-kr", "utf-7"} {
		if _, err := Lookup(name); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
