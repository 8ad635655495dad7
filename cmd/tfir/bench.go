package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tensor/npz"
)

// benchReport is what bench --json prints.
type benchReport struct {
	MedianNS      float64       `json:"median_ns"`
	FirstResultNS int64         `json:"first_result_ns"`
	Runs          int           `json:"runs"`
	ReplayMeanNS  float64       `json:"replay_mean_ns,omitempty"`
	Steps         []profileStep `json:"steps,omitempty"`
	Ceilings      *ceilings     `json:"ceilings,omitempty"`
}

type benchFlags struct {
	runFlags
	seconds       float64
	json, profile bool
	dump          string
	replay        []string
}

func benchCommand() *cobra.Command {
	var flags benchFlags
	cmd := &cobra.Command{
		Use:   "bench [flags] MODEL",
		Short: "Time a model",
		Example: `  tfir bench model                               # on made-up inputs
  tfir bench --in in.npz --threads 1 --seconds 5 --json model
  tfir bench --in in.npz --profile model         # each step against the machine's ceilings
  tfir bench --in in.npz --dump kernels.txt model`,
		Args: cobra.ExactArgs(1),
		PreRunE: func(*cobra.Command, []string) error {
			if !(flags.seconds >= 0 && flags.seconds < math.MaxInt32) {
				return fmt.Errorf("--seconds %v is not a time to run for", flags.seconds)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return flags.bench(cmd, args[0]) },
	}
	flags.register(cmd)
	cmd.Flags().Float64Var(&flags.seconds, "seconds", 1, "time runs for `S` seconds")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print the figures as JSON")
	cmd.Flags().BoolVar(&flags.profile, "profile", false, "also print what each step costs")
	cmd.Flags().StringVar(&flags.dump, "dump", "", "write the fused program and its loop IR to `FILE`")
	cmd.Flags().StringSliceVar(&flags.replay, "replay", nil, "also run once on each of these .npz `files`, and print the mean time")
	return cmd
}

func (f *benchFlags) bench(cmd *cobra.Command, path string) error {
	ctx, stdout := cmd.Context(), cmd.OutOrStdout()
	inputs, err := f.readInputs()
	if err != nil {
		return err
	}
	start := time.Now()
	model, err := f.load(ctx, path, inputs)
	if err != nil {
		return err
	}
	loading := time.Since(start)
	if f.in == "" {
		if inputs, err = madeUpInputs(model.Signature()); err != nil {
			return err
		}
	}
	doing(ctx, "compiling and running")
	start = time.Now()
	outputs, err := model.Run(ctx, inputs)
	if err != nil {
		return err
	}
	report := benchReport{FirstResultNS: int64(loading + time.Since(start))}

	duration := time.Duration(f.seconds * float64(time.Second))
	doing(ctx, "timing runs for %v", duration)
	report.MedianNS, report.Runs, err = measure(duration, func() error { return model.RunInto(ctx, outputs, inputs) })
	if err == nil && len(f.replay) > 0 {
		report.ReplayMeanNS, err = replay(ctx, model, f.replay)
	}
	if err == nil && f.profile {
		report.Steps, err = profile(ctx, model, inputs)
	}
	if err == nil && f.profile && model.Backend() != "portable" {
		report.Ceilings, err = measureCeilings(ctx, int(f.threads))
	}
	if err == nil && f.dump != "" {
		err = writeDump(ctx, f.dump, model, inputs)
	}
	if err == nil && f.out != "" {
		err = f.writeOutputs(outputs)
	}
	if err != nil {
		return err
	}
	if f.json {
		return json.NewEncoder(stdout).Encode(report)
	}
	fmt.Fprintf(stdout, "median        %s\nfirst result  %s\nruns          %d\nback end      %s\n",
		timeText(report.MedianNS), timeText(float64(report.FirstResultNS)), report.Runs, model.Backend())
	if len(f.replay) > 0 {
		fmt.Fprintf(stdout, "replay mean   %s\n", timeText(report.ReplayMeanNS))
	}
	printCeilings(stdout, report.Ceilings)
	return printProfile(stdout, report.Steps, report.Ceilings)
}

// replay returns the mean time of one run on each file's inputs. Unlike a median of
// like runs, it counts the compiling that new sizes bring. All are read first, so that
// no run pays for the garbage of reading.
func replay(ctx context.Context, model *tfir.Model, files []string) (meanNS float64, err error) {
	inputs := make([]tfir.Tensors, len(files))
	for i, file := range files {
		doing(ctx, "reading %d of %d: %s", i+1, len(files), file)
		if inputs[i], err = npz.ReadFile(file); err == nil {
			err = narrowInputs(inputs[i], model.Signature())
		}
		if err != nil {
			return 0, fmt.Errorf("replaying %s: %w", file, err)
		}
	}
	var total time.Duration
	for i, file := range files {
		doing(ctx, "replaying %d of %d: %s", i+1, len(files), file)
		start := time.Now()
		if _, err := model.Run(ctx, inputs[i]); err != nil {
			return 0, fmt.Errorf("replaying %s: %w", file, err)
		}
		total += time.Since(start)
	}
	return float64(total) / float64(len(files)), nil
}

const (
	// minSample is long enough that reading the clock adds under a thousandth to it.
	minSample = 100 * time.Microsecond
	// maxSamples bounds the memory of a long measurement.
	maxSamples = 1 << 16
)

// measure calls run for the given time, after a tenth of that to warm up, and returns
// the median of its times. Short runs are timed in batches.
func measure(duration time.Duration, run func() error) (medianNS float64, runs int, err error) {
	start, warmups := time.Now(), 0
	for ; warmups == 0 || time.Since(start) < duration/10; warmups++ {
		if err := run(); err != nil {
			return 0, 0, err
		}
	}
	each := max(time.Since(start)/time.Duration(warmups), 1)
	least := max(minSample, duration/maxSamples)
	batch := int(least/each) + 1

	samples := make([]time.Duration, 0, duration/(each*time.Duration(batch))*2+1) // for a batch
	start = time.Now()
	for elapsed, batches := time.Duration(0), 0; len(samples) == 0 || elapsed < duration; runs += batch {
		for range batch {
			if err := run(); err != nil {
				return 0, 0, err
			}
		}
		batches++
		if now := time.Since(start); now-elapsed > least/2 { // on Windows the clock stands still for milliseconds
			samples, elapsed, batches = append(samples, (now-elapsed)/time.Duration(batches)), now, 0
		}
	}
	return median(samples) / float64(batch), runs, nil
}

// median sorts the times, and returns the middle one in nanoseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[(len(times)-1)/2]+times[len(times)/2]) / 2
}

func timeText(ns float64) string {
	switch {
	case ns < 1e6:
		return fmt.Sprintf("%.2f µs", ns/1e3)
	case ns < 1e9:
		return fmt.Sprintf("%.2f ms", ns/1e6)
	}
	return fmt.Sprintf("%.2f s", ns/1e9)
}

// maxMadeUp bounds the elements of an input that is made up.
const maxMadeUp = 1 << 27

// madeUpInputs returns floats between 0 and 1, and zeros of other types, which are
// valid as indices.
func madeUpInputs(signature tfir.Signature) (tfir.Tensors, error) {
	inputs, random := tfir.Tensors{}, rand.New(rand.NewPCG(1, 1))
	for _, spec := range signature.Inputs {
		if spec.DType == tensor.Invalid || !spec.Ranked || spec.Shape.Check() != nil || spec.Shape.Len() > maxMadeUp {
			return nil, fmt.Errorf("cannot make up input %q, which is %v; give inputs with --in", spec.Name, spec)
		}
		t := tensor.Zeros(spec.DType, spec.Shape...)
		if spec.DType.IsFloat() {
			for i := range t.Len() {
				t.SetBitsAt(i, spec.DType.FloatBits(random.Float64()))
			}
		}
		inputs[spec.Name] = t
	}
	return inputs, nil
}
