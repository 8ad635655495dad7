package hostmemory

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestCgroupLimit(t *testing.T) {
	const self, top = "proc/self/cgroup", "sys/fs/cgroup/"
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"no groups":   {nil, unknown},
		"no limit":    {map[string]string{self: "0::/\n", top + "memory.max": "max\n"}, unknown},
		"a container": {map[string]string{self: "0::/\n", top + "memory.max": "4096\n"}, 4096},
		"a parent's":  {map[string]string{self: "0::/a/b\n", top + "a/memory.max": "4096\n", top + "a/b/memory.max": "8192\n"}, 4096},
		"version 1": {map[string]string{
			self:                                   "5:cpu:/c\n4:memory:/docker/x\n0::/\n",
			top + "memory/memory.limit_in_bytes":   "4096\n",
			top + "memory/c/memory.limit_in_bytes": "1\n",
		}, 4096},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		assert.Equal(t, c.want, cgroupLimit(root), name)
	}
}
