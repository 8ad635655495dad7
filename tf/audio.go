package tf

import (
	"fmt"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/audio"
	"github.com/tfir/tfir/tf/internal/text"
)

// DecodeWavOp reads a WAV file of 16-bit PCM into a matrix with a column for each channel.
// Unless they are -1, that is cut or padded to DesiredSamples and DesiredChannels.
type DecodeWavOp struct {
	ir.Operation
	Contents        *ir.Value
	DesiredChannels int       `ir:"desired_channels" default:"-1"`
	DesiredSamples  int       `ir:"desired_samples" default:"-1"`
	Audio           *ir.Value `ir:"result" tf:"=f32"`
	SampleRate      *ir.Value `ir:"result" tf:"=i32"`
}

// AudioSpectrogramOp gives the magnitudes of a short-time Fourier transform, by channel,
// frame and frequency. A frame has a Hann window, and is padded to a power of two.
type AudioSpectrogramOp struct {
	ir.Operation
	Input            *ir.Value
	WindowSize       int       `ir:"window_size"`
	Stride           int       `ir:"stride"`
	MagnitudeSquared bool      `ir:"magnitude_squared,optional"`
	Spectrogram      *ir.Value `ir:"result" tf:"=f32"`
}

// MfccOp gives the mel-frequency cepstral coefficients of a spectrogram of squared magnitudes.
type MfccOp struct {
	ir.Operation
	Spectrogram, SampleRate *ir.Value
	UpperFrequencyLimit     float32   `ir:"upper_frequency_limit" default:"4000"`
	LowerFrequencyLimit     float32   `ir:"lower_frequency_limit" default:"20"`
	FilterbankChannelCount  int       `ir:"filterbank_channel_count" default:"40"`
	DCTCoefficientCount     int       `ir:"dct_coefficient_count" default:"13"`
	Output                  *ir.Value `ir:"result" tf:"=f32"`
}

var (
	_ = ir.Define[DecodeWavOp]("tf.DecodeWav", ir.Pure)
	_ = ir.Define[AudioSpectrogramOp]("tf.AudioSpectrogram", ir.Pure)
	_ = ir.Define[MfccOp]("tf.Mfcc", ir.Pure)
)

func (op *DecodeWavOp) Infer() ([]*ir.Type, error) {
	samples := ir.Tensor(tensor.F32, max(op.DesiredSamples, ir.Dynamic), max(op.DesiredChannels, ir.Dynamic))
	return infers([]*ir.Type{samples, ir.Tensor(tensor.I32)}, ofStrings.expect("contents", op.Contents, 0))
}

func (op *DecodeWavOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	wav, err := audio.ParseWAV(text.Bytes(firstString(in[0])))
	if err != nil {
		return nil, err
	}
	samples, err := wav.Samples(env, op.DesiredSamples, op.DesiredChannels)
	return []*tensor.Tensor{samples, tensor.Scalar(wav.Rate)}, err
}

// Limits on attributes, far past any model's, that bound the tables of a transform.
const (
	maxWindowSize = 1 << 24
	maxFilters    = 1 << 12
)

func (op *AudioSpectrogramOp) windows() audio.Windows {
	return audio.Windows{Size: op.WindowSize, Stride: op.Stride}
}

func (op *AudioSpectrogramOp) Infer() ([]*ir.Type, error) {
	if op.WindowSize < 2 || op.WindowSize > maxWindowSize || op.Stride < 1 {
		return nil, fmt.Errorf("window_size %d must be from 2 to %d, and stride %d positive", op.WindowSize, maxWindowSize, op.Stride)
	}
	frames := op.Input.Type().Dim(0)
	if frames != ir.Dynamic {
		frames = op.windows().Frames(frames)
	}
	return infersOne(ir.Tensor(tensor.F32, op.Input.Type().Dim(1), frames, op.windows().Bins()), ofF32.expect("input", op.Input, 2))
}

func (op *AudioSpectrogramOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return yields(op.windows().Spectrogram(env, threads(env), in[0], op.MagnitudeSquared))
}

func (op *MfccOp) cepstrum() audio.Cepstrum {
	return audio.Cepstrum{
		Low: float64(op.LowerFrequencyLimit), High: float64(op.UpperFrequencyLimit),
		Filters: op.FilterbankChannelCount, Coefficients: op.DCTCoefficientCount,
	}
}

func (op *MfccOp) Infer() ([]*ir.Type, error) {
	c, t := op.cepstrum(), op.Spectrogram.Type()
	if c.Coefficients < 1 || c.Coefficients > c.Filters || c.Filters > maxFilters {
		return nil, fmt.Errorf("there are %d coefficients, want from 1 to the number of filters, %d, which is at most %d", c.Coefficients, c.Filters, maxFilters)
	}
	return infersOne(ir.Tensor(tensor.F32, t.Dim(0), t.Dim(1), c.Coefficients),
		ofF32.expect("spectrogram", op.Spectrogram, 3), ofI32.expect("sample_rate", op.SampleRate, 0),
		demand(c.Low >= 0 && c.High > c.Low, "the frequencies from %v to %v Hz are no range", c.Low, c.High))
}

func (op *MfccOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return yields(op.cepstrum().Of(env, in[0], in[1].FloatAt(0)))
}
