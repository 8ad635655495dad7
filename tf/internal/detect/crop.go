package detect

import (
	"cmp"
	"errors"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Crops resamples boxes of images to one size.
type Crops struct {
	Height, Width int
	Nearest       bool    // or else bilinear
	Outside       float32 // the value of what lies outside the image
}

// sample is where a row or column of a crop lies between two of the image.
type sample struct {
	before, after int // offsets in the image, negative if it is outside
	fraction      float32
}

// place spreads samples from one edge of a box to the other, along n pixels that lie stride apart.
func (c Crops) place(samples []sample, from, to float32, n, stride int) {
	last := float32(n - 1)
	step := (to - from) * last / float32(max(len(samples)-1, 1))
	for i := range samples {
		at := float32(from*last) + float32(float32(i)*step) // rounded apart, since the edge decides
		if len(samples) == 1 {
			at = 0.5 * (from + to) * last
		}
		if !(at >= 0 && at <= last) {
			samples[i].before = -1
			continue
		}
		before, after := math.Floor(float64(at)), math.Ceil(float64(at))
		if c.Nearest {
			before = math.Round(float64(at))
		}
		samples[i] = sample{int(before) * stride, int(after) * stride, at - float32(before)}
	}
}

// Of returns a crop of images[owners[i]] for each of the boxes, in which an image runs from 0 to 1.
func (c Crops) Of(m rows.Memory, images *tensor.Tensor, boxes []float32, owners []int64) (*tensor.Tensor, error) {
	dims := images.Shape()
	height, width, depth := dims[1], dims[2], dims[3]
	if min(height, width, c.Height, c.Width) <= 0 {
		return nil, errors.New("the sizes of the image and the crop must be positive")
	}
	if err := cmp.Or(rows.CheckRange("box_ind", owners, dims[0]), rows.Reserve(m, tensor.F64, max(len(owners), 1), c.Height, c.Width, max(depth, 3))); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(boxes, func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }) {
		return nil, errors.New("the boxes must be finite")
	}
	result := tensor.Zeros(tensor.F32, len(owners), c.Height, c.Width, depth)
	out, pixels := tensor.Data[float32](result), tensor.Data[float32](kernel.Convert(images, tensor.F32))
	ys, xs := make([]sample, c.Height), make([]sample, c.Width)
	for i, owner := range owners {
		box, image := boxes[4*i:], pixels[int(owner)*rows.Width(images):]
		c.place(ys, box[0], box[2], height, width*depth)
		c.place(xs, box[1], box[3], width, depth)
		for _, y := range ys {
			c.resample(out[:c.Width*depth], image, y, xs, depth)
			out = out[c.Width*depth:]
		}
	}
	return result, nil
}

// resample fills one row of a crop.
func (c Crops) resample(row, image []float32, y sample, xs []sample, depth int) {
	for i, x := range xs {
		pixel := row[i*depth:][:depth]
		switch {
		case y.before < 0 || x.before < 0:
			for d := range pixel {
				pixel[d] = c.Outside
			}
		case c.Nearest:
			copy(pixel, image[y.before+x.before:])
		default:
			topLeft, topRight := image[y.before+x.before:][:depth], image[y.before+x.after:][:depth]
			bottomLeft, bottomRight := image[y.after+x.before:][:depth], image[y.after+x.after:][:depth]
			for d := range pixel {
				top := topLeft[d] + (topRight[d]-topLeft[d])*x.fraction
				bottom := bottomLeft[d] + (bottomRight[d]-bottomLeft[d])*x.fraction
				pixel[d] = top + (bottom-top)*y.fraction
			}
		}
	}
}
