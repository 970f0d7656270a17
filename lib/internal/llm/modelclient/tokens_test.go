package modelclient

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/model"
)

func TestParallelCallsStayUnderTheTokenCap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Each call costs far more than its prompt suggests, as when a model thinks.
		dear := model.Func(func(context.Context, model.Request) (model.Reply, error) {
			time.Sleep(time.Second)
			return model.Reply{JSON: []byte(`{}`), Usage: &model.Usage{InputTokens: 100, OutputTokens: 900}}, nil
		})
		client := clientOf(dear, config.Unlimited, Options{TokenBudget: 3500})
		if answered := callAll(t.Context(), 20, client); answered != 3 {
			t.Errorf("%d calls of 1,000 tokens were made under a cap of 3,500", answered)
		}
	})
}
