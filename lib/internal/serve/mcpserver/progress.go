package mcpserver

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// progressEvery is well inside any timeout that a client restarts on progress.
const progressEvery = time.Second

// reportProgress tells a client that has asked for it that its call is still running.
// A model does not say how far it is, so the progress is the seconds so far, with no
// total. Nothing is sent once stop has returned.
func reportProgress(ctx context.Context, req *mcp.CallToolRequest) (stop func()) {
	token := req.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	done := make(chan struct{})
	var reporting sync.WaitGroup
	reporting.Go(func() {
		start := time.Now()
		ticker := time.NewTicker(progressEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
			case <-done:
				return
			case <-ctx.Done():
				return
			}
			elapsed := time.Since(start)
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ // the client may have left
				ProgressToken: token,
				Progress:      elapsed.Seconds(),
				Message:       fmt.Sprintf("%s has run for %s", req.Params.Name, elapsed.Round(time.Second)),
			})
		}
	})
	return func() {
		close(done)
		reporting.Wait()
	}
}
