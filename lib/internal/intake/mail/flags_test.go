package mail

import (
	"strings"
	"testing"
)

func TestStoredFlags(t *testing.T) {
	for header, want := range map[string]string{
		"X-Mozilla-Status: 0001\nX-Mozilla-Status2: 10000000\nX-Mozilla-Keys: nonjunk   ": "",
		"X-Mozilla-Status: 0007":                                  "answered flagged",
		"X-Mozilla-Status: 1009":                                  "deleted",
		"X-Mozilla-Status: 0001\nX-Mozilla-Status2: 00200000":     "deleted",
		"X-Mozilla-Keys: $label1 Junk":                            "junk",
		"X-Mozilla-Draft-Info: internal/draft; vcard=0":           "draft",
		"X-Gmail-Labels: Trash,Opened,Category Updates":           "deleted",
		"X-Gmail-Labels: Archived,Sent,\n Starred":                "archived flagged sent",
		"X-Gmail-Labels: =?UTF-8?Q?Entw=C3=BCrfe,Ge=C3=B6ffnet?=": "draft",
		"X-Gmail-Labels: 스팸함":                                     "junk",
		"X-Gmail-Labels: Sent,Inbox":                              "",
		"X-Gmail-Labels: Contracts/Drafts":                        "",
		"Received: by mx\nX-Gmail-Labels: Sent\nX-Unsent: 1":      "",
		"Received: by mx\nStatus: RO\nX-Status: AD":               "answered deleted",
		"X-Status: Delivered":                                     "",
	} {
		if got := strings.Join(read(t, header+"\n\nHello").Flags, " "); got != want {
			t.Errorf("%q: got %q, want %q", header, got, want)
		}
	}
}

func TestFolderNames(t *testing.T) {
	for name, want := range map[string]string{
		"INBOX": "", "INBOX.Sent": "sent", "[Gmail]/Sent Mail": "sent", "Gesendete Objekte": "sent", "보낸 편지함": "sent",
		"Junk Email": "junk", "Deleted Items": "deleted", "Contracts/Drafts": "", "Consent": "", "": "",
	} {
		if got := FolderFlag(name); got != want {
			t.Errorf("folder %q: got %q, want %q", name, got, want)
		}
	}
	for path, want := range map[string]string{
		"Maildir/.Sent": "sent", "Mail/Sent/cur": "sent", "Sent Messages.mbox/mbox": "sent", "x/Trash": "deleted",
		"Maildir/.Entw&APw-rfe": "draft", "Envoye\u0301s": "sent", "Sent/inbox.mbox": "", "R&D": "",
	} {
		if got := PathFlag(path); got != want {
			t.Errorf("path %q: got %q, want %q", path, got, want)
		}
	}
}
