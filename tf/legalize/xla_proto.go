package legalize

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfir/tfir/internal/protoint"
	"github.com/tfir/tfir/mhlo"
)

// intFields holds the integers of one of XLA's messages, by the numbers that
// xla_data.proto gives the fields.
type intFields protoint.Fields

// readDimensionNumbers reads the attribute of that name, in which the fields are integers or lists of them.
func readDimensionNumbers(message string) (intFields, error) {
	fields, err := protoint.Read(message)
	if err != nil {
		return nil, fmt.Errorf("dimension_numbers is no serialized message: %w", err)
	}
	return intFields(fields), nil
}

func (f intFields) one(number protowire.Number) int { return protoint.Fields(f).One(number) }

func (f intFields) dot() mhlo.DotDimensionNumbers {
	return mhlo.DotDimensionNumbers{LHSContracting: f[1], RHSContracting: f[2], LHSBatching: f[3], RHSBatching: f[4]}
}

func (f intFields) conv() mhlo.ConvDimensionNumbers {
	return mhlo.ConvDimensionNumbers{
		InputBatch: f.one(7), InputFeature: f.one(8), InputSpatial: f[11],
		KernelInputFeature: f.one(3), KernelOutputFeature: f.one(4), KernelSpatial: f[6],
		OutputBatch: f.one(9), OutputFeature: f.one(10), OutputSpatial: f[12],
	}
}

func (f intFields) gather() mhlo.GatherDimensionNumbers {
	return mhlo.GatherDimensionNumbers{
		OffsetDims: f[1], CollapsedSliceDims: f[2], StartIndexMap: f[3], IndexVectorDim: f.one(4),
		OperandBatchingDims: f[5], StartIndicesBatchingDims: f[6],
	}
}

func (f intFields) scatter() mhlo.ScatterDimensionNumbers {
	return mhlo.ScatterDimensionNumbers{
		UpdateWindowDims: f[1], InsertedWindowDims: f[2], ScatterDimsToOperandDims: f[3], IndexVectorDim: f.one(4),
		InputBatchingDims: f[5], ScatterIndicesBatchingDims: f[6],
	}
}
