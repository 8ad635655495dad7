package tf

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/detect"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Suppression is the form of an op that picks at most MaxOutputSize of Boxes, by falling
// score, and drops each that overlaps a picked one by more than a threshold. A box is two
// opposite corners, y1, x1, y2, x2; overlap is the intersection over the union.
type Suppression struct {
	ir.Operation
	Boxes, Scores, MaxOutputSize *ir.Value
	SelectedIndices              *ir.Value `ir:"result" tf:"=i32"`
}

// NonMaxSuppressionOp has its threshold as an attribute.
type NonMaxSuppressionOp struct {
	Suppression
	IOUThreshold float32 `ir:"iou_threshold" default:"0.5"`
}

// NonMaxSuppressionV2Op has its threshold as an operand.
type NonMaxSuppressionV2Op struct {
	Suppression
	IOUThreshold *ir.Value
}

// NonMaxSuppressionV3Op picks only boxes that score above ScoreThreshold.
type NonMaxSuppressionV3Op struct {
	NonMaxSuppressionV2Op
	ScoreThreshold *ir.Value
}

// NonMaxSuppressionV4Op is [NonMaxSuppressionV3Op] that also counts the boxes, and may pad them with zeros.
type NonMaxSuppressionV4Op struct {
	NonMaxSuppressionV3Op
	PadToMaxOutputSize bool      `ir:"pad_to_max_output_size,optional"`
	ValidOutputs       *ir.Value `ir:"result" tf:"=i32"`
}

// NonMaxSuppressionV5Op is [NonMaxSuppressionV4Op] that also gives the scores. If SoftNMSSigma
// is positive, overlap lowers a box's score in place of dropping it.
type NonMaxSuppressionV5Op struct {
	NonMaxSuppressionV3Op
	SoftNMSSigma       *ir.Value
	PadToMaxOutputSize bool      `ir:"pad_to_max_output_size,optional"`
	SelectedScores     *ir.Value `ir:"result" tf:"T=f32"`
	ValidOutputs       *ir.Value `ir:"result" tf:"=i32"`
}

// NonMaxSuppressionWithOverlapsOp is [NonMaxSuppressionV3Op] for Boxes that are a square
// matrix of the overlap of each pair.
type NonMaxSuppressionWithOverlapsOp struct{ NonMaxSuppressionV3Op }

// CombinedNonMaxSuppressionOp suppresses within each class of each image, and gives the best
// MaxTotalSize boxes of all classes, padded with zeros. Scores is by image, place and class;
// Boxes has a box for each of those, or one for all classes.
type CombinedNonMaxSuppressionOp struct {
	ir.Operation
	Boxes, Scores                       *ir.Value
	MaxOutputSizePerClass, MaxTotalSize *ir.Value
	IOUThreshold, ScoreThreshold        *ir.Value
	PadPerClass                         bool      `ir:"pad_per_class,optional"` // pad no further than the classes could fill
	ClipBoxes                           bool      `ir:"clip_boxes" default:"true"`
	NmsedBoxes                          *ir.Value `ir:"result" tf:"=f32"`
	NmsedScores                         *ir.Value `ir:"result" tf:"=f32"`
	NmsedClasses                        *ir.Value `ir:"result" tf:"=f32"`
	ValidDetections                     *ir.Value `ir:"result" tf:"=i32"`
}

// CropAndResizeOp resamples each of Boxes, in which an image runs from 0 to 1, from the
// image that BoxInd names, to CropSize. Method is "bilinear" or "nearest".
type CropAndResizeOp struct {
	ir.Operation
	Image, Boxes, BoxInd, CropSize *ir.Value
	Method                         string    `ir:"method" default:"bilinear"`
	ExtrapolationValue             float32   `ir:"extrapolation_value,optional"`
	Crops                          *ir.Value `ir:"result" tf:"=f32"`
}

var (
	_ = ir.Define[NonMaxSuppressionOp]("tf.NonMaxSuppression", ir.Pure)
	_ = ir.Define[NonMaxSuppressionV2Op]("tf.NonMaxSuppressionV2", ir.Pure)
	_ = ir.Define[NonMaxSuppressionV3Op]("tf.NonMaxSuppressionV3", ir.Pure)
	_ = ir.Define[NonMaxSuppressionV4Op]("tf.NonMaxSuppressionV4", ir.Pure)
	_ = ir.Define[NonMaxSuppressionV5Op]("tf.NonMaxSuppressionV5", ir.Pure)
	_ = ir.Define[NonMaxSuppressionWithOverlapsOp]("tf.NonMaxSuppressionWithOverlaps", ir.Pure)
	_ = ir.Define[CombinedNonMaxSuppressionOp]("tf.CombinedNonMaxSuppression", ir.Pure)
	_ = ir.Define[CropAndResizeOp]("tf.CropAndResize", ir.Pure)
)

const (
	boxSize        = 4
	firstThreshold = 3 // the position among the operands of a [Suppression]
)

func float32s(x *tensor.Tensor) []float32 { return tensor.Data[float32](kernel.Convert(x, tensor.F32)) }

// check reports operands that do not fit, given how many columns Boxes must have.
func (op *Suppression) check(columns int) error {
	faults := []error{
		ofFloats.expect("boxes", op.Boxes, 2), ofFloats.expect("scores", op.Scores, 1), ofI32.expect("max_output_size", op.MaxOutputSize, 0),
		agree("the numbers of boxes and scores", op.Boxes.Type().Dim(0), op.Scores.Type().Dim(0)),
		agree("the columns that boxes has and needs", op.Boxes.Type().Dim(1), columns),
	}
	for i := firstThreshold; i < op.NumOperands(); i++ {
		faults = append(faults, ofFloats.expect("a threshold", op.OperandAt(i), 0))
	}
	return cmp.Or(faults...)
}

// selected returns the type of SelectedIndices.
func (op *Suppression) selected(padded bool) *ir.Type {
	if padded {
		return ir.Tensor(tensor.I32, knownSize(op.MaxOutputSize, 0))
	}
	return ir.Tensor(tensor.I32, ir.Dynamic)
}

func (op *Suppression) Infer() ([]*ir.Type, error) {
	return infersOne(op.selected(false), op.check(boxSize))
}

// suppression reads the scalars: the limit, and as many as there are of the overlap, the score and sigma.
func suppression(limit *tensor.Tensor, thresholds []*tensor.Tensor) detect.Suppression {
	s := detect.Suppression{Limit: firstInt(limit), MinScore: -math.MaxFloat32}
	for i, field := range []*float32{&s.MaxOverlap, &s.MinScore, &s.Sigma}[:len(thresholds)] {
		*field = float32(thresholds[i].FloatAt(0))
	}
	return s
}

func checkSuppression(s detect.Suppression) error {
	return cmp.Or(demand(s.MaxOverlap >= 0 && s.MaxOverlap <= 1, "iou_threshold is %v, and must be in [0, 1]", s.MaxOverlap),
		demand(s.Sigma >= 0, "soft_nms_sigma is %v, and must not be negative", s.Sigma))
}

// suppress returns the indices and scores of the boxes picked, and their number.
func suppress(env *ir.Env, in []*tensor.Tensor, padded bool) ([]*tensor.Tensor, error) {
	s := suppression(in[2], in[firstThreshold:])
	if err := checkSuppression(s); err != nil {
		return nil, err
	}
	return pickBoxes(env, s, in[1], detect.IoU(float32s(in[0]), boxSize), padded)
}

func pickBoxes(env *ir.Env, s detect.Suppression, scores *tensor.Tensor, overlap detect.Overlap, padded bool) ([]*tensor.Tensor, error) {
	if s.Limit < 0 {
		return nil, fmt.Errorf("max_output_size is %d, and must not be negative", s.Limit)
	}
	picked := s.Pick(float32s(scores), 1, overlap)
	n := len(picked)
	if padded {
		n = s.Limit
	}
	if err := rows.Reserve(env, tensor.F64, n); err != nil {
		return nil, err
	}
	indices, kept := make([]int32, n), make([]float32, n)
	for i, p := range picked {
		indices[i], kept[i] = p.Box, p.Score
	}
	return []*tensor.Tensor{tensor.Vector(indices...), kernel.Convert(tensor.Vector(kept...), scores.DType()), tensor.Scalar(int32(len(picked)))}, nil
}

// onlyIndices keeps the first of the results of [suppress].
func onlyIndices(out []*tensor.Tensor, err error) ([]*tensor.Tensor, error) {
	return out[:min(len(out), 1)], err
}

func (op *NonMaxSuppressionOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return onlyIndices(suppress(env, []*tensor.Tensor{in[0], in[1], in[2], tensor.Scalar(op.IOUThreshold)}, false))
}

func (op *NonMaxSuppressionV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return onlyIndices(suppress(env, in, false))
}

func (op *NonMaxSuppressionV4Op) Infer() ([]*ir.Type, error) {
	return infers([]*ir.Type{op.selected(op.PadToMaxOutputSize), ir.Tensor(tensor.I32)}, op.check(boxSize))
}

func (op *NonMaxSuppressionV4Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	out, err := suppress(env, in, op.PadToMaxOutputSize)
	if err != nil {
		return nil, err
	}
	return []*tensor.Tensor{out[0], out[2]}, nil
}

func (op *NonMaxSuppressionV5Op) Infer() ([]*ir.Type, error) {
	t := op.selected(op.PadToMaxOutputSize)
	return infers([]*ir.Type{t, t.WithElem(op.Scores.Type().Elem()), ir.Tensor(tensor.I32)}, op.check(boxSize))
}

func (op *NonMaxSuppressionV5Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return suppress(env, in, op.PadToMaxOutputSize)
}

func (op *NonMaxSuppressionWithOverlapsOp) Infer() ([]*ir.Type, error) {
	return infersOne(op.selected(false), op.check(op.Scores.Type().Dim(0)))
}

func (op *NonMaxSuppressionWithOverlapsOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	overlaps, n := float32s(in[0]), in[1].Len()
	overlap := func(a, b int32) float32 { return overlaps[int(a)*n+int(b)] }
	return onlyIndices(pickBoxes(env, suppression(in[2], in[firstThreshold:]), in[1], overlap, false))
}

// size returns how many boxes each image gets, which is unknown if what it depends on is.
func (op *CombinedNonMaxSuppressionOp) size(perClass, total, classes int) int {
	switch {
	case !op.PadPerClass:
		return total
	case min(perClass, classes) < 0:
		return ir.Dynamic
	}
	return min(total, perClass*classes)
}

func (op *CombinedNonMaxSuppressionOp) Infer() ([]*ir.Type, error) {
	boxes, scores := op.Boxes.Type(), op.Scores.Type()
	t := ir.Tensor(tensor.F32, scores.Dim(0), op.size(knownSize(op.MaxOutputSizePerClass, 0), knownSize(op.MaxTotalSize, 0), scores.Dim(2)))
	_, byClass := ir.MeetDim(boxes.Dim(2), scores.Dim(2))
	return infers([]*ir.Type{withColumns(t, boxSize), t, t, ir.Tensor(tensor.I32, scores.Dim(0))},
		ofF32.expect("boxes", op.Boxes, 4), ofF32.expect("scores", op.Scores, 3),
		ofI32.expectAll("a size", []*ir.Value{op.MaxOutputSizePerClass, op.MaxTotalSize}, 0),
		ofF32.expectAll("a threshold", []*ir.Value{op.IOUThreshold, op.ScoreThreshold}, 0),
		agree("the images of boxes and scores", boxes.Dim(0), scores.Dim(0)), agree("the places of boxes and scores", boxes.Dim(1), scores.Dim(1)),
		demand(byClass || boxes.Dim(2) == 1, "boxes %v must have one box for each class of scores %v, or one for all", boxes, scores),
		agree("the columns that boxes has and needs", boxes.Dim(3), boxSize))
}

func (op *CombinedNonMaxSuppressionOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	s, images, classes := suppression(in[2], in[4:]), in[1].Shape()[0], in[1].Shape()[2]
	size := op.size(s.Limit, firstInt(in[3]), classes)
	if err := cmp.Or(demand(min(s.Limit, firstInt(in[3])) > 0, "max_output_size_per_class and max_total_size must be positive"),
		checkSuppression(s), rows.Reserve(env, tensor.F32, images, size, boxSize)); err != nil {
		return nil, err
	}
	corners, scores, labels := make([]float32, images*size*boxSize), make([]float32, images*size), make([]float32, images*size)
	counts := make([]int32, images)
	for image := range counts {
		own := func(x *tensor.Tensor) []float32 { return tensor.Data[float32](x)[image*rows.Width(x):][:rows.Width(x)] }
		found := s.PickByClass(own(in[0]), own(in[1]), classes, in[0].Shape()[2] == 1)
		counts[image] = int32(min(len(found), size))
		for i, d := range found[:counts[image]] {
			at := image*size + i
			scores[at], labels[at] = d.Score, float32(d.Class)
			copy(corners[at*boxSize:], d.Corners)
		}
	}
	for i := 0; op.ClipBoxes && i < len(corners); i++ {
		corners[i] = min(max(corners[i], 0), 1)
	}
	return []*tensor.Tensor{
		tensor.Of(corners, images, size, boxSize), tensor.Of(scores, images, size), tensor.Of(labels, images, size), tensor.Vector(counts...),
	}, nil
}

func (op *CropAndResizeOp) Infer() ([]*ir.Type, error) {
	boxes := op.Boxes.Type()
	t := ir.Tensor(tensor.F32, boxes.Dim(0), knownSize(op.CropSize, 0), knownSize(op.CropSize, 1), op.Image.Type().Dim(3))
	return infersOne(t, ofReals.expect("image", op.Image, 4), ofF32.expect("boxes", op.Boxes, 2), ofI32.expect("box_ind", op.BoxInd, 1),
		ofI32.expect("crop_size", op.CropSize, 1), agree("the sizes that crop_size has and needs", op.CropSize.Type().Dim(0), 2),
		agree("the lengths of boxes and box_ind", boxes.Dim(0), op.BoxInd.Type().Dim(0)),
		agree("the columns that boxes has and needs", boxes.Dim(1), boxSize), expectChoice("method", op.Method, "bilinear", "nearest"))
}

func (op *CropAndResizeOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	size := in[3].Ints()
	crops := detect.Crops{Height: size[0], Width: size[1], Nearest: op.Method == "nearest", Outside: op.ExtrapolationValue}
	return yields(crops.Of(env, in[0], tensor.Data[float32](in[1]), kernel.Indices(in[2])))
}
