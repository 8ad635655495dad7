package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/internal/pb"
)

func isSavedModel(base string) bool { return base == "saved_model.pb" || base == "saved_model.pbtxt" }

// findSavedModel returns the graph file in dir or in its highest numbered version.
func findSavedModel(fsys fs.FS, dir string) (string, error) {
	for range 2 {
		entries, err := fs.ReadDir(fsys, dir)
		if err != nil {
			return "", err
		}
		latest, highest := "", int64(-1)
		for _, entry := range entries {
			if isSavedModel(entry.Name()) {
				return path.Join(dir, entry.Name()), nil
			}
			if version, err := strconv.ParseInt(entry.Name(), 10, 64); err == nil && version > highest && !entry.Type().IsRegular() {
				latest, highest = entry.Name(), version
			}
		}
		if latest == "" {
			break
		}
		dir = path.Join(dir, latest)
	}
	return "", fmt.Errorf("%s is not a SavedModel: saved_model.pb: %w", dir, fs.ErrNotExist)
}

func importSavedModel(fsys fs.FS, name string, options Options) (*Model, error) {
	var saved pb.SavedModel
	if err := readMessage(fsys, name, "SavedModel", &saved); err != nil {
		return nil, err
	}
	meta, err := selectGraph(saved.GetMetaGraphs(), options.Tags)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	assets, err := readAssets(fsys, name, meta)
	if err != nil {
		return nil, err
	}
	im, err := newImporter(meta.GetGraphDef())
	if err == nil {
		err = im.addMetaGraph(meta, options)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	variables := &savedVariables{
		im: im, meta: meta, fsys: fsys, prefix: path.Join(path.Dir(name), "variables/variables"),
		allocate: options.Allocate, limit: cmp.Or(options.MaxMemory, ir.DefaultMaxMemory()),
	}
	defer variables.close()
	if err := im.freezeVariables(variables); err != nil {
		return nil, err
	}
	tables, err := variables.tables()
	if err != nil {
		return nil, err
	}
	model := im.finish(im.initializer(tables))
	model.Assets = assets
	return model, nil
}

func selectGraph(graphs []*pb.MetaGraph, tags []string) (*pb.MetaGraph, error) {
	switch {
	case len(graphs) == 0:
		return nil, errors.New("it has no graph: it is truncated or not a SavedModel")
	case len(tags) == 0 && len(graphs) == 1:
		return graphs[0], nil
	case len(tags) == 0:
		tags = []string{"serve"}
	}
	asSet := func(tags []string) []string { return slices.Compact(slices.Sorted(slices.Values(tags))) }
	var offered [][]string
	for _, meta := range graphs {
		own := meta.GetMetaInfoDef().GetTags()
		if slices.Equal(asSet(own), asSet(tags)) {
			return meta, nil
		}
		offered = append(offered, own)
	}
	return nil, fault.Errorf(fault.ErrBadInput, "no graph has the tags %q; there are graphs for %q", tags, offered)
}

func (im *importer) addMetaGraph(meta *pb.MetaGraph, options Options) error {
	if err := im.addMainOp(mainOps(meta)); err != nil {
		return err
	}
	if len(options.Fetches) > 0 {
		return im.addFeedsAndFetches(options.Feeds, options.Fetches)
	}
	for _, name := range slices.Sorted(maps.Keys(meta.GetSignatureDef())) {
		if name == InitializerName {
			continue
		}
		e := &entry{Signature: &Signature{Name: name}}
		if e.Err = im.describe(e, meta.GetSignatureDef()[name]); e.Err == nil {
			e.Err = im.build(e)
		}
		im.entries = append(im.entries, e)
	}
	if len(im.entries) == 0 {
		return errors.New("it has no signatures; save it with some, or name the tensors to feed and fetch")
	}
	return nil
}

// describe fills in e from a signature's definition.
func (im *importer) describe(e *entry, def *pb.Signature) (err error) {
	if e.Inputs, e.feeds, err = im.ports(def.GetInputs()); err != nil {
		return fmt.Errorf("input %w", err)
	}
	if e.Outputs, e.fetches, err = im.ports(def.GetOutputs()); err != nil {
		return fmt.Errorf("output %w", err)
	}
	return nil
}

func (im *importer) ports(infos map[string]*pb.TensorInfo) ([]Port, []edge, error) {
	var ports []Port
	var edges []edge
	infos, err := denseParts(infos)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(infos)) {
		info := infos[name]
		from, err := im.graph.tensor(info.GetName())
		if err != nil {
			return nil, nil, fmt.Errorf("%q: %w", name, err)
		}
		typ, err := tensorType(info.GetDtype(), info.GetTensorShape())
		if err != nil {
			return nil, nil, fmt.Errorf("%q: %w", name, err)
		}
		ports, edges = append(ports, Port{name, typ}), append(edges, from)
	}
	return ports, edges, nil
}

// denseParts returns infos with the parts of each sparse or composite tensor in its place.
func denseParts(infos map[string]*pb.TensorInfo) (map[string]*pb.TensorInfo, error) {
	parts := map[string]*pb.TensorInfo{}
	for _, name := range slices.Sorted(maps.Keys(infos)) {
		info := infos[name]
		own := map[string]*pb.TensorInfo{}
		for i, component := range info.GetCompositeTensor().GetComponents() {
			own[name+"/"+strconv.Itoa(i)] = component
		}
		if sparse := info.GetCooSparse(); sparse != nil {
			part := func(suffix, tensor string, dtype pb.DataType, rank int) {
				shape := &pb.Shape{Dim: slices.Repeat([]*pb.Shape_Dim{{Size: ir.Dynamic}}, rank)}
				own[name+suffix] = &pb.TensorInfo{Name: tensor, Dtype: dtype, TensorShape: shape}
			}
			part("/indices", sparse.GetIndicesTensorName(), pb.DataType_DT_INT64, 2)
			part("/values", sparse.GetValuesTensorName(), info.GetDtype(), 1)
			part("/dense_shape", sparse.GetDenseShapeTensorName(), pb.DataType_DT_INT64, 1)
		}
		if len(own) == 0 {
			own[name] = info
		}
		for name, part := range own {
			if parts[name] != nil {
				return nil, fmt.Errorf("%q: two tensors have this name", name)
			}
			parts[name] = part
		}
	}
	return parts, nil
}
