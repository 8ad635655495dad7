package device

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/tfdevice"
)

// The extra attributes that say where an op runs.
const (
	deviceAttr      = "device"
	clusterAttr     = "_replication_info"
	compilesForAttr = "_xla_compile_device_type"
)

// text returns op's string attribute of the given name, or "".
func text(op ir.Op, name string) string {
	s, _ := op.Attr(name).(ir.StringAttr)
	return string(s)
}

// annotate sets an attribute that op has no field for, or removes it if value is nil.
func annotate(op ir.Op, name string, value ir.Attribute) {
	op.SetExtraAttrs(op.ExtraAttrs().With(name, value))
}

// coreOf returns the core of its replica that op is placed on, if it is.
func coreOf(op ir.Op) (int, bool) {
	kind, core, ok := tfdevice.ParseDevice(text(op, deviceAttr))
	return core, ok && kind == tfdevice.CoreAlias
}
