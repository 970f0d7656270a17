package setup_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/oauthtest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestLoggingInWithOAuth(t *testing.T) {
	u := newUser(t)
	provider := oauthtest.Start(t, oauthtest.Google)
	server := provider.Dovecot("xoauth2")
	client := provider.Client()
	// All that the config has is where the provider is.
	u.append(configFile, fmt.Sprintf(`{"oauth": {"google": {"auth_url": %q, "token_url": %q}}}`, client.AuthURL, client.TokenURL))
	flags := []string{
		"init", "--mailbox", server.URL("INBOX"), "--oauth", "google", "--sent", "none", "--me", "Ann", "--overwrite",
		"--ntfy", u.ntfy.URL + "/" + topic, "--no-test", "--calendar", "none", "--encoder=false", "--crontab=false",
	}
	u.fail(2, "give --client-id", append(flags, "--yes")...)

	s := u.sit(append([]string{"judge-route"}, flags...)...)
	s.answer("Client id:", oauthtest.ClientID)
	s.answer("Client secret:", oauthtest.ClientSecret)
	s.WaitFor("paste that page")
	provider.Load(provider.Consent(regexp.MustCompile(`http\S+/authorize\S+`).FindString(s.Transcript())))
	transcript := s.finish(0, "lists what waits for you")
	for _, secret := range append(provider.Secrets(), oauthtest.ClientSecret) {
		if strings.Contains(transcript+u.read(configFile), secret) {
			t.Errorf("%q is on the screen or in the config", secret)
		}
	}
	same(t, "me", u.config().Me, testenv.IMAPUser, "Ann")
	same(t, "files", u.configFiles(), "config.json", "config.json.old", "google-client-secret", "ntfy-topic", "oauth")

	provider.EndAccess()
	server.Append("INBOX", time.Now(), mailAsking("contract"))
	pipeline, _ := u.setUp("init", "--yes")
	u.tick(pipeline)
	if messages := u.ntfy.Messages(t, topic); len(messages) != 1 || !strings.Contains(messages[0].Message, "contract") {
		t.Errorf("want one push and no test, got %+v", messages)
	}
}

func TestAServerWithACertificateOfItsOwn(t *testing.T) {
	u := newUser(t)
	web := httptest.NewTLSServer(nil) // for its certificate
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	u.check(err)
	u.append("server.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})))
	addr := testenv.FreeAddr(t)
	_, port, _ := net.SplitHostPort(addr)
	settings := "ssl = yes\nssl_cert = <$DIR/cert.pem\nssl_key = <$DIR/key.pem\n" +
		"service imap-login {\n  inet_listener imaps {\n    port = " + port + "\n  }\n}\n"
	testenv.DovecotWith(t, settings, map[string]string{
		"cert.pem": u.read("server.pem"),
		"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	})
	u.append("password", testenv.IMAPPassword)
	u.fail(1, "--ca-file", u.flags(testenv.IMAPUser, "--server", addr, "--password-file", "password")...)

	s := u.sit("judge-route", "init", "--me", "Ann", "--ntfy", "none", "--calendar", "none", "--encoder=false", "--crontab=false")
	s.answer("Mailbox:", testenv.IMAPUser)
	s.answer("Server [imaps://imap.example.org]:", addr)
	s.answer("Password:", "not-the-password")
	s.answer("Certificate file:", "server.pem")
	s.answer("Password:", testenv.IMAPPassword)
	s.answer("Sent folder [none]:", "Snet")
	s.answer("Sent folder [none]:", "")
	transcript := s.finish(0, "lists what waits for you")
	same(t, "inputs", u.inputs(), "imaps://"+testenv.IMAPUser+"@"+addr+"/INBOX")
	u.tick(regexp.MustCompile(`\*/5 .*`).FindString(transcript))
}
