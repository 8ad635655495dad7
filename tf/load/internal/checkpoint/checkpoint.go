// Package checkpoint reads TensorFlow's tensor bundles: an index file beside one or
// more shards of data.
package checkpoint

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/internal/modelfile"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/pb"
)

// Reader is an open checkpoint. Its tensors may be read concurrently.
type Reader struct {
	indexName string
	entries   map[string][]byte
	shards    []*shard
	limit     int64
	taken     atomic.Int64
}

type shard struct {
	name string
	file fs.File
	data io.ReaderAt
	size int64
}

// Open opens the checkpoint whose files' names begin with prefix. The reader gives
// limit bytes of tensors at most: a shard may be a sparse file, and its entries may overlap.
func Open(fsys fs.FS, prefix string, limit int64) (*Reader, error) {
	r := &Reader{indexName: prefix + ".index", limit: limit}
	index, err := modelfile.Read(fsys, r.indexName)
	if err != nil {
		return nil, err
	}
	meter := hostmemory.NewMeter()
	if r.entries, err = readTable(index, &meter); err != nil {
		return nil, fmt.Errorf("%s: %w", r.indexName, err)
	}
	var header pb.BundleHeader
	if err := r.lookup("", &header); err != nil {
		return nil, err
	}
	if header.GetBigEndian() {
		return nil, fault.Errorf(fault.ErrUnsupported, "%s: big-endian checkpoints are not supported", r.indexName)
	}
	for i := range header.GetNumShards() {
		s, err := openShard(fsys, fmt.Sprintf("%s.data-%05d-of-%05d", prefix, i, header.GetNumShards()), &meter)
		if err != nil {
			r.Close()
			return nil, err
		}
		r.shards = append(r.shards, s)
	}
	return r, nil
}

func openShard(fsys fs.FS, name string, meter *hostmemory.Meter) (*shard, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	s := &shard{name: name, file: file}
	if err := s.prepare(meter); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return s, nil
}

// prepare reads a shard whole, and counts it, if it cannot be read in pieces.
func (s *shard) prepare(meter *hostmemory.Meter) error {
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	var seekable bool
	s.size = info.Size()
	if s.data, seekable = s.file.(io.ReaderAt); seekable {
		return nil
	}
	// It is a member of a zip file, for one.
	if err := meter.Spend(s.size); err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	whole := make([]byte, s.size)
	s.data = bytes.NewReader(whole)
	_, err = io.ReadFull(s.file, whole)
	return err
}

// faultf describes damage to the shard, unless it is really some other kind of file.
func (s *shard) faultf(format string, args ...any) error {
	head := make([]byte, 64)
	n, _ := s.data.ReadAt(head, 0) // what could be read is all there is to go by
	return cmp.Or(modelfile.Foreign(s.name, head[:n]), errors.New(s.name+" "+fmt.Sprintf(format, args...)))
}

// Close closes the files. Tensors that were read stay valid.
func (r *Reader) Close() {
	for _, s := range r.shards {
		_ = s.file.Close() // it was only read
	}
}

func (r *Reader) lookup(key string, into proto.Message) error {
	value, ok := r.entries[key]
	if !ok {
		return fmt.Errorf("%s has no entry %q", r.indexName, key)
	}
	if err := modelfile.Unmarshal(value, into); err != nil {
		return fmt.Errorf("%s: entry %q: %w", r.indexName, key, err)
	}
	return nil
}

// Tensor reads the tensor with the given key and verifies its checksum.
func (r *Reader) Tensor(key string) (*tensor.Tensor, error) { return r.tensorIn(nil, key) }

// Allocator returns the memory for a tensor of numbers. A nil one stands for the heap.
type Allocator func(size int) []byte

func (r *Reader) tensorIn(allocate Allocator, key string) (*tensor.Tensor, error) {
	var entry pb.BundleEntry
	if err := r.lookup(key, &entry); err != nil {
		return nil, err
	}
	var t *tensor.Tensor
	var err error
	if len(entry.GetSlices()) > 0 {
		t, err = r.assemble(key, &entry)
	} else {
		t, err = r.read(allocate, &entry)
	}
	if err != nil {
		return nil, fmt.Errorf("tensor %q: %w", key, err)
	}
	return t, nil
}

// read allocates no more than the shard holds, whatever the entry declares.
func (r *Reader) read(allocate Allocator, entry *pb.BundleEntry) (*tensor.Tensor, error) {
	dtype, dims := entry.GetDtype().Storage(), entry.GetShape().Dims()
	offset, size := entry.GetOffset(), entry.GetSize()
	if dtype == tensor.Invalid {
		return nil, fault.Errorf(fault.ErrUnsupported, "elements of type %v are not supported", entry.GetDtype())
	}
	if err := dims.Check(); err != nil {
		return nil, err
	}
	if id := int(entry.GetShardId()); id < 0 || id >= len(r.shards) {
		return nil, fmt.Errorf("it is in shard %d, but there are %d", id, len(r.shards))
	}
	s := r.shards[entry.GetShardId()]
	if offset < 0 || size < 0 || size > s.size-offset {
		return nil, s.faultf("is truncated: it has %d bytes, and the tensor takes %d from byte %d", s.size, size, offset)
	}
	if dtype.IsPlain() && size != int64(dims.Len()*dtype.Size()) || size < int64(dims.Len()) {
		return nil, fmt.Errorf("%d bytes do not fit %v%v", size, dtype, dims)
	}
	if r.taken.Add(max(size, int64(dims.Len()*dtype.Size()))) > r.limit {
		return nil, fault.Errorf(fault.ErrLimit, "it takes the weights past the limit of %d bytes", r.limit)
	}
	if allocate == nil || !dtype.IsPlain() {
		allocate = func(size int) []byte { return make([]byte, size) }
	}
	data := allocate(int(size))
	if _, err := io.ReadFull(io.NewSectionReader(s.data, offset, size), data); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}

	if dtype == tensor.String {
		if strings, crc, ok := splitStrings(data, dims.Len()); ok && masked(crc) == entry.GetCrc32C() {
			return tensor.Wrap(strings, dims...)
		}
	} else if masked(checksum(data)) == entry.GetCrc32C() {
		return tensor.FromBytes(dtype, data, dims...)
	}
	return nil, s.faultf("is corrupt: the bytes do not match their checksum")
}

// splitStrings decodes n lengths, a checksum of those, and the n strings. The CRC
// that it returns covers all of them, with the lengths at a fixed width.
func splitStrings(data []byte, n int) (strings []string, crc uint32, ok bool) {
	c := cursor{rest: data}
	sizes := make([]uint64, n)
	var fixed []byte
	for i := range sizes {
		if sizes[i] = c.uvarint(); sizes[i] <= math.MaxUint32 {
			fixed = binary.LittleEndian.AppendUint32(fixed, uint32(sizes[i]))
		} else {
			fixed = binary.LittleEndian.AppendUint64(fixed, sizes[i])
		}
	}
	crc = checksum(fixed, c.rest)
	c.take(4)
	strings = make([]string, n)
	for i, size := range sizes {
		strings[i] = string(c.take(size))
	}
	return strings, crc, !c.failed
}
