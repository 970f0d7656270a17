package natsio_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

const secret = "s3cret"

// try publishes one record, and checks the exit code and that stderr has hint
// and no secret.
func (s *site) try(code int, hint, address string, env ...string) {
	s.Helper()
	input := s.file("in.jsonl", `{"text":"Call me"}`)
	stderr := s.start(slices.Concat(env, []string{"judge-classify", "--to", address, input})...).exits(code).stderr.String()
	if s.contains("stderr", stderr, hint); strings.Contains(stderr, secret) {
		s.Errorf("stderr has the secret: %s", stderr)
	}
}

func TestPassword(t *testing.T) {
	t.Parallel()
	const password = secret + "/@:%"
	s := newServer(t, func(o *server.Options) { o.Username, o.Password = "me", password })
	s.try(0, "", "nats://me:"+secret+"/@:%25@"+s.host()+"/out")
	s.try(0, "", s.at("out"), "NATS_USER=me", "NATS_PASSWORD="+password)
	s.try(0, "", "nats:///out", "NATS_URL=nats://me:"+secret+"%2F%40%3A%25@"+s.host())
	s.try(2, "NATS_PASSWORD", "nats://me:"+secret+"@"+s.host()+"/out")
	s.try(2, "%25", "nats://me:"+password+"@"+s.host()+"/out")
	s.try(2, "HOST:PORT", "nats://me:"+secret+"/out")
	s.try(2, "NATS_CREDS", s.at("out"))
	s.try(1, "nats-server runs there", "nats://me:"+secret+"@"+testenv.FreeAddr(t)+"/out")
}

func TestToken(t *testing.T) {
	t.Parallel()
	s := newServer(t, func(o *server.Options) { o.Authorization = secret })
	s.try(0, "", "nats://"+secret+"@"+s.host()+"/out", "NATS_TOKEN=wrong")
	s.try(0, "", s.at("out"), "NATS_TOKEN="+secret)
	s.try(0, "", s.at("out"), "NATS_USER="+secret)
	s.try(2, "NATS_TOKEN", "nats://wrong"+secret+"@"+s.host()+"/out")
}

func TestNKey(t *testing.T) {
	t.Parallel()
	user := must(nkeys.CreateUser())
	s := newServer(t, func(o *server.Options) { o.Nkeys = []*server.NkeyUser{{Nkey: must(user.PublicKey())}} })
	s.try(0, "", s.at("out"), "NATS_NKEY="+s.file("user.nk", string(must(user.Seed()))))
	s.try(2, "NATS_NKEY must name a file", s.at("out"), "NATS_NKEY=SU"+secret)
	s.try(2, "a user's seed", s.at("out"), "NATS_NKEY="+s.file("user.nk", secret))
}

func TestCredentialsFile(t *testing.T) {
	t.Parallel()
	operator, user, resolver := must(nkeys.CreateOperator()), must(nkeys.CreateUser()), new(server.MemAccResolver)
	account := func(storage int64) nkeys.KeyPair {
		key := must(nkeys.CreateAccount())
		claims := jwt.NewAccountClaims(must(key.PublicKey()))
		claims.Limits.DiskStorage = storage
		if err := resolver.Store(claims.Subject, must(claims.Encode(operator))); err != nil {
			t.Fatal(err)
		}
		return key
	}
	system, desk := account(0), account(jwt.NoLimit)
	s := newServer(t, func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{must(operator.PublicKey())}, resolver, must(system.PublicKey())
	})
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(desk))
	s.try(0, "", s.at("out"), "NATS_CREDS="+s.file("user.creds", string(must(jwt.FormatUserConfig(token, must(user.Seed()))))))
	s.try(2, "NATS_CREDS", s.at("out"), "NATS_CREDS="+s.file("user.creds", secret))
}

func TestTLS(t *testing.T) {
	t.Parallel()
	// One certificate is the authority's, the server's and the client's.
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = "test"
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
	s := newServer(t, func(o *server.Options) {
		o.TLSConfig = &tls.Config{
			Certificates: []tls.Certificate{must(tls.X509KeyPair(certPEM, keyPEM))}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(),
		}
		o.TLSConfig.ClientCAs.AppendCertsFromPEM(certPEM)
	})
	address, cert := "tls://"+s.host()+"/out", s.file("cert.pem", string(certPEM))
	client := []string{"NATS_CERT=" + cert, "NATS_KEY=" + s.file("key.pem", string(keyPEM))}
	s.try(0, "", address, append(client, "NATS_CA="+cert)...)
	s.try(2, "set NATS_CA", address, client...)
	s.try(2, "both NATS_CERT and NATS_KEY", address, client[0])

	plain := newServer(t)
	plain.try(2, "TLS", "tls://"+plain.host()+"/out")
}

func TestWebSocket(t *testing.T) {
	t.Parallel()
	s := newServer(t, func(o *server.Options) {
		o.Websocket = server.WebsocketOpts{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoTLS: true}
	})
	s.try(0, "", s.server.WebsocketURL()+"/out")
}

func TestServerWithoutJetStream(t *testing.T) {
	t.Parallel()
	s := newServer(t, func(o *server.Options) { o.JetStream = false })
	s.try(1, "start nats-server with -js", s.at("out"))
}

func TestSetUpsThatAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	desk := s.keep("desk.>")
	must(desk.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "all"}))
	must(desk.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "careless", FilterSubject: "desk.in", AckPolicy: jetstream.AckAllPolicy}))
	must(desk.CreatePushConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "pushy", DeliverSubject: "pushed"}))
	queue := s.keep("queue", func(c *jetstream.StreamConfig) { c.Retention = jetstream.WorkQueuePolicy })
	must(queue.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "theirs"}))
	s.keep("fleeting", func(c *jetstream.StreamConfig) { c.Retention = jetstream.InterestPolicy })
	s.keep("split.a")
	s.keep("split.b")

	for line, want := range map[string]string{
		"judge-classify --from @in.> --to @in.out":                   "would read what --to writes",
		"judge-classify --from @desk.in?consumer=all --to @desk.out": "own output",
		"judge-classify --from @desk.in?consumer=careless":           "explicit ack",
		"judge-classify --from @desk.in?consumer=pushy":              "pull consumer",
		"judge-classify --from @queue":                               "?consumer=NAME",
		"judge-classify --from @split.*":                             "?stream=NAME",
		"judge-classify --to @fleeting":                              "start the reader",
		"judge-classify --from @in --resume":                         "--resume does not go with --from",
		"judge-classify --from @in inbox.jsonl":                      "takes the place of files",
		"judge-classify --from boss@example.com":                     "--from: give an address",
		"judge-classify --to @out --format text":                     "publishes JSON",
		"judge-classify @in":                                         "goes after --from",
		"judge-route --from @in --dry-run":                           "--dry-run does not go with --from",
	} {
		words := strings.Fields(strings.ReplaceAll(line, " @", " "+s.at("")))
		s.contains(line, s.start(words...).exits(2).stderr.String(), want)
	}
}
