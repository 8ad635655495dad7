package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/executor"
)

type profileStep struct {
	Name     string  `json:"name"`
	Source   string  `json:"source,omitempty"`
	Native   bool    `json:"native"`
	MedianNS float64 `json:"median_ns"`
	Flops    int64   `json:"flops"`
	Bytes    int64   `json:"bytes"`

	times []time.Duration
}

// profileRuns is how many runs a step's time is the median of.
const profileRuns = 9

func profile(ctx context.Context, model *tfir.Model, inputs tfir.Tensors) ([]profileStep, error) {
	var steps []profileStep
	for run := range profileRuns {
		doing(ctx, "profiling run %d of %d", run+1, profileRuns)
		costs, err := model.Profile(ctx, inputs)
		if err != nil {
			return nil, err
		}
		for i, cost := range costs {
			if i == len(steps) {
				steps = append(steps, profileStep{Name: cost.Name, Native: cost.Native, Flops: cost.Flops, Bytes: cost.Bytes})
				if cost.Source != nil {
					steps[i].Source = cost.Source.String()
				}
			}
			steps[i].times = append(steps[i].times, cost.Duration)
		}
	}
	for i := range steps {
		steps[i].MedianNS = median(steps[i].times)
	}
	return steps, nil
}

// ceilings is [executor.Ceilings] as JSON.
type ceilings struct {
	GFLOPS      float64 `json:"peak_gflops"`
	OwnCache    float64 `json:"own_cache_gbps"`
	SharedCache float64 `json:"shared_cache_gbps"`
	Memory      float64 `json:"memory_gbps"`
}

func measureCeilings(ctx context.Context, threads int) (*ceilings, error) {
	doing(ctx, "measuring the machine")
	measured, err := executor.MeasureCeilings(ctx, executor.Options{Threads: threads})
	return (*ceilings)(&measured), err
}

func printCeilings(w io.Writer, c *ceilings) {
	if c != nil {
		fmt.Fprintf(w, "peak          %.0f GFLOP/s\ncache         %.0f GB/s from the cores' own; %.0f from the shared one, %.0f from memory\n",
			c.GFLOPS, c.OwnCache, c.SharedCache, c.Memory)
	}
}

func writeDump(ctx context.Context, path string, model *tfir.Model, inputs tfir.Tensors) error {
	text, err := model.Dump(ctx, inputs)
	if err != nil {
		return err
	}
	return writeWhole(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
