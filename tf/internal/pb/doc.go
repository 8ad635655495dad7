// Package pb holds the parts of TensorFlow's file formats that import reads and export writes.
//
// The messages have TensorFlow's field numbers under a proto package and file
// names of our own, so that a program may also link TensorFlow's generated types.
// Generating the code needs protoc.
package pb

//go:generate go build -o protoc-gen-go google.golang.org/protobuf/cmd/protoc-gen-go
//go:generate protoc --plugin=./protoc-gen-go --proto_path=../../.. --go_out=paths=source_relative:../../.. tf/internal/pb/graph.proto tf/internal/pb/saved_model.proto tf/internal/pb/checkpoint.proto
//go:generate rm protoc-gen-go
