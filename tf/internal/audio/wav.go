// Package audio holds the front end of speech models: WAV files, spectrograms and cepstra.
package audio

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// WAV is a recording of 16-bit samples.
type WAV struct {
	Rate     int32
	Channels int
	data     []byte // the channels are interleaved
}

const (
	chunkHeader = 8  // a name and a size
	formatSize  = 16 // the part of a format chunk that plain PCM has
	sampleSize  = 2
)

// ParseWAV reads a file of 16-bit PCM. The result shares file.
func ParseWAV(file []byte) (WAV, error) {
	if len(file) < 12 || string(file[:4]) != "RIFF" || string(file[8:12]) != "WAVE" {
		return WAV{}, errors.New("the contents are not a WAV file")
	}
	var w WAV
	for rest := file[12:]; len(rest) >= chunkHeader; {
		name, size := string(rest[:4]), int64(binary.LittleEndian.Uint32(rest[4:]))
		if rest = rest[chunkHeader:]; size > int64(len(rest)) {
			return WAV{}, fmt.Errorf("the WAV file is cut short: its %q chunk has %d of %d bytes", name, len(rest), size)
		}
		switch chunk := rest[:size]; {
		case name == "fmt ":
			if err := w.readFormat(chunk); err != nil {
				return WAV{}, err
			}
		case name == "data" && w.Channels > 0:
			w.data = chunk
			return w, nil
		}
		rest = rest[min(size+size%2, int64(len(rest))):]
	}
	return WAV{}, errors.New("the WAV file does not have a format chunk and then a data chunk")
}

func (w *WAV) readFormat(chunk []byte) error {
	if len(chunk) < formatSize {
		return fmt.Errorf("the WAV file's format chunk has %d bytes, want at least %d", len(chunk), formatSize)
	}
	word := func(offset int) int { return int(binary.LittleEndian.Uint16(chunk[offset:])) }
	w.Channels, w.Rate = word(2), int32(binary.LittleEndian.Uint32(chunk[4:]))
	if format, bits := word(0), word(14); format != 1 || bits != 8*sampleSize {
		return fmt.Errorf("the WAV file has %d-bit samples in format %d; only 16-bit PCM, format 1, can be read", bits, format)
	}
	if frame := word(12); w.Channels == 0 || frame != w.Channels*sampleSize {
		return fmt.Errorf("the WAV file has %d channels in frames of %d bytes", w.Channels, frame)
	}
	return nil
}

// Samples returns a matrix of samples in [-1, 1), with a column for each channel. Sizes
// that are negative are the recording's. It is padded with silence and with its last channel.
func (w WAV) Samples(m rows.Memory, length, channels int) (*tensor.Tensor, error) {
	recorded := len(w.data) / (w.Channels * sampleSize)
	if length < 0 {
		length = recorded
	}
	if channels < 0 {
		channels = w.Channels
	}
	if err := rows.Reserve(m, tensor.F32, length, channels); err != nil {
		return nil, err
	}
	out := make([]float32, length*channels)
	for c := range channels {
		data := w.data[min(min(c, w.Channels-1)*sampleSize, len(w.data)):]
		for i := range min(length, recorded) {
			out[i*channels+c] = float32(int16(binary.LittleEndian.Uint16(data[i*w.Channels*sampleSize:]))) / (1 << 15)
		}
	}
	return tensor.Wrap(out, length, channels)
}
