"""The ops that stand for each family of the conformance corpus, and their inputs.

The family "errors" has no results to time. Sizes are mostly not powers of two, which kernels like.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

Ops = dict[str, Callable[[], Any]]

T = TypeVar("T")

raw = tf.raw_ops


class Feeds:
    """Makes placeholders in the default graph, and keeps a random value for each."""

    def __init__(self, large: bool) -> None:
        self.large = large
        self.random = np.random.default_rng(1)
        self.values: dict[str, np.ndarray] = {}
        self.placeholders: dict[str, tf.Tensor] = {}
        self.matrix = self.size((12, 50), (1000, 900))
        self.image = self.size((1, 14, 14, 12), (4, 60, 60, 48))

    def size(self, small: T, large: T) -> T:
        return large if self.large else small

    def feed(self, value: np.ndarray, known: bool = True) -> tf.Tensor:
        name, value = f"in{len(self.values)}", np.asarray(value)
        shape = value.shape if known else [None] * value.ndim
        self.values[name] = value
        self.placeholders[name] = tf.compat.v1.placeholder(value.dtype, shape, name)
        return self.placeholders[name]

    def normal(self, *shape: int) -> np.ndarray:
        return self.random.standard_normal(shape or self.matrix, np.float32)

    def f32(self, *shape: int) -> tf.Tensor:
        return self.feed(self.normal(*shape))

    def dynamic(self, *shape: int) -> tf.Tensor:
        return self.feed(self.normal(*shape), known=False)

    def uniform(self, low: float, high: float, *shape: int) -> tf.Tensor:
        return self.feed(self.random.uniform(low, high, shape or self.matrix).astype(np.float32))

    def ints(self, limit: int, *shape: int, dtype: str = "int32") -> tf.Tensor:
        return self.feed(self.random.integers(0, limit, shape or self.matrix).astype(dtype))

    def sorted_ints(self, limit: int, count: int) -> tf.Tensor:
        return self.feed(np.sort(self.random.integers(0, limit, count)).astype(np.int32))

    def bools(self, *shape: int) -> tf.Tensor:
        return self.feed(self.normal(*shape) > 0)

    def c64(self, *shape: int) -> tf.Tensor:
        return self.feed(self.normal(*shape) + 1j * self.normal(*shape))

    def weights(self, *shape: int) -> tf.Tensor:
        """A constant that keeps sums over all its axes but the last near 1."""
        return tf.constant(self.normal(*shape) / np.float32(np.prod(shape[:-1])) ** 0.5)

    def positive_definite(self, n: int) -> tf.Tensor:
        a = self.normal(n, n)
        return self.feed(a @ a.T / np.float32(n) + np.eye(n, dtype=np.float32))

    def text(self, count: int, words: int = 1) -> tf.Tensor:
        numbers = self.random.integers(0, 3000, (count, words))
        return self.feed(np.array([" ".join(f"Word{n}" for n in row) for row in numbers], "S"))


def unary(f: Feeds) -> Ops:
    return {
        "Exp": lambda: tf.exp(f.f32()),
        "Log": lambda: tf.math.log(f.uniform(0.1, 9)),
        "Tanh": lambda: tf.tanh(f.f32()),
        "Sin": lambda: tf.sin(f.f32()),
        "Atan": lambda: tf.atan(f.f32()),
        "Round": lambda: tf.round(f.f32()),
        "Sqrt.f64": lambda: tf.sqrt(f.feed(np.abs(f.normal()).astype(np.float64))),
        "Abs.i64": lambda: tf.abs(f.ints(99, dtype="int64")),
    }


def binary(f: Feeds) -> Ops:
    return {
        "AddV2": lambda: f.f32() + f.f32(),
        "Mul.broadcast": lambda: f.f32() * f.f32(f.matrix[1]),
        "Pow": lambda: tf.pow(f.uniform(0.1, 3), f.f32()),
        "Atan2": lambda: tf.atan2(f.f32(), f.f32()),
        "SelectV2": lambda: tf.where(f.bools(), f.f32(), f.f32()),
        "FloorMod.i32": lambda: f.ints(10**6) % (f.ints(99) + 1),
        "Less.i64": lambda: f.ints(99, dtype="int64") < f.ints(99, dtype="int64"),
        "Mul.f64": lambda: f.ints(99, dtype="float64") * f.ints(99, dtype="float64"),
    }


def cast(f: Feeds) -> Ops:
    return {
        "Cast.u8_f32": lambda: tf.cast(f.ints(256, dtype="uint8"), tf.float32),
        "Cast.f32_u8": lambda: tf.cast(f.uniform(0, 255), tf.uint8),
        "Cast.f32_i32": lambda: tf.cast(f.uniform(-99, 99), tf.int32),
        "Cast.i64_f32": lambda: tf.cast(f.ints(999, dtype="int64"), tf.float32),
        "Cast.i32_i64": lambda: tf.cast(f.ints(999), tf.int64),
        "Cast.f32_f16": lambda: tf.cast(f.f32(), tf.float16),
        "Cast.f64_f32": lambda: tf.cast(f.ints(999, dtype="float64"), tf.float32),
    }


def special(f: Feeds) -> Ops:
    shape = f.size((12, 50), (300, 300))
    return {
        "Erf": lambda: tf.math.erf(f.f32(*shape)),
        "Erfc": lambda: tf.math.erfc(f.f32(*shape)),
        "Erfinv": lambda: tf.math.erfinv(f.uniform(-0.99, 0.99, *shape)),
        "Lgamma": lambda: tf.math.lgamma(f.uniform(0.1, 9, *shape)),
        "Digamma": lambda: tf.math.digamma(f.uniform(0.1, 9, *shape)),
        "Igamma": lambda: tf.math.igamma(f.uniform(0.1, 9, *shape), f.uniform(0.1, 9, *shape)),
        "BesselI0e": lambda: tf.math.bessel_i0e(f.f32(*shape)),
    }


def reduce(f: Feeds) -> Ops:
    return {
        "Sum.rows": lambda: tf.reduce_sum(f.f32(), 1),
        "Mean.columns": lambda: tf.reduce_mean(f.f32(), 0),
        "Max.all": lambda: tf.reduce_max(f.f32()),
        "Sum.i64": lambda: tf.reduce_sum(f.ints(99, dtype="int64"), 1),
        "ArgMax": lambda: tf.argmax(f.f32(), 1),
        "Cumsum": lambda: tf.cumsum(f.f32(), 1),
        "TopKV2": lambda: list(tf.math.top_k(f.f32(), 10)),
        "Bincount": lambda: raw.Bincount(arr=f.ints(100), size=100, weights=tf.zeros([0])),
        "Bucketize": lambda: raw.Bucketize(input=f.f32(), boundaries=[*np.linspace(-2, 2, 20)]),
    }


def shape(f: Feeds) -> Ops:
    rows = f.matrix[0]
    return {
        "Transpose": lambda: tf.transpose(f.f32()),
        "Transpose.nchw": lambda: tf.transpose(f.f32(*f.image), [0, 3, 1, 2]),
        "ConcatV2": lambda: tf.concat([f.f32(), f.f32()], 1),
        "Split": lambda: tf.split(f.f32(), 2, 1),
        "Pad": lambda: tf.pad(f.f32(*f.image), [[0, 0], [1, 1], [1, 1], [0, 0]]),
        "MirrorPad": lambda: tf.pad(f.f32(), [[2, 2], [3, 3]], "REFLECT"),
        "Tile": lambda: tf.tile(f.f32(rows, 30), [2, 10]),
        "OneHot": lambda: tf.one_hot(f.ints(300, rows, dtype="int64"), 300),
        "DepthToSpace": lambda: tf.nn.depth_to_space(f.f32(*f.image), 2),
    }


def slicing(f: Feeds) -> Ops:
    rows, columns = f.matrix
    return {
        "Slice": lambda: tf.slice(f.f32(), [1, 3], [rows - 2, columns - 7]),
        "Slice.fed_start": lambda: tf.slice(f.f32(), f.ints(4, 2), [rows - 4, columns - 4]),
        "StridedSlice.step": lambda: f.f32()[::2, ::3],
        "StridedSlice.reverse": lambda: f.f32()[:, ::-1],
        "StridedSlice.i64": lambda: f.ints(99, dtype="int64")[:, 1:],
        "StridedSliceGrad": lambda: gradient(lambda x: x[1:, ::2], f),
    }


def gradient(function: Callable[[tf.Tensor], tf.Tensor], f: Feeds, *shape: int) -> tf.Tensor:
    x = f.f32(*shape)
    y = function(x)
    return tf.gradients(y, x, f.f32(*y.shape))[0]


def gather_scatter(f: Feeds) -> Ops:
    rows, count, width = f.size((100, 30, 16), (20000, 9000, 48))

    def sparse_product() -> tf.Tensor:
        indices = f.ints(rows, count, 2, dtype="int64")
        matrix = tf.SparseTensor(indices, f.f32(count), [rows, rows])
        return tf.sparse.sparse_dense_matmul(matrix, f.f32(rows, width))

    return {
        "GatherV2": lambda: tf.gather(f.f32(rows, width), f.ints(rows, count, dtype="int64")),
        "GatherNd": lambda: tf.gather_nd(f.f32(rows, width), f.ints(width, count, 2)),
        "ScatterNd": lambda: tf.scatter_nd(
            f.ints(rows, count, 1), f.f32(count, width), [rows, width]
        ),
        "TensorScatterAdd": lambda: tf.tensor_scatter_nd_add(
            f.f32(rows, width), f.ints(width, count, 2), f.f32(count)
        ),
        "UnsortedSegmentSum": lambda: tf.math.unsorted_segment_sum(
            f.f32(count, width), f.ints(count // 5, count), count // 5
        ),
        "SegmentSum": lambda: tf.math.segment_sum(
            f.f32(count, width), f.sorted_ints(count // 5, count)
        ),
        "SparseSegmentMean": lambda: tf.sparse.segment_mean(
            f.f32(rows, width), f.ints(rows, count), f.sorted_ints(count // 5, count)
        ),
        "SparseTensorDenseMatMul": sparse_product,
    }


def matmul(f: Feeds) -> Ops:
    m, k, n = f.size((10, 50, 30), (500, 700, 600))
    batch, length = f.size((3, 10), (24, 150))
    return {
        "MatMul": lambda: f.f32(m, k) @ f.f32(k, n),
        "MatMul.weights": lambda: f.f32(m, k) @ f.weights(k, n),
        "MatMul.transposed": lambda: tf.matmul(f.f32(m, k), f.f32(n, k), transpose_b=True),
        "MatMul.vector": lambda: f.f32(1, k) @ f.f32(k, n),
        "MatMul.f64": lambda: f.ints(9, m, k, dtype="float64") @ f.ints(9, k, n, dtype="float64"),
        "BatchMatMulV2": lambda: f.f32(batch, length, 40) @ f.f32(batch, 40, length),
        "Einsum": lambda: tf.einsum("bthd,hdo->bto", f.f32(batch, length, 4, 20), f.f32(4, 20, n)),
    }


def conv(f: Feeds) -> Ops:
    image, c = f.image, f.image[3]
    volume = f.size((1, 6, 6, 6, 4), (1, 20, 28, 28, 24))

    def filter_gradient() -> tf.Tensor:
        x = f.uniform(-0.1, 0.1, *image)
        return gradient(lambda w: tf.nn.conv2d(x, w, 1, "SAME"), f, 3, 3, c, c)

    return {
        "Conv2D": lambda: tf.nn.conv2d(f.f32(*image), f.weights(3, 3, c, c), 1, "SAME"),
        "Conv2D.rgb": lambda: tf.nn.conv2d(f.f32(*image[:3], 3), f.weights(5, 5, 3, 24), 2, "SAME"),
        "DepthwiseConv2dNative": lambda: tf.nn.depthwise_conv2d(
            f.f32(*image), f.weights(3, 3, c, 1), [1] * 4, "SAME"
        ),
        "Conv2DBackpropInput": lambda: gradient(
            lambda x: tf.nn.conv2d(x, f.weights(3, 3, c, c), 2, "SAME"), f, *image
        ),
        "Conv2DBackpropFilter": filter_gradient,
        "Conv3D": lambda: tf.nn.conv3d(
            f.f32(*volume), f.weights(3, 3, 3, volume[4], 20), [1] * 5, "SAME"
        ),
    }


def pool(f: Feeds) -> Ops:
    image, volume = f.image, f.size((1, 6, 6, 6, 4), (2, 20, 28, 28, 24))
    return {
        "MaxPool": lambda: tf.nn.max_pool2d(f.f32(*image), 3, 2, "SAME"),
        "AvgPool": lambda: tf.nn.avg_pool2d(f.f32(*image), 3, 1, "SAME"),
        "MaxPool3D": lambda: tf.nn.max_pool3d(f.f32(*volume), 2, 2, "VALID"),
        "MaxPoolGrad": lambda: gradient(lambda x: tf.nn.max_pool2d(x, 2, 2, "VALID"), f, *image),
        "AvgPoolGrad": lambda: gradient(lambda x: tf.nn.avg_pool2d(x, 2, 2, "VALID"), f, *image),
        "MaxPoolWithArgmax": lambda: list(tf.nn.max_pool_with_argmax(f.f32(*image), 2, 2, "VALID")),
    }


def nn(f: Feeds) -> Ops:
    (rows, columns), c = f.matrix, f.image[3]

    def batch_norm(x: tf.Tensor) -> tf.Tensor:
        return tf.compat.v1.nn.fused_batch_norm(x, f.f32(c), f.f32(c))[0]

    return {
        "BiasAdd": lambda: tf.nn.bias_add(f.f32(*f.image), f.f32(c)),
        "Elu": lambda: tf.nn.elu(f.f32()),
        "Softplus": lambda: tf.nn.softplus(f.f32()),
        "LogSoftmax": lambda: tf.nn.log_softmax(f.f32()),
        "SparseSoftmaxCrossEntropy": lambda: list(
            raw.SparseSoftmaxCrossEntropyWithLogits(features=f.f32(), labels=f.ints(columns, rows))
        ),
        "FusedBatchNormV3": lambda: batch_norm(f.f32(*f.image)),
        "FusedBatchNormGradV3": lambda: gradient(batch_norm, f, *f.image),
        "LRN": lambda: tf.nn.lrn(f.f32(*f.image), 2, beta=0.75),
    }


def layers(f: Feeds) -> Ops:
    columns, heads = f.matrix[1], f.size((2, 10, 12), (12, 200, 48))

    def attention(q: tf.Tensor) -> tf.Tensor:
        return tf.nn.softmax(tf.matmul(q, f.f32(*heads), transpose_b=True) / 7) @ f.f32(*heads)

    def layer_norm(x: tf.Tensor) -> tf.Tensor:
        mean, variance = tf.nn.moments(x, [1], keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + 1e-5) * f.weights(columns)

    return {
        "attention": lambda: attention(f.f32(*heads)),
        "attention_gradient": lambda: gradient(attention, f, *heads),
        "layer_norm": lambda: layer_norm(f.f32()),
        "layer_norm_gradient": lambda: gradient(layer_norm, f),
        "gelu": lambda: tf.nn.gelu(f.f32()),
        "logsumexp": lambda: tf.reduce_logsumexp(f.f32(), 1),
    }


def image(f: Feeds) -> Ops:
    side, boxes = f.size((20, 3), (420, 100))
    rgb, target = (1, side, side, 3), (side * 3 // 4, side * 5 // 4)
    return {
        "ResizeBilinear": lambda: tf.image.resize(f.f32(*rgb), target),
        "ResizeBilinear.features": lambda: tf.image.resize(f.f32(*f.image), [f.image[1] * 2] * 2),
        "ResizeNearestNeighbor": lambda: tf.image.resize(f.f32(*rgb), target, "nearest"),
        "ResizeBicubic": lambda: tf.image.resize(f.f32(*rgb), target, "bicubic"),
        "CropAndResize": lambda: tf.image.crop_and_resize(
            f.f32(*rgb), f.uniform(0, 1, boxes, 4), [0] * boxes, (24, 24)
        ),
        "RGBToHSV": lambda: tf.image.rgb_to_hsv(f.uniform(0, 1, *rgb)),
        "AdjustContrastv2": lambda: tf.image.adjust_contrast(f.f32(*rgb), 1.5),
        "ExtractImagePatches": lambda: tf.image.extract_patches(
            f.f32(*rgb), [1, 4, 4, 1], [1, 4, 4, 1], [1] * 4, "VALID"
        ),
    }


def linalg(f: Feeds) -> Ops:
    n = f.size(10, 200)
    return {
        "Cholesky": lambda: tf.linalg.cholesky(f.positive_definite(n)),
        "MatrixInverse": lambda: tf.linalg.inv(f.positive_definite(n)),
        "MatrixSolve": lambda: tf.linalg.solve(f.positive_definite(n), f.f32(n, 20)),
        "MatrixTriangularSolve": lambda: tf.linalg.triangular_solve(
            f.positive_definite(n), f.f32(n, n)
        ),
        # The signs of these factors are free.
        "Qr": lambda: [tf.abs(x) for x in tf.linalg.qr(f.positive_definite(n))],
        "Svd": lambda: tf.linalg.svd(f.f32(n, n))[0],
        "SelfAdjointEigV2": lambda: tf.linalg.eigh(f.positive_definite(n))[0],
        "MatrixBandPart": lambda: tf.linalg.band_part(f.f32(), -1, 0),
    }


def spectral(f: Feeds) -> Ops:
    rows, n = f.size((2, 64), (200, 1024))
    return {
        "FFT": lambda: tf.signal.fft(f.c64(rows, n)),
        "RFFT": lambda: tf.signal.rfft(f.f32(rows, n)),
        "RFFT.400": lambda: tf.signal.rfft(f.f32(rows, 400)),
        "IRFFT": lambda: tf.signal.irfft(f.c64(rows, n // 2 + 1)),
        "FFT2D": lambda: tf.signal.fft2d(f.c64(n // 4, n // 4)),
    }


def stateless_random(f: Feeds) -> Ops:
    return {
        "Uniform": lambda: tf.random.stateless_uniform(f.matrix, f.ints(99, 2)),
        "UniformInt": lambda: tf.random.stateless_uniform(f.matrix, f.ints(99, 2), 0, 77, tf.int32),
        "Normal": lambda: tf.random.stateless_normal(f.matrix, f.ints(99, 2)),
        "TruncatedNormal": lambda: tf.random.stateless_truncated_normal(f.matrix, f.ints(99, 2)),
        # With many rows, TensorFlow's draws depend on how it divides them among threads.
        "Multinomial": lambda: tf.random.stateless_categorical(
            f.f32(1, f.size(600, 250_000)), 5, f.ints(99, 2)
        ),
    }


def quantize(f: Feeds) -> Ops:
    columns, q = f.matrix[1], tf.quantization

    def whole() -> tf.Tensor:
        """Values that are far from ties, which runtimes may round either way."""
        return f.ints(200, dtype="float32")

    return {
        "FakeQuantWithMinMaxArgs": lambda: q.fake_quant_with_min_max_args(whole(), 0, 765),
        "FakeQuantPerChannel": lambda: q.fake_quant_with_min_max_vars_per_channel(
            whole(), tf.zeros(columns), tf.fill([columns], 765.0)
        ),
        "QuantizeAndDequantizeV4": lambda: q.quantize_and_dequantize_v2(
            whole(), -381, 381, range_given=True, narrow_range=True
        ),
        "QuantizeV2": lambda: tf.bitcast(q.quantize(whole(), 0, 765, tf.quint8)[0], tf.uint8),
        "Dequantize": lambda: q.dequantize(
            tf.bitcast(f.ints(256, dtype="uint8"), tf.quint8), -1.0, 3.0
        ),
    }


def dynamic(f: Feeds) -> Ops:
    count, boxes = f.size((100, 40), (100_000, 3000))

    def suppress() -> tf.Tensor:
        corners = f.uniform(0, 1, boxes, 2)
        sides = tf.concat([corners, corners + f.uniform(0.05, 0.3, boxes, 2)], 1)
        return tf.image.non_max_suppression(sides, f.f32(boxes), 100)

    def split_heads(x: tf.Tensor) -> tf.Tensor:
        return tf.transpose(tf.reshape(x, [tf.shape(x)[0], 5, -1]), [1, 0, 2])

    return {
        "Where": lambda: tf.where(f.bools(count)),
        "boolean_mask": lambda: tf.boolean_mask(f.f32(count, 8), f.bools(count)),
        "Unique": lambda: list(tf.unique(f.ints(count // 3, count, dtype="int64"))),
        "DynamicPartition": lambda: tf.dynamic_partition(f.f32(count, 8), f.ints(3, count), 3),
        "NonMaxSuppressionV3": suppress,
        "sequence_mask": lambda: tf.sequence_mask(f.ints(f.matrix[1], f.matrix[0])),
        "Reshape.split_heads": lambda: split_heads(f.dynamic()),
        "argsort": lambda: tf.argsort(f.dynamic(count // 100, 100)),
    }


def control_flow(f: Feeds) -> Ops:
    trips, width = f.size((10, 8), (300, 200))

    def loop(body: Callable[[tf.Tensor], tf.Tensor], x: tf.Tensor, **options: object) -> tf.Tensor:
        limit = f.feed(np.int32(trips))
        return tf.while_loop(
            lambda i, _: i < limit, lambda i, x: (i + 1, body(x)), (0, x), **options
        )[1]

    def recur(x: tf.Tensor) -> tf.Tensor:
        w = f.weights(width, width)
        return loop(lambda h: tf.tanh(h @ w * 0.5 + x), x)

    def grow(x: tf.Tensor) -> tf.Tensor:
        shapes = (tf.TensorShape([]), tf.TensorShape([None, width]))
        return loop(lambda rows: tf.concat([rows, rows[-1:] * 0.9], 0), x, shape_invariants=shapes)

    def branches(x: tf.Tensor) -> list[Callable[[], tf.Tensor]]:
        return [lambda: x * 2, lambda: x + 1, lambda: tf.abs(x)]

    return {
        "While.scalar": lambda: loop(lambda x: x * 0.5 + 1, f.feed(np.float32(3))),
        "While.recurrent": lambda: recur(f.f32(4, width)),
        "While.gradient": lambda: gradient(recur, f, 4, width),
        "While.growing": lambda: grow(f.f32(1, width)),
        "If": lambda: tf.cond(f.feed(np.True_), *branches(f.f32())[:2]),
        "Case": lambda: tf.switch_case(f.feed(np.int32(1)), branches(f.f32())),
    }


def tensor_list(f: Feeds) -> Ops:
    count, width = f.size((10, 8), (400, 500))

    def unstacked() -> tf.TensorArray:
        return tf.TensorArray(tf.float32, count).unstack(f.f32(count, width))

    def append(x: tf.Tensor) -> tf.Tensor:
        limit = f.feed(np.int32(count))
        return tf.while_loop(
            lambda i, _: i < limit,
            lambda i, rows: (i + 1, rows.write(i, x + tf.cast(i, tf.float32))),
            (0, tf.TensorArray(tf.float32, 0, dynamic_size=True)),
        )[1].stack()

    return {
        "map_fn": lambda: tf.map_fn(lambda row: row * 2, f.f32(count, width)),
        "scan": lambda: tf.scan(lambda total, row: total * 0.5 + row, f.f32(count, width)),
        "append": lambda: append(f.f32(width)),
        "Gather": lambda: unstacked().gather(f.ints(count, count // 2)),
        "SetItem": lambda: unstacked().write(f.feed(np.int32(3)), f.f32(width)).stack(),
    }


def variables(f: Feeds) -> Ops:
    rows, count, width = f.size((100, 30, 16), (20000, 3000, 48))

    def variable() -> tf.Variable:
        return tf.Variable(np.abs(f.normal(rows, width)))

    def after(update: Callable[[tf.Variable], object]) -> tf.Tensor:
        v = variable()
        with tf.control_dependencies([update(v)]):
            return v.sparse_read([0, 1, 2])

    def adam(v: tf.Variable) -> object:
        slots = {"var": v.handle, "m": variable().handle, "v": variable().handle}
        rates = {"beta1_power": 0.9, "beta2_power": 0.99, "beta1": 0.9, "beta2": 0.99}
        return raw.ResourceApplyAdam(**slots, **rates, lr=0.01, epsilon=1e-7, grad=f.f32(*v.shape))

    def some_rows() -> tf.IndexedSlices:
        return tf.IndexedSlices(f.f32(count, width), f.ints(rows, count))

    return {
        "AssignAdd": lambda: after(lambda v: v.assign_add(f.f32(*v.shape), read_value=False)),
        "ApplyGradientDescent": lambda: after(
            lambda v: raw.ResourceApplyGradientDescent(
                var=v.handle, alpha=0.01, delta=f.f32(*v.shape)
            )
        ),
        "ApplyAdam": lambda: after(adam),
        "ResourceGather": lambda: variable().sparse_read(f.ints(rows, count)),
        "ResourceScatterAdd": lambda: after(lambda v: v.scatter_add(some_rows()).op),
    }


def strings(f: Feeds) -> Ops:
    count = f.size(10, 5000)

    def look_up() -> tf.Tensor:
        keys = [f"Word{n}" for n in range(2000)]
        pairs = tf.lookup.KeyValueTensorInitializer(keys, np.arange(2000))
        return tf.lookup.StaticHashTable(pairs, -1).lookup(f.text(count))

    def example(i: int) -> bytes:
        message = tf.train.Example()
        message.features.feature["ids"].int64_list.value.extend(range(1, 2 + i % 5))
        message.features.feature["x"].float_list.value.extend(f.normal(8))
        message.features.feature["name"].bytes_list.value.append(b"name%d" % i)
        return bytes(message.SerializeToString(deterministic=True))

    def parse() -> list[tf.Tensor]:
        features = {
            "ids": tf.io.VarLenFeature(tf.int64),
            "x": tf.io.FixedLenFeature([8], tf.float32),
            "name": tf.io.FixedLenFeature([], tf.string),
        }
        parsed = tf.io.parse_example(f.feed(np.array([example(i) for i in range(count)])), features)
        return [parsed["ids"].indices, parsed["ids"].values, parsed["x"], parsed["name"]]

    return {
        "StringToHashBucketFast": lambda: tf.strings.to_hash_bucket_fast(f.text(count), 1000),
        "StringSplitV2": lambda: list(raw.StringSplitV2(input=f.text(count, 8), sep=" ")),
        "StringLower": lambda: tf.strings.lower(f.text(count, 8)),
        "StaticRegexReplace": lambda: tf.strings.regex_replace(f.text(count, 8), "[0-4]+", "#"),
        "StringJoin": lambda: tf.strings.join([f.text(count), f.text(count)], "_"),
        "AsString": lambda: tf.strings.as_string(f.ints(10**6, count)),
        "StringToNumber": lambda: tf.strings.to_number(f.feed(f.normal(count).astype("S"))),
        "LookupTableFindV2": look_up,
        "ParseExampleV2": parse,
    }


def xla_ops(f: Feeds) -> Ops:
    """TensorFlow can run these only by compiling them with XLA."""
    rows, columns = f.matrix

    def compiled(function: Callable[..., object], *operands: tf.Tensor) -> object:
        return tf.function(function, jit_compile=True, autograph=False)(*operands)

    def window_sums(x: tf.Tensor) -> tf.Tensor:
        add = tf.function(lambda a, b: a + b, autograph=False).get_concrete_function(
            *[tf.TensorSpec([])] * 2
        )
        return xla.reduce_window(x, 0.0, add, [3, 3], [2, 2])

    return {
        "XlaEinsum": lambda: compiled(
            lambda a, b: xla.einsum(a, b, "ab,bc->ac"), f.f32(), f.f32(columns, 70)
        ),
        "XlaDynamicUpdateSlice": lambda: compiled(
            xla.dynamic_update_slice, f.f32(), f.f32(rows // 2, columns // 2), f.ints(5, 2)
        ),
        "XlaPad": lambda: compiled(lambda x: xla.pad(x, 0.0, [1, 1], [2, 2], [1, 0]), f.f32()),
        "XlaReduceWindow": lambda: compiled(window_sums, f.f32()),
        "XlaSort": lambda: compiled(xla.sort, f.f32(rows // 10, columns)),
    }


FAMILIES: dict[str, Callable[[Feeds], Ops]] = {
    family.__name__.removesuffix("_ops"): family
    for family in (
        *(binary, cast, control_flow, conv, dynamic, gather_scatter, image, layers, linalg),
        *(matmul, nn, pool, quantize, reduce, shape, slicing, special, spectral),
        *(stateless_random, strings, tensor_list, unary, variables, xla_ops),
    )
}
