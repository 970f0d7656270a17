package webserver

import (
	"fmt"
	"net/http"
)

// WithHealthz adds /healthz to a handler: 200 while isHealthy, and otherwise 503. A monitor
// has no token, so it needs none, and so the answer gives no reason.
func WithHealthz(h http.Handler, isHealthy func() bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/healthz" || FromPage(r):
			h.ServeHTTP(w, r)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "this route takes GET", http.StatusMethodNotAllowed)
		default:
			ok := isHealthy()
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Cache-Control", "no-store")
			if !ok {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			fmt.Fprintf(w, "{\"ok\":%t}\n", ok)
		}
	})
}
