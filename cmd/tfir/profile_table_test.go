package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProfileSumsMinorStepsByKind(t *testing.T) {
	var table strings.Builder
	require.NoError(t, printProfile(&table, []profileStep{
		{Name: "assume", MedianNS: 100},
		{Name: "add", Source: "a", Native: true, MedianNS: 200, Flops: 200, Bytes: 2000},
		{Name: "dot", Source: "layer", Native: true, MedianNS: 99_500, Flops: 4_975_000, Bytes: 995_000},
		{Name: "add", Source: "b", Native: true, MedianNS: 200, Flops: 200, Bytes: 6000},
	}, &ceilings{GFLOPS: 100, OwnCache: 50}))
	assert.Equal(t, `
     µs   share  GFLOP/s (peak)  GB/s (cache)  code      step     source
   99.5   99.5%     50.0  (50%)   10.0  (20%)  native    dot      layer
    0.4    0.4%      1.0   (1%)   20.0  (40%)  native    add × 2  a, ...
    0.1    0.1%               -             -  portable  assume   -
  100.0  100.0%     49.8  (50%)   10.0  (20%)  in 4 steps
`, table.String())
}
