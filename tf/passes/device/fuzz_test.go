package device_test

import (
	"testing"

	"github.com/tfir/tfir/tf/internal/passtest"
)

func TestFuzz(t *testing.T) {
	for _, d := range []string{"form", "tpu", "outline", "hoist", "rep", "par", "shard", "key"} {
		t.Run(d, func(t *testing.T) { passtest.Suite{}.Dir(t, "/tmp/devf/"+d) })
	}
}
