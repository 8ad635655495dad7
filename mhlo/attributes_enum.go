package mhlo

import "github.com/tfir/tfir/ir"

// ComparisonDirection says what a comparison asks.
type ComparisonDirection uint8

// The values of [ComparisonDirection].
const (
	EQ ComparisonDirection = iota
	NE
	GE
	GT
	LE
	LT
)

var comparisonDirections = ir.DefineEnum[ComparisonDirection]("mhlo<comparison_direction>", "EQ", "NE", "GE", "GT", "LE", "LT")

// AppendAttr implements [ir.Attribute].
func (c ComparisonDirection) AppendAttr(dst []byte) []byte {
	return comparisonDirections.Append(dst, c)
}

// String returns the name that MLIR text has.
func (c ComparisonDirection) String() string { return comparisonDirections.Name(c) }

// ComparisonType says which order a comparison uses. The zero value leaves
// that to the element type.
type ComparisonType uint8

// The values of [ComparisonType].
const (
	CompareNoType ComparisonType = iota
	CompareFloat
	CompareTotalOrder
	CompareSigned
	CompareUnsigned
)

var comparisonTypes = ir.DefineEnum[ComparisonType]("mhlo<comparison_type>", "NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED")

// AppendAttr implements [ir.Attribute].
func (c ComparisonType) AppendAttr(dst []byte) []byte { return comparisonTypes.Append(dst, c) }

// String returns the name that MLIR text has.
func (c ComparisonType) String() string { return comparisonTypes.Name(c) }

// Precision is how exactly an accelerator should multiply an operand.
type Precision uint8

// The values of [Precision].
const (
	PrecisionDefault Precision = iota
	PrecisionHigh
	PrecisionHighest
	PrecisionPackedNibble
)

var precisions = ir.DefineEnum[Precision]("mhlo<precision>", "DEFAULT", "HIGH", "HIGHEST", "PACKED_NIBBLE")

// AppendAttr implements [ir.Attribute].
func (p Precision) AppendAttr(dst []byte) []byte { return precisions.Append(dst, p) }

// String returns the name that MLIR text has.
func (p Precision) String() string { return precisions.Name(p) }

// FFTType selects a forward or inverse transform, of complex or real signals.
type FFTType uint8

// The values of [FFTType].
const (
	FFTForward FFTType = iota
	FFTInverse
	FFTReal
	FFTInverseReal
)

var fftTypes = ir.DefineEnum[FFTType]("mhlo<fft_type>", "FFT", "IFFT", "RFFT", "IRFFT")

// AppendAttr implements [ir.Attribute].
func (f FFTType) AppendAttr(dst []byte) []byte { return fftTypes.Append(dst, f) }

// String returns the name that MLIR text has.
func (f FFTType) String() string { return fftTypes.Name(f) }

// RNGAlgorithm is a generator of random bits.
type RNGAlgorithm uint8

// The values of [RNGAlgorithm].
const (
	RNGDefault RNGAlgorithm = iota
	RNGThreeFry
	RNGPhilox
)

var rngAlgorithms = ir.DefineEnum[RNGAlgorithm]("mhlo.rng_algorithm", "DEFAULT", "THREE_FRY", "PHILOX")

// AppendAttr implements [ir.Attribute].
func (r RNGAlgorithm) AppendAttr(dst []byte) []byte { return rngAlgorithms.Append(dst, r) }

// String returns the name that MLIR text has.
func (r RNGAlgorithm) String() string { return rngAlgorithms.Name(r) }

// RNGDistribution is a distribution of random numbers.
type RNGDistribution uint8

// The values of [RNGDistribution].
const (
	RNGUniform RNGDistribution = iota
	RNGNormal
)

var rngDistributions = ir.DefineEnum[RNGDistribution]("mhlo.rng_distribution", "UNIFORM", "NORMAL")

// AppendAttr implements [ir.Attribute].
func (r RNGDistribution) AppendAttr(dst []byte) []byte { return rngDistributions.Append(dst, r) }

// String returns the name that MLIR text has.
func (r RNGDistribution) String() string { return rngDistributions.Name(r) }

// TransposeKind says how a triangular solve reads its matrix.
type TransposeKind uint8

// The values of [TransposeKind].
const (
	TransposeInvalid TransposeKind = iota
	NoTranspose
	Transposed
	Adjoint
)

var transposeKinds = ir.DefineEnum[TransposeKind]("mhlo<transpose>", "TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT")

// AppendAttr implements [ir.Attribute].
func (t TransposeKind) AppendAttr(dst []byte) []byte { return transposeKinds.Append(dst, t) }

// String returns the name that MLIR text has.
func (t TransposeKind) String() string { return transposeKinds.Name(t) }

// AccuracyMode says how a [ResultAccuracy] is meant.
type AccuracyMode uint8

// The values of [AccuracyMode].
const (
	AccuracyDefault AccuracyMode = iota
	AccuracyHighest
	AccuracyTolerance
)

var accuracyModes = ir.DefineEnum[AccuracyMode]("mhlo.result_accuracy_mode", "DEFAULT", "HIGHEST", "TOLERANCE")

// AppendAttr implements [ir.Attribute].
func (a AccuracyMode) AppendAttr(dst []byte) []byte { return accuracyModes.Append(dst, a) }

// String returns the name that MLIR text has.
func (a AccuracyMode) String() string { return accuracyModes.Name(a) }

// CustomCallSchedule asks for a custom call to run early or late.
type CustomCallSchedule uint8

// The values of [CustomCallSchedule].
const (
	ScheduleNone CustomCallSchedule = iota
	ScheduleLatest
	ScheduleEarliest
)

var customCallSchedules = ir.DefineEnum[CustomCallSchedule]("mhlo<custom_call_schedule>", "NONE", "LATEST", "EARLIEST")

// AppendAttr implements [ir.Attribute].
func (c CustomCallSchedule) AppendAttr(dst []byte) []byte { return customCallSchedules.Append(dst, c) }

// String returns the name that MLIR text has.
func (c CustomCallSchedule) String() string { return customCallSchedules.Name(c) }

// DomainKind is what the ops inside a domain have in common.
type DomainKind uint8

// The values of [DomainKind].
const (
	DomainSharding DomainKind = iota
)

var domainKinds = ir.DefineEnum[DomainKind]("mhlo<kind>", "sharding")

// AppendAttr implements [ir.Attribute].
func (d DomainKind) AppendAttr(dst []byte) []byte { return domainKinds.Append(dst, d) }

// String returns the name that MLIR text has.
func (d DomainKind) String() string { return domainKinds.Name(d) }

// FusionKind is the form of an XLA fusion.
type FusionKind uint8

// The values of [FusionKind].
const (
	FusionLoop FusionKind = iota
	FusionInput
	FusionOutput
	FusionCustom
)

var fusionKinds = ir.DefineEnum[FusionKind]("mhlo<fusion_kind>", "kLoop", "kInput", "kOutput", "kCustom")

// AppendAttr implements [ir.Attribute].
func (f FusionKind) AppendAttr(dst []byte) []byte { return fusionKinds.Append(dst, f) }

// String returns the name that MLIR text has.
func (f FusionKind) String() string { return fusionKinds.Name(f) }
