package main

import (
	"image"
	"math/rand/v2"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/dataset"
)

const (
	side    = 28 // of an image, in pixels
	classes = 10
)

// litSegments has the segments of a seven-segment display that show each digit.
var litSegments = [classes]string{"abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"}

// segments has the ends of each, in a figure that is 1 wide and 2 high.
var segments = map[rune]image.Rectangle{
	'a': image.Rect(0, 0, 1, 0), 'g': image.Rect(0, 1, 1, 1), 'd': image.Rect(0, 2, 1, 2),
	'f': image.Rect(0, 0, 0, 1), 'b': image.Rect(1, 0, 1, 1),
	'e': image.Rect(0, 1, 0, 2), 'c': image.Rect(1, 1, 1, 2),
}

// digits returns a data set of n images.
func digits(backend compute.Backend, seed uint64, n int) (*dataset.InMemoryDataset, error) {
	images, labels := drawDigits(seed, n)
	return dataset.InMemoryFromData(backend, "digits", []any{images}, []any{labels})
}

// drawDigits returns n noisy images of digits of random sizes and places, and their labels.
func drawDigits(seed uint64, n int) (images, labels *tensors.Tensor) {
	random := rand.New(rand.NewPCG(seed, 0))
	pixels, drawn := make([]float32, n*side*side), make([]int32, n)
	for i := range pixels {
		pixels[i] = 0.3 * float32(random.NormFloat64())
	}
	for i := range drawn {
		drawn[i] = random.Int32N(classes)
		left, top, width, height := 5+random.IntN(5), 2+random.IntN(5), 8+random.IntN(4), 7+random.IntN(3)
		for _, name := range litSegments[drawn[i]] {
			ends := segments[name]
			for y := top + ends.Min.Y*height; y <= top+ends.Max.Y*height+1; y++ {
				for x := left + ends.Min.X*width; x <= left+ends.Max.X*width+1; x++ {
					pixels[(i*side+y)*side+x]++
				}
			}
		}
	}
	return tensors.FromFlatDataAndDimensions(pixels, n, side, side, 1), tensors.FromFlatDataAndDimensions(drawn, n, 1)
}
