package gomlx

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
)

// Name is the name under which the back end is registered.
const Name = "tfir"

func init() {
	compute.Register(Name, func(config string) (compute.Backend, error) {
		options, err := parseConfig(config)
		if err != nil {
			return nil, err
		}
		return New(options), nil
	})
}

// New returns a back end that compiles and runs with the given options. It is safe
// for concurrent use, as are its executables.
func New(options executor.Options) compute.Backend {
	options.MaxMemory = cmp.Or(options.MaxMemory, ir.DefaultMaxMemory())
	return &backend{options: options}
}

func parseConfig(config string) (options executor.Options, err error) {
	for setting := range strings.FieldsFuncSeq(config, func(r rune) bool { return r == ',' || r == ' ' }) {
		switch key, value, _ := strings.Cut(setting, "="); {
		case setting == "portable":
			options.Portable = true
		case key == "threads":
			if options.Threads, err = strconv.Atoi(value); err != nil || options.Threads < 1 {
				return options, fmt.Errorf("tfir: threads is %q, want a positive number", value)
			}
		default:
			return options, fmt.Errorf("tfir: unknown setting %q, want threads=N or portable", setting)
		}
	}
	return options, nil
}

type backend struct {
	options   executor.Options
	memory    pool
	finalized atomic.Bool
}

func (*backend) Name() string        { return Name }
func (*backend) String() string      { return Name }
func (*backend) Description() string { return "tfir, a tensor compiler in pure Go" }
func (*backend) NumDevices() int     { return 1 }

func (*backend) DeviceDescription(device compute.DeviceNum) string {
	if err := checkDevice(device); err != nil {
		return err.Error()
	}
	return "CPU"
}

func checkDevice(device compute.DeviceNum) error {
	if device != 0 {
		return fmt.Errorf("tfir: there is no device %d, only the CPU, which is device 0", device)
	}
	return nil
}

func (*backend) Capabilities() compute.Capabilities {
	c := compute.Capabilities{
		Operations: map[compute.OpType]bool{}, DTypes: map[dtypes.DType]bool{},
		Functions: true, DynamicAxes: true,
	}
	for op := compute.OpTypeParameter; op < compute.OpTypeLast; op++ {
		switch op {
		case compute.OpTypeSelectAndScatterSum, compute.OpTypeCollectiveBroadcast, compute.OpTypeAllGather, compute.OpTypeBlockForDotGeneral:
			// The interface has no method for these.
		case compute.OpTypeFusedScaledDotProductAttentionVJP:
			// Its method says why it is left to GoMLX.
		default:
			c.Operations[op] = true
		}
	}
	for dtype := range tensorDTypes {
		c.DTypes[dtype] = true
	}
	return c
}

func (b *backend) Finalize() {
	b.finalized.Store(true)
	b.memory.clear()
}

func (b *backend) IsFinalized() bool { return b.finalized.Load() }
