// Package serving runs an MCP server from flags, the same way for every program
// that has one.
package serving

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/plumbing/loopback"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
)

const tokenVariable = "JUDGE_MCP_TOKEN"

// Help describes the transports.
const Help = `It speaks MCP on stdin and stdout, or with --http on Streamable HTTP at ` + mcpserver.Path + `.
With $` + tokenVariable + ` set, requests need that bearer token; an address other than
loopback needs it. --max-calls is a cap for each day.`

// Flags are --http and --result-tokens.
func Flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name:  "http",
			Usage: "listen on `ADDRESS`, such as 127.0.0.1:8019; port 0 picks a free one and prints it",
		},
		&cli.IntFlag{
			Name: "result-tokens", Value: mcpserver.DefaultRoom,
			Usage: "cut a result to `N` tokens unless its call asks for more; 0 is as many as clients accept",
		},
	}
}

// A Transport says where a server listens, and how much it sends. The zero value is
// stdin and stdout.
type Transport struct {
	HTTP    bool
	Address string
	// Room is that of mcpserver.Options.
	Room int
}

// Read returns the Transport that the flags name.
func Read(flags shell.Flags) (Transport, error) {
	room := cmp.Or(flags.Int("result-tokens"), mcpserver.MaxRoom)
	if room < mcpserver.DefaultRoom { // the rubric and a batch's rows need that much
		return Transport{}, shell.Usagef("--result-tokens: give %d or more, or 0", mcpserver.DefaultRoom)
	}
	return Transport{HTTP: flags.IsSet("http"), Address: flags.String("http"), Room: room}, nil
}

// Serve offers the groups until the input ends or a signal comes.
func (t Transport) Serve(s *shell.Session, name string, groups ...mcpserver.Group) (mcpserver.Stats, error) {
	server := mcpserver.NewServer(mcpserver.Options{Name: name, Version: shell.Version(), Room: t.Room}, groups...)
	serve := serveStdio
	if t.HTTP {
		serve = t.serveHTTP
	}
	err := serve(s, server)
	return server.Stats(), err
}

func serveStdio(s *shell.Session, server *mcpserver.Server) error {
	if shell.IsTerminal(s.Stdio.In) {
		s.Warn("waiting for an MCP client on stdin; " +
			"an agent should start this program, see --help (Ctrl-C ends it)")
	}
	// One line printed by any library would corrupt the protocol, which has its
	// own handle on stdout.
	stdout := os.Stdout
	os.Stdout = os.Stderr
	defer func() { os.Stdout = stdout }()
	err := server.ServeStdio(s.Ctx, s.Stdio.In, s.Stdio.Out)
	if errors.Is(err, syscall.EPIPE) {
		return nil // the client has left
	}
	return err
}

func (t Transport) serveHTTP(s *shell.Session, server *mcpserver.Server) error {
	address := t.Address
	token, err := secret.Value(s.Ctx, secret.Overridden(s.Config.Server.MCPToken, tokenVariable))
	if err != nil {
		return shell.Usagef("server.mcp_token: %v", err)
	}
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return shell.Usagef("--http %q: give an address and a port, such as 127.0.0.1:8019", t.Address)
	}
	if token == "" && !loopback.IsHost(host) {
		return shell.Usagef("anybody who reaches --http %s could use your tools; set %s, or use 127.0.0.1:%s",
			address, tokenVariable, port)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; stop what is using it, or pass another --http", err)
	}
	if port == "0" || shell.IsTerminal(s.Stdio.Err) {
		s.Warn("listening on http://" + listener.Addr().String() + mcpserver.Path)
	}
	return server.ServeListener(s.Ctx, listener, token)
}
