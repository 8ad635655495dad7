package fabric_test

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/fabric"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func TestOnlyWhatIsStillQueuedCountsTowardsTheLimit(t *testing.T) {
	send := func(receives bool) error {
		_, err := fabric.Run(t.Context(), 1, strconv.Itoa, func(ctx context.Context, _ int, m *fabric.Member) (_ fabric.Values, err error) {
			for i := 0; i < 100 && err == nil; i++ {
				env := ir.NewEnv(ctx)
				env.SetMaxMemory(10_000)
				if err = m.Send(env, fabric.Route{}, fabric.Values{tensor.Zeros(tensor.U8, 1000)}); err == nil && receives {
					_, err = m.Receive(ctx, nil, fabric.Route{})
				}
			}
			return nil, err
		})
		return err
	}
	require.NoError(t, send(true))
	require.ErrorIs(t, send(false), fault.ErrLimit)
}
