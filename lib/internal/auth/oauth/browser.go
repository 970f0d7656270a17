package oauth

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/judge/judge/lib/internal/auth/secret"
)

// A Person is who logs in with a browser.
type Person struct {
	// Visit sends them to the provider's page.
	Visit func(address string)
	// Pasted has the lines that they type. A browser on another machine cannot reach
	// this one, so they copy the address that it ends on.
	Pasted io.Reader
	// Misled tells them that a line was not that address.
	Misled func()
}

// InBrowser logs in by a redirect to this machine, with PKCE, as RFC 8252 has it.
func (l *Login) InBrowser(ctx context.Context, uses Uses, person Person) error {
	return l.consent(ctx, uses, func(ctx context.Context, client *oauth2.Config) (*oauth2.Token, error) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		client.RedirectURL = "http://" + net.JoinHostPort(l.provider.redirectHost, port)
		r := redirect{state: rand.Text(), arrived: make(chan url.Values, 1)}
		server := &http.Server{Handler: r, ReadHeaderTimeout: requestTimeout}
		go func() { _ = server.Serve(listener) }() // it ends with the server
		defer shutDown(server)
		go r.readPasted(person)

		verifier := oauth2.GenerateVerifier()
		options := append(slices.Clone(l.provider.authOptions), oauth2.S256ChallengeOption(verifier))
		person.Visit(client.AuthCodeURL(r.state, options...))
		code, err := r.wait(ctx)
		if err != nil {
			return nil, err
		}
		token, err := client.Exchange(ctx, code, oauth2.VerifierOption(verifier))
		if err != nil {
			return nil, failureOf(err, client.ClientSecret, code, verifier)
		}
		return token, nil
	})
}

// shutDown lets the browser have its page, but does not wait for the spare connections that it opens.
func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second/4)
	defer cancel()
	_ = server.Shutdown(ctx) // Close ends what is left
	server.Close()
}

// A redirect is the provider's answer, which comes in the query of an address.
type redirect struct {
	state   string
	arrived chan url.Values
}

// take reports whether query is the answer. Any web page or local program can call a
// loopback port, so one without our state is ignored.
func (r redirect) take(query url.Values) bool {
	isOurs := subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(r.state)) == 1
	isAnswer := query.Get("code") != "" || query.Get("error") != ""
	if !isOurs || !isAnswer {
		return false
	}
	select {
	case r.arrived <- query:
	default: // the page was loaded twice
	}
	return true
}

func (r redirect) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if !r.take(request.URL.Query()) {
		http.Error(w, "This is not the login that judge is waiting for.", http.StatusBadRequest)
		return
	}
	fmt.Fprintln(w, "judge has the answer. Close this page and go back to the terminal.")
}

func (r redirect) readPasted(person Person) {
	for lines := bufio.NewScanner(person.Pasted); lines.Scan(); {
		line := strings.TrimSpace(lines.Text())
		address, err := url.Parse(line)
		if err == nil && r.take(address.Query()) {
			return
		}
		if line != "" {
			person.Misled()
		}
	}
}

func (r redirect) wait(ctx context.Context) (code string, _ error) {
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case query := <-r.arrived:
		if query.Get("error") != "" {
			return "", refusal{code: secret.Scrub(query.Get("error")), description: secret.Scrub(query.Get("error_description"))}
		}
		return query.Get("code"), nil
	}
}
