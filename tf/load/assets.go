package load

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/internal/modelfile"
	"github.com/tfir/tfir/tf/internal/pb"
)

// readAssets returns the contents of the assets of the model in the named file, by their
// paths within its folder. It makes the nodes that stand for those paths constants.
func readAssets(fsys fs.FS, name string, meta *pb.MetaGraph) (map[string]string, error) {
	assets := meta.GetAssetFileDef()
	for _, packed := range meta.GetCollectionDef()["saved_model_assets"].GetAnyList().GetValue() {
		var asset pb.Asset
		if err := modelfile.Unmarshal(packed.GetValue(), &asset); err != nil {
			return nil, fmt.Errorf("%s: its list of assets is damaged: %w", name, err)
		}
		assets = append(assets, &pb.Asset{Filename: asset.GetFilename(), TensorInfo: &pb.TensorInfo{Name: asset.GetTensorInfo().GetName()}})
	}
	contents, files, meter := map[string]string{}, map[string]string{}, hostmemory.NewMeter()
	for _, asset := range assets {
		file := "assets/" + asset.GetFilename()
		node, _, _ := strings.Cut(asset.GetTensorInfo().GetName(), ":")
		files[node] = file
		if _, done := contents[file]; done {
			continue
		}
		if !fs.ValidPath(file) || strings.Contains(file, `\`) {
			return nil, fmt.Errorf("%s: the asset %q is not inside the model's folder", name, asset.GetFilename())
		}
		data, err := modelfile.ReadAsset(fsys, path.Join(path.Dir(name), file))
		if err != nil {
			return nil, err
		}
		if err := meter.Spend(2 * int64(len(data))); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		contents[file] = string(data)
	}
	for _, node := range meta.GetGraphDef().GetNode() {
		if file, ok := files[node.GetName()]; ok {
			value := &pb.Tensor{Dtype: pb.DataType_DT_STRING, StringVal: [][]byte{[]byte(file)}}
			node.Op, node.Input, node.Attr = "Const", nil, map[string]*pb.Attr{
				"dtype": {Value: &pb.Attr_Type{Type: value.GetDtype()}},
				"value": {Value: &pb.Attr_Tensor{Tensor: value}},
			}
		}
	}
	return contents, nil
}
