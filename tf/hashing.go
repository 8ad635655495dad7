package tf

import (
	"encoding/binary"
	"fmt"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/text"
)

// HashBuckets is the form of an op that takes a hash of each string modulo NumBuckets.
type HashBuckets struct {
	ir.Operation
	Input      *ir.Value
	NumBuckets int64     `ir:"num_buckets"`
	Output     *ir.Value `ir:"result" tf:"=i64"`
}

type (
	// StringToHashBucketFastOp hashes with FarmHash.
	StringToHashBucketFastOp struct{ HashBuckets }
	// StringToHashBucketOp hashes with MurmurHash.
	StringToHashBucketOp struct{ HashBuckets }
	// StringToHashBucketStrongOp hashes with SipHash, under a Key of two words.
	StringToHashBucketStrongOp struct {
		HashBuckets
		Key []int64 `ir:"key,list"`
	}
)

// FingerprintOp gives eight bytes of FarmHash for each slice of Data. Method is "farmhash64".
type FingerprintOp struct {
	ir.Operation
	Data, Method *ir.Value
	Fingerprint  *ir.Value `ir:"result" tf:"=ui8"`
}

var (
	_ = ir.Define[StringToHashBucketFastOp]("tf.StringToHashBucketFast", ir.Pure)
	_ = ir.Define[StringToHashBucketOp]("tf.StringToHashBucket", ir.Pure)
	_ = ir.Define[StringToHashBucketStrongOp]("tf.StringToHashBucketStrong", ir.Pure)
	_ = ir.Define[FingerprintOp]("tf.Fingerprint", ir.Pure)
)

func (op *HashBuckets) Infer() ([]*ir.Type, error) {
	return perString(op.Input, tensor.I64, demand(op.NumBuckets > 0, "num_buckets is %d, and must be positive", op.NumBuckets))
}

func (op *HashBuckets) buckets(env *ir.Env, x *tensor.Tensor, hash func(string) uint64) ([]*tensor.Tensor, error) {
	return mapStrings(env, x, func(s string) int64 { return int64(hash(s) % uint64(op.NumBuckets)) })
}

func (op *StringToHashBucketFastOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.buckets(env, in[0], text.Fingerprint)
}

func (op *StringToHashBucketOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.buckets(env, in[0], text.Murmur)
}

func (op *StringToHashBucketStrongOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if len(op.Key) != 2 {
		return nil, fmt.Errorf("the key has %d words, want 2", len(op.Key))
	}
	return op.buckets(env, in[0], func(s string) uint64 { return text.KeyedHash(uint64(op.Key[0]), uint64(op.Key[1]), s) })
}

const fingerprintSize = 8

func (op *FingerprintOp) Infer() ([]*ir.Type, error) {
	return infersOne(ir.Tensor(tensor.U8, op.Data.Type().Dim(0), fingerprintSize),
		ofAnything.expectRows("data", op.Data), ofStrings.expect("method", op.Method, 0))
}

func (op *FingerprintOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := expectChoice("method", firstString(in[1]), "farmhash64"); err != nil {
		return nil, err
	}
	n, data := in[0].Shape()[0], in[0].Bytes()
	if in[0].DType() == tensor.String {
		// Each string is hashed, and then, if a slice has several, their hashes.
		if data = fingerprints(tensor.Data[string](in[0])); rows.Width(in[0]) <= 1 && len(data) > 0 {
			return yields(tensor.Wrap(data, n, fingerprintSize))
		}
	}
	all, pieces := string(data), make([]string, n)
	for i := range pieces {
		pieces[i] = all[i*(len(all)/n):][:len(all)/n]
	}
	return yields(tensor.Wrap(fingerprints(pieces), n, fingerprintSize))
}

func fingerprints(all []string) []byte {
	out := make([]byte, 0, len(all)*fingerprintSize)
	for _, s := range all {
		out = binary.LittleEndian.AppendUint64(out, text.Fingerprint(s))
	}
	return out
}
