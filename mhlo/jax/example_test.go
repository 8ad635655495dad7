package jax_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tfir/tfir/mhlo/jax"
)

// The exported function has three arguments, and does not use the second.
func ExampleReadExported() {
	data, err := os.ReadFile("../../testdata/exports/platforms.jax")
	if err != nil {
		log.Fatal(err)
	}
	module, kept, err := jax.ReadExported(data)
	if err != nil {
		log.Fatal(err)
	}
	_, hasMain := module.Func("main")
	fmt.Println(hasMain, kept)
	// Output: true [0 2]
}
