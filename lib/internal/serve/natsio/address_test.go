package natsio

import (
	"net/url"
	"strings"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"
)

func TestParseFrom(t *testing.T) {
	t.Setenv("NATS_URL", "tls://token@one:1, two")
	for text, want := range map[string]Address{
		"nats://host/a.b":   {server: server{scheme: "nats", hosts: "host"}, subject: "a.b", rejects: "rejects.a.b"},
		"TLS://[::1]:1/a.>": {server: server{scheme: "tls", hosts: "[::1]:1"}, subject: "a.>", rejects: "rejects.a.all"},
		"nats:///문의":        {server: server{scheme: "tls", hosts: "one:1,two", token: "token"}, subject: "문의", rejects: "rejects.문의"},
		"nats://me:p@ss/%25@a,b:2/x.%2A?consumer=c&stream=s&rejects=bad": {
			server: server{scheme: "nats", hosts: "a,b:2", user: "me", password: "p@ss/%"}, subject: "x.*", consumer: "c", stream: "s", rejects: "bad",
		},
	} {
		if got, err := ParseFrom(text + "\r\n"); err != nil || *got != want {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestBadAddresses(t *testing.T) {
	t.Setenv("NATS_URL", "")
	for text, want := range map[string]string{
		"host/a":                    "give an address",
		"nats://host":               "give a subject",
		"nats://host/a..b":          "give a subject",
		"nats://host/a b":           "give a subject",
		"nats://host/a.*":           "wildcard",
		"nats:///a":                 "NATS_URL",
		"nats://a,nats://b/c":       "list several",
		"nats://a,/c":               "HOST:PORT",
		"nats://host/a?consumer=c":  "only rejects=NAME",
		"nats://host/a?rejects=":    "only rejects=NAME",
		"nats://host/a?rejects=a":   "of their own",
		"nats://host/a?rejects=b.>": "plain names",
	} {
		if _, err := ParseTo(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if _, err := ParseFrom("nats://host/*.>"); err == nil {
		t.Error("an input may read its own rejects")
	}
}

func TestNamesDiffer(t *testing.T) {
	seen := map[string]string{}
	for _, subject := range []string{"a.b", "a_b", "a-b", "a-.b", "a-_b", "a/b", "a.*", "a.-any", "a.any", "a.>"} {
		name := nameFor("JUDGE", subject)
		if other, taken := seen[name]; taken || strings.ContainsAny(name, `.*>/\`) {
			t.Errorf("%s is named %s (as is %q)", subject, name, other)
		}
		seen[name] = subject
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("host:4222/a.*.b?consumer=c", "a.x.b")
	f.Add("a,[::1]/a.>", "a")
	f.Fuzz(func(t *testing.T, rest, subject string) {
		const secret = "\x01secret"
		a, err := ParseFrom("nats://me:" + secret + "@h" + rest)
		if err != nil {
			if strings.Contains(err.Error(), secret) {
				t.Fatalf("the error has the password: %v", err)
			}
			return
		}
		for one := range strings.SplitSeq(a.urls(), ",") {
			if u, err := url.Parse(one); err != nil || u.User != nil {
				t.Fatalf("%q is no URL of a server: %v", one, err)
			}
		}
		if !natsd.IsValidSubject(a.subject) || !natsd.IsValidLiteralSubject(a.rejects) {
			t.Fatalf("NATS does not take %q or %q", a.subject, a.rejects)
		}
		if isSubject(subject) && !hasWildcard(subject) && matches(a.subject, subject) != natsd.SubjectMatchesFilter(subject, a.subject) {
			t.Fatalf("NATS disagrees on whether %q matches %q", a.subject, subject)
		}
	})
}
