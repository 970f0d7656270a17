package owner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSentBeside(t *testing.T) {
	t.Parallel()
	// The first of each is the inbox, and the second its Sent. A name that ends in a slash is a Maildir.
	layouts := map[string][]string{
		"Maildir++":   {"Maildir/", "Maildir/.Sent/", "Maildir/.Drafts/", "Maildir/.Clients.Sent/"},
		"Korean":      {"Maildir/", "Maildir/.&vPSwuNO4ycDVaA-/"},
		"mbsync":      {"INBOX/", "Sent Items/", "Trash/", "sent"},
		"Gmail":       {"Inbox/", "[Gmail]/Sent Mail/", "[Gmail]/All Mail/"},
		"Thunderbird": {"Inbox", "Sent", "Sent.msf", "Drafts"},
	}
	for name, folders := range layouts {
		dir := t.TempDir()
		for _, folder := range folders {
			var err error
			if strings.HasSuffix(folder, "/") {
				err = os.MkdirAll(filepath.Join(dir, folder, "cur"), 0o700)
			} else {
				err = os.WriteFile(filepath.Join(dir, folder), []byte("From - Mon Jan 11 09:00:00 2027\nSubject: a\n\nb\n"), 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		got := SentBeside(filepath.Join(dir, folders[0]))
		if !slices.Equal(got, []string{filepath.Join(dir, folders[1])}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestIdentity(t *testing.T) {
	t.Parallel()
	froms := []string{
		"Her Boss <boss@work.example>", "Lee, Ann <Ann@work.example>", "Lee, Ann <ann@work.example>",
		"Lee, Ann <ann@home.example>", "noname@work.example", "",
	}
	cases := []struct{ known, want []string }{
		{known: nil, want: []string{"ann@work.example", "Lee Ann", "ann@home.example"}},
		{known: []string{"@ann", "ANN@home.example"}, want: []string{"@ann", "ANN@home.example", "Lee Ann", "ann@work.example"}},
		{known: []string{"Annie <ann@else.example>"}, want: []string{"Annie <ann@else.example>"}},
	}
	for _, c := range cases {
		if got := Identity(c.known, froms); !slices.Equal(got, c.want) {
			t.Errorf("from %q got %q, want %q", c.known, got, c.want)
		}
	}
}
