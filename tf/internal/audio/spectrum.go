package audio

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"gonum.org/v1/gonum/floats"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Windows cuts a signal into frames of Size samples, Stride apart.
type Windows struct{ Size, Stride int }

// transformSize is the power of two to which a frame is padded.
func (w Windows) transformSize() int { return 1 << bits.Len(uint(w.Size-1)) }

// Bins returns the number of frequencies in a frame's spectrum.
func (w Windows) Bins() int { return w.transformSize()/2 + 1 }

// Frames returns the number of whole frames in a signal.
func (w Windows) Frames(samples int) int {
	if samples < w.Size {
		return 0
	}
	return 1 + (samples-w.Size)/w.Stride
}

// Spectrogram returns the magnitudes, or their squares, by channel, frame and frequency, for
// a matrix with a column for each channel. The window is Hann's, and periodic.
func (w Windows) Spectrogram(m rows.Memory, threads kernel.Threads, signal *tensor.Tensor, squared bool) (*tensor.Tensor, error) {
	samples, channels := tensor.Data[float32](signal), signal.Shape()[1]
	dims := []int{channels, w.Frames(signal.Shape()[0]), w.Bins()}
	if err := rows.Reserve(m, tensor.F32, dims...); err != nil {
		return nil, err
	}
	out := make([]float32, tensor.Shape(dims).Len())
	if len(out) == 0 {
		return tensor.Wrap(out, dims...)
	}
	threads.Each(channels*dims[1], float64(len(out))*cyclesPerBin, func(first, end int) {
		a := w.analyzer()
		defer idleAnalyzers.Put(a)
		for f := first; f < end; f++ {
			channel, frame := f/dims[1], f%dims[1]
			row := out[f*dims[2]:][:dims[2]]
			for i, z := range a.spectrumOf(samples[frame*w.Stride*channels+channel:], channels) {
				if row[i] = float32(real(z)*real(z) + imag(z)*imag(z)); !squared {
					row[i] = float32(math.Sqrt(float64(row[i])))
				}
			}
		}
	})
	return tensor.Wrap(out, dims...)
}

const cyclesPerBin = 40

// analyzer transforms frames of one size. It works in f64, since in f32 the rounding
// error of a loud frequency would drown the quiet ones.
type analyzer struct {
	hann, frame []float64
	spectrum    []complex128
	transform   kernel.Routine
	scratch     []byte
}

// idleAnalyzers spares a run the sines and cosines, which cost more than its frames.
var idleAnalyzers sync.Pool

func (w Windows) analyzer() *analyzer {
	if a, ok := idleAnalyzers.Get().(*analyzer); ok && len(a.hann) == w.Size {
		return a
	}
	n := w.transformSize()
	a := &analyzer{hann: make([]float64, w.Size), frame: make([]float64, n), spectrum: make([]complex128, w.Bins())}
	for i := range a.hann {
		a.hann[i] = 0.5 - 0.5*math.Cos(2*math.Pi*float64(i)/float64(w.Size))
	}
	a.transform = kernel.Fourier{Length: []int{n}, Real: true}.Stages(tensor.F64, tensor.Shape{n})[0].Routine
	a.scratch = make([]byte, a.transform.Scratch)
	return a
}

// spectrumOf returns the spectrum of samples that lie a step apart, in memory that the next call reuses.
func (a *analyzer) spectrumOf(samples []float32, step int) []complex128 {
	for i, weight := range a.hann {
		a.frame[i] = weight * float64(samples[i*step])
	}
	a.transform.Run([]unsafe.Pointer{unsafe.Pointer(&a.spectrum[0]), unsafe.Pointer(&a.frame[0])}, a.scratch, 0, a.transform.Points)
	return a.spectrum
}

// Cepstrum describes mel-frequency cepstral coefficients: the first of the cosine transform
// of the logarithms of triangular filters, which lie evenly on the mel scale.
type Cepstrum struct {
	Low, High             float64 // in hertz
	Filters, Coefficients int
}

func mel(hertz float64) float64 { return 1127 * math.Log1p(hertz/700) }

// share says how a frequency's magnitude is divided between two neighbouring filters.
type share struct {
	upper int     // counted from 1, so that there is room for a filter below the first
	lower float64 // the part that the filter before it gets
}

// filterbank returns the shares of the frequencies from first on.
func (c Cepstrum) filterbank(bins int, rate float64) (first int, shares []share, err error) {
	binWidth := 0.5 * rate / float64(bins-1)
	if bins < 2 || rate <= 0 || c.High/binWidth >= float64(bins) {
		return 0, nil, fmt.Errorf("%d bins at a sample rate of %v do not reach %v Hz", bins, rate, c.High)
	}
	spacing := (mel(c.High) - mel(c.Low)) / float64(c.Filters+1)
	center := func(filter int) float64 { return mel(c.Low) + spacing*float64(filter) }
	first, upper := int(1.5+c.Low/binWidth), 1
	for bin := first; bin <= int(c.High/binWidth); bin++ {
		m := mel(float64(bin) * binWidth)
		for upper <= c.Filters && center(upper) < m {
			upper++
		}
		shares = append(shares, share{upper, (center(upper) - m) / spacing})
	}
	return first, shares, nil
}

// Of returns the coefficients for each frame of a spectrogram of squared magnitudes.
func (c Cepstrum) Of(m rows.Memory, spectrogram *tensor.Tensor, rate float64) (*tensor.Tensor, error) {
	const floor = 1e-12 // keeps the logarithm of silence finite
	dims := spectrogram.Shape()
	first, shares, err := c.filterbank(dims[2], rate)
	if err := cmp.Or(err, rows.Reserve(m, tensor.F32, dims[0], dims[1], c.Coefficients)); err != nil {
		return nil, err
	}
	cosines, scale := make([]float64, c.Coefficients*c.Filters), math.Sqrt(2/float64(c.Filters))
	for i := range cosines {
		cosines[i] = scale * math.Cos(float64(i/c.Filters)*math.Pi/float64(c.Filters)*(float64(i%c.Filters)+0.5))
	}
	out, energies := make([]float32, 0, dims[0]*dims[1]*c.Coefficients), make([]float64, c.Filters+2)
	for powers := range slices.Chunk(tensor.Data[float32](spectrogram), dims[2]) {
		clear(energies)
		for i, s := range shares {
			magnitude := math.Sqrt(float64(powers[first+i]))
			energies[s.upper-1] += magnitude * s.lower
			energies[s.upper] += magnitude - magnitude*s.lower
		}
		logs := energies[1 : c.Filters+1]
		for i, energy := range logs {
			logs[i] = math.Log(max(energy, floor))
		}
		for row := range slices.Chunk(cosines, c.Filters) {
			out = append(out, float32(floats.Dot(row, logs)))
		}
	}
	return tensor.Wrap(out, dims[0], dims[1], c.Coefficients)
}
