package natsio

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"
)

// An Address is a subject on a server:
//
//	nats://[user:password@|token@]host[:port][,host…]/subject[?option=value&…]
type Address struct {
	server
	subject string

	// The options. Only rejects has its default filled in.
	stream   string
	consumer string
	rejects  string
	takeover string
}

// A server is where and how to connect. Only hosts may appear in a message.
type server struct {
	scheme, hosts         string
	user, password, token string
}

// IsAddress reports whether text starts as an Address does.
func IsAddress(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && slices.Contains([]string{"nats", "tls", "ws", "wss"}, strings.ToLower(scheme))
}

// ParseFrom reads the address of an input, whose subject may have wildcards.
func ParseFrom(text string) (*Address, error) {
	a, err := parse(text, "stream", "consumer", "rejects", "takeover")
	if err == nil && matches(a.subject, a.rejects) {
		return nil, errors.New("its subject takes in its own rejects; " +
			"add ?rejects=SUBJECT with one that it does not match")
	}
	return a, err
}

// ParseTo reads the address of an output.
func ParseTo(text string) (*Address, error) {
	a, err := parse(text, "rejects")
	switch {
	case err != nil:
		return nil, err
	case hasWildcard(a.subject):
		return nil, errors.New("cannot publish to a wildcard; name one subject")
	case a.subject == a.rejects:
		return nil, errors.New("rejects need a subject of their own")
	}
	return a, nil
}

// parse never quotes text in an error, since a mistyped one has its password
// in some other place.
func parse(text string, options ...string) (*Address, error) {
	s, path, err := parseServer(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	if s.hosts == "" {
		s, err = serverFromEnv(s)
		if err != nil {
			return nil, err
		}
	}
	path, query, _ := strings.Cut(path, "?")
	subject, err := url.PathUnescape(path)
	if err != nil || !isSubject(subject) {
		return nil, errors.New("after the host, give a subject of words and dots, as in nats://localhost/judge.inbox")
	}
	a := &Address{server: s, subject: subject}
	return a, a.setOptions(query, options)
}

// parseServer takes all before the last @ as credentials, so that a password
// needs no escapes but %25.
func parseServer(text string) (s server, path string, err error) {
	if !IsAddress(text) {
		return s, "", errors.New("give an address such as nats://localhost/judge.inbox, or tls://… for TLS")
	}
	scheme, rest, _ := strings.Cut(text, "://")
	s.scheme = strings.ToLower(scheme)
	if strings.Contains(rest, "://") {
		return s, "", errors.New("list several servers as in nats://one,two,three/judge.inbox")
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		if err := s.setCredentials(rest[:at]); err != nil {
			return s, "", errors.New("write a % in a password or token as %25")
		}
		rest = rest[at+1:]
	}
	s.hosts, path, _ = strings.Cut(rest, "/")
	if s.hosts == "" {
		return s, path, nil
	}
	for host := range strings.SplitSeq(s.hosts, ",") {
		if !isHost(host) {
			return s, "", errors.New("give the server as HOST or HOST:PORT, after any USER:PASSWORD@")
		}
	}
	return s, path, nil
}

func isHost(text string) bool {
	u, err := url.Parse("nats://" + text)
	return err == nil && u.Host == text && u.Hostname() != ""
}

func (s *server) setCredentials(text string) error {
	user, password, isPair := strings.Cut(text, ":")
	user, userErr := url.PathUnescape(user)
	password, passwordErr := url.PathUnescape(password)
	if isPair {
		s.user = user
		s.password = password
	} else {
		s.token = user
	}
	return cmp.Or(userErr, passwordErr)
}

// serverFromEnv completes an address with no host from NATS_URL, a list of URLs.
func serverFromEnv(s server) (server, error) {
	var hosts []string
	for text := range strings.SplitSeq(os.Getenv("NATS_URL"), ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			text = s.scheme + "://" + text
		}
		one, _, err := parseServer(text)
		if err != nil {
			return s, fmt.Errorf("NATS_URL: %w", err)
		}
		if one.hosts == "" {
			return s, errors.New("no server is named; put its host in the address, or set NATS_URL")
		}
		hosts = append(hosts, one.hosts)
		if s.scheme == "nats" { // the plain scheme gives way to one that NATS_URL asks for
			s.scheme = one.scheme
		}
		if s.user == "" && s.token == "" {
			s.user = one.user
			s.password = one.password
			s.token = one.token
		}
	}
	s.hosts = strings.Join(hosts, ",")
	return s, nil
}

func (a *Address) setOptions(query string, known []string) error {
	values, err := url.ParseQuery(query)
	valid := err == nil
	for name := range values {
		value := values.Get(name)
		if !slices.Contains(known, name) || !isSubject(value) || hasWildcard(value) {
			valid = false
		}
	}
	a.stream = values.Get("stream")
	a.consumer = values.Get("consumer")
	a.takeover = values.Get("takeover")
	defaultRejects := "rejects." + strings.NewReplacer("*", "any", ">", "all").Replace(a.subject)
	a.rejects = cmp.Or(values.Get("rejects"), defaultRejects)
	if !valid || strings.ContainsAny(a.stream+a.consumer, `./\`) {
		return fmt.Errorf("after the ? it takes only %s=NAME, with plain names", strings.Join(known, "=NAME, "))
	}
	return nil
}

func (s server) urls() string {
	return s.scheme + "://" + strings.ReplaceAll(s.hosts, ",", ","+s.scheme+"://")
}

func (a *Address) sameServer(b *Address) bool { return a.hosts == b.hosts && a.user == b.user }

func isSubject(subject string) bool {
	words := strings.Split(subject, ".")
	for i, word := range words {
		isLast := i == len(words)-1
		if word == "*" || (word == ">" && isLast) {
			continue
		}
		if word == "" || strings.ContainsFunc(word, isBarredFromWord) {
			return false
		}
	}
	return true
}

func isBarredFromWord(r rune) bool {
	return r == '*' || r == '>' || r == ' ' || r == unicode.ReplacementChar || !unicode.IsPrint(r)
}

func hasWildcard(subject string) bool { return strings.ContainsAny(subject, "*>") }

// matches reports whether a filter takes in a subject that has no wildcard.
func matches(filter, subject string) bool {
	wanted := strings.Split(filter, ".")
	words := strings.Split(subject, ".")
	if len(words) < len(wanted) {
		return false
	}
	for i, want := range wanted {
		if !isWildcard(want) && want != words[i] {
			return false
		}
	}
	return len(wanted) == len(words) || wanted[len(wanted)-1] == ">"
}

func isWildcard(word string) bool { return word == "*" || word == ">" }

// nameFor makes a subject fit to name a stream or a consumer, and gives no two
// subjects one name.
func nameFor(prefix, subject string) string {
	escape := strings.NewReplacer(".", "_", "_", "-_", "-", "--", "*", "-any", ">", "-all", "/", "-s", `\`, "-b")
	return prefix + "_" + escape.Replace(subject)
}
