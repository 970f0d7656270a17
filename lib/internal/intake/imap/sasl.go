package imap

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/emersion/go-imap/v2"
)

// The SASL mechanisms.
const (
	plain       = "PLAIN"
	xoauth2     = "XOAUTH2"
	oauthBearer = "OAUTHBEARER"
)

// tokenMechanism returns one that the server offers, or "". XOAUTH2 comes first, as it is
// the one that both Google and Microsoft document.
func tokenMechanism(caps imap.CapSet) string {
	for _, mechanism := range []string{xoauth2, oauthBearer} {
		if caps.Has(imap.AuthCap(mechanism)) {
			return mechanism
		}
	}
	return ""
}

// A proof is the one message of a SASL login. It is a sasl.Client: go-sasl has no XOAUTH2.
type proof struct {
	mechanism string
	message   string
}

func plainProof(user, password string) proof {
	return proof{mechanism: plain, message: "\x00" + user + "\x00" + password}
}

func tokenProof(mechanism string, a account, token string) proof {
	who := "user=" + a.user
	if mechanism == oauthBearer { // RFC 7628
		user := strings.NewReplacer("=", "=3D", ",", "=2C").Replace(a.user)
		who = fmt.Sprintf("n,a=%s,\x01host=%s\x01port=%s", user, a.host, a.port)
	}
	return proof{mechanism: mechanism, message: who + "\x01auth=Bearer " + token + "\x01\x01"}
}

// encoded is the message as it goes over the wire.
func (p proof) encoded() string { return base64.StdEncoding.EncodeToString([]byte(p.message)) }

func (p proof) Start() (mechanism string, message []byte, err error) {
	return p.mechanism, []byte(p.message), nil
}

// Next ends the exchange, because a challenge after the message is a refusal. The server
// wants an empty line before it says NO, which the client library cannot write, so the
// connection is of no more use.
func (proof) Next(challenge []byte) ([]byte, error) { return nil, challengeError(challenge) }

// A challengeError is the JSON in which a server refuses a token.
type challengeError string

func (e challengeError) Error() string { return string(e) }
