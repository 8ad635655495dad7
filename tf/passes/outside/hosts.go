package outside

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/protoint"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/tfdevice"
)

// maxCores bounds the cores of a replica, each of which may get a copy of the host half.
const maxCores = 1 << 12

// devices holds the names in a module's tf.devices.
type devices []string

func devicesOf(module *ir.ModuleOp) (names devices) {
	switch attr := module.Attr("tf.devices").(type) {
	case ir.ListAttr:
		for _, item := range attr {
			name, _ := item.(ir.StringAttr)
			names = append(names, string(name))
		}
	case ir.DictAttr:
		for _, entry := range attr {
			names = append(names, entry.Name)
		}
	}
	return names
}

func (d devices) ofKind(want string) devices {
	return slices.DeleteFunc(slices.Clone(d), func(name string) bool {
		kind, _, _ := tfdevice.ParseDevice(name)
		return kind != want
	})
}

func (d devices) hasTPU() bool { return len(d.ofKind("TPU")) > 0 }

func isReplicated(cluster *tfdevice.ClusterOp) bool {
	_, replicated := ir.Enclosing[*tfdevice.ReplicateOp](cluster)
	return replicated
}

// hostsOf returns the device that is the host of each of a cluster's cores.
func (d devices) hostsOf(cluster *tfdevice.ClusterOp) (hosts []string, err error) {
	cores := 1
	if attr, ok := cluster.Attr("num_cores_per_replica").(ir.IntAttr); ok {
		cores = int(attr.Value)
	}
	switch {
	case cores < 1 || cores > maxCores:
		return nil, fmt.Errorf("num_cores_per_replica is %d, want from 1 to %d", cores, maxCores)
	case isReplicated(cluster):
		for core := range cores {
			hosts = append(hosts, "TPU_REPLICATED_HOST_"+strconv.Itoa(core))
		}
		return hosts, nil
	case d.hasTPU():
		return d.hostsOfTPUs(cluster, cores)
	}
	for _, name := range d.ofKind("CPU") {
		if _, number, _ := tfdevice.ParseDevice(name); number == 0 {
			return []string{name}, nil
		}
	}
	return nil, errors.New("the module's tf.devices has no CPU:0 to be the host")
}

func (d devices) hostsOfTPUs(cluster *tfdevice.ClusterOp, cores int) ([]string, error) {
	topology, hasTopology := cluster.Attr("topology").(ir.StringAttr)
	assignment, hasAssignment := cluster.Attr("device_assignment").(ir.ListAttr)
	tasks := d.taskHosts()
	switch {
	case !hasTopology || !hasAssignment:
		return nil, errors.New("a cluster for TPUs needs the attributes topology and device_assignment")
	case len(tasks) == 0:
		return nil, errors.New("the module's tf.devices has no TPU_SYSTEM")
	case topology == "" && (cores > 1 || len(assignment) > 0):
		return nil, errors.New("several cores, or a device_assignment, need a topology")
	case topology == "":
		return tasks[:1], nil
	case len(assignment) != cores*len(coordinates{}):
		return nil, fmt.Errorf("device_assignment must have four coordinates for each of %d cores", cores)
	}
	taskAt, err := readTopology(string(topology), len(tasks))
	if err != nil {
		return nil, fmt.Errorf("topology: %w", err)
	}
	hosts := make([]string, cores)
	for core := range hosts {
		var at coordinates
		for i := range at {
			coordinate, _ := assignment[core*len(at)+i].(ir.IntAttr)
			at[i] = int(coordinate.Value)
		}
		task, ok := taskAt[at]
		if !ok {
			return nil, fmt.Errorf("device_assignment puts core %d at %v, where the topology has no free TPU", core, at)
		}
		hosts[core] = tasks[task]
		delete(taskAt, at)
	}
	return hosts, nil
}

var taskOfDevice = regexp.MustCompile(`^(.*/task:(\d+))/device:`)

// taskHosts returns the first CPU of each task that has TPUs, by the tasks' numbers.
func (d devices) taskHosts() (hosts []string) {
	numbers := map[string]int{}
	for _, system := range d.ofKind("TPU_SYSTEM") {
		if parts := taskOfDevice.FindStringSubmatch(system); parts != nil {
			host := parts[1] + "/device:CPU:0"
			numbers[host], _ = strconv.Atoi(parts[2])
			hosts = append(hosts, host)
		}
	}
	slices.SortStableFunc(hosts, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
	return hosts
}

// coordinates place a core in a mesh of TPUs: x, y, z, and its number on the chip.
type coordinates [4]int

// readTopology returns the task of each core in a serialized tensorflow.tpu.TopologyProto.
func readTopology(message string, tasks int) (map[coordinates]int, error) {
	const numTasks, coresPerTask, deviceCoordinates = 2, 3, 4
	fields, err := protoint.Read(message)
	if err != nil {
		return nil, err
	}
	const rank = len(coordinates{})
	all, perTask := fields[deviceCoordinates], fields.One(coresPerTask)
	if fields.One(numTasks) != tasks || perTask > len(all) || len(all) != tasks*max(perTask, 1)*rank {
		return nil, fmt.Errorf("it must place the cores of the %d tasks in tf.devices", tasks)
	}
	taskAt := map[coordinates]int{}
	for i := 0; i < len(all); i += rank {
		taskAt[coordinates(all[i:])] = i * tasks / len(all)
	}
	return taskAt, nil
}
