package bytecode_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tfir/tfir/ir/bytecode"
)

func ExampleProducer() {
	data, err := os.ReadFile("../../mhlo/vhlo/testdata/program-1.17.0.mlirbc")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytecode.Is(data), bytecode.Producer(data))
	// Output: true StableHLO_v1.17.0
}
