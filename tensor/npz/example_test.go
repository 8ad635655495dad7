package npz_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tensor/npz"
)

func Example() {
	var archive bytes.Buffer
	if err := npz.Write(&archive, map[string]*tensor.Tensor{"ids": tensor.Vector[int32](7, 8, 9)}); err != nil {
		log.Fatal(err)
	}
	arrays, err := npz.Read(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(arrays["ids"])
	// Output: i32[3] [7 8 9]
}
