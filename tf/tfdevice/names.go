package tfdevice

import (
	"regexp"
	"strconv"
)

var numberedDevice = regexp.MustCompile(`/(?:device:(\w+)|(?i:([cg]pu))):(\d+)(?:/|$)`)

// ParseDevice returns the kind and the number in a device's name, such as "TPU" and 3 in
// "/job:worker/replica:0/task:0/device:TPU:3". It reports whether the name has them.
func ParseDevice(name string) (kind string, number int, ok bool) {
	parts := numberedDevice.FindStringSubmatch(name)
	if parts == nil {
		return "", 0, false
	}
	number, err := strconv.Atoi(parts[3])
	return parts[1] + parts[2], number, err == nil
}
