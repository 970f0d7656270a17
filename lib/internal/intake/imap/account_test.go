package imap

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseAccount(t *testing.T) {
	for arg, want := range map[string]string{
		"imaps://ann@example.org@Mail.Example.org:993/inbox": "imaps://ann@example.org@mail.example.org/INBOX",
		"imaps://ann%40example.org@mail.example.org":         "imaps://ann@example.org@mail.example.org/INBOX",
		"imaps://ann@mail.example.org/[Gmail]/All Mail":      "imaps://ann@mail.example.org/[Gmail]/All Mail",
		"imaps://ann@mail.example.org/#shared/50%":           "imaps://ann@mail.example.org/#shared/50%",
		"imap://ann@[::1]:1143/Work":                         "imap://ann@[::1]:1143/Work",
		"imap://ann@mail.example.org":                        "imap://ann@mail.example.org/INBOX",
		"imaps://ann:hunter2@mail.example.org":               "password in the URL",
		"imaps://ann:hunter2/x@mail.example.org":             "needs a user and a host",
		"imaps://mail.example.org/INBOX":                     "needs a user and a host",
	} {
		a, err := parseAccount(arg)
		if got := fmt.Sprint(err); err == nil && a.String() != want || err != nil && (!strings.Contains(got, want) || strings.Contains(got, "hunter2")) {
			t.Errorf("%s: got %v, %v; want %s", arg, a, err, want)
		}
	}
}

func FuzzParseAccount(f *testing.F) {
	f.Add("imap://ann%40example.org@[::1]:1143/A b")
	f.Fuzz(func(t *testing.T, arg string) {
		if a, err := parseAccount(arg); err == nil && (a.user == "" || a.host == "" || a.mailbox == "") {
			t.Errorf("%q gives %+v", arg, a)
		}
	})
}
