package imap

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// afar returns the account as it is for a server on another machine.
func afar(t *testing.T, server *testenv.IMAP) account {
	a, err := parseAccount("imap://" + testenv.IMAPUser + "@mail.example.org")
	if err != nil {
		t.Fatal(err)
	}
	a.host, a.port, _ = strings.Cut(server.Addr, ":")
	return a
}

func TestAnotherMachineGetsALoginOnlyAfterStartTLS(t *testing.T) {
	t.Setenv(PasswordVariable, testenv.IMAPPassword)
	settings := Settings{Timeout: defaultTimeout}
	if _, err := afar(t, testenv.Dovecot(t)).logIn(t.Context(), settings); !errors.Is(err, errNoStartTLS) {
		t.Errorf("a server without TLS: got %v", err)
	}

	web := httptest.NewTLSServer(nil) // for its certificate
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})
	a := afar(t, testenv.DovecotWith(t, "ssl = yes\nssl_cert = <$DIR/cert.pem\nssl_key = <$DIR/key.pem\n", map[string]string{
		"cert.pem": string(certificate),
		"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}))
	if _, err := a.logIn(t.Context(), settings); !errors.As(err, new(*tls.CertificateVerificationError)) {
		t.Errorf("a certificate that nobody vouches for: got %v", err)
	}
	settings.Config.CAFile = config.Path(filepath.Join(t.TempDir(), "ca.pem"))
	if err := os.WriteFile(string(settings.Config.CAFile), certificate, 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := a.logIn(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	if _, err := s.examine(inbox); err != nil {
		t.Error(err)
	}
}
