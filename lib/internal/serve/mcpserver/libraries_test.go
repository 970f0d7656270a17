package mcpserver

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }

// The SDK's stdio transport is an IOTransport. If it passes these cases one day,
// stdio.go can go.
func TestTheSDKsTransportLosesCalls(t *testing.T) {
	const call = callEcho + "{}}}\n"
	const answer = `{"done":true}`
	slow := Tool{Name: "echo", Input: NoArguments, Output: NoArguments}
	slow.Call = func(ctx context.Context, _ *Call) ([]byte, error) {
		select {
		case <-time.After(time.Second):
			return []byte(answer), nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	ours := func(s *Server, in io.ReadCloser, out io.Writer) { _ = s.ServeStdio(context.Background(), in, out) }
	sdks := func(s *Server, in io.ReadCloser, out io.Writer) {
		_ = s.sdk.Run(context.Background(), &mcp.IOTransport{Reader: in, Writer: nopWriteCloser{out}})
	}
	for _, tt := range []struct {
		name     string
		input    string
		openFor  time.Duration
		sdkCopes bool
	}{
		{name: "an ordinary call", input: call, openFor: time.Minute, sdkCopes: true},
		{name: "a call after a bad line", input: "oops\n" + call, openFor: time.Minute},
		{name: "a call in flight when the input ends", input: call},
	} {
		answers := func(serve func(*Server, io.ReadCloser, io.Writer)) bool {
			var out strings.Builder
			synctest.Test(t, func(*testing.T) {
				in, client := io.Pipe()
				go func() {
					_, _ = io.WriteString(client, initialize+"\n"+tt.input)
					time.Sleep(tt.openFor)
					client.Close()
				}()
				serve(NewServer(Options{Name: "test"}, Group{Tools: []Tool{slow}}), in, &out)
				in.Close()
				time.Sleep(2 * tt.openFor) // for the client to end
			})
			return strings.Contains(out.String(), answer)
		}
		if !answers(ours) {
			t.Errorf("%s: got no answer", tt.name)
		}
		if got := answers(sdks); got != tt.sdkCopes {
			t.Errorf("%s: the SDK's transport answers: %t", tt.name, got)
		}
	}
}
