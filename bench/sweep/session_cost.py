"""What TensorFlow's C++ takes to run a session, which Python's own timing cannot tell apart.

It calls DirectSession::RunCallable, the cheapest call that an embedder has, through ctypes.
"""

import ctypes
from functools import cache, partial
from pathlib import Path

import tensorflow as tf
from case import excess_ns
from tensorflow.core.protobuf import config_pb2
from tensorflow.python.client import pywrap_tf_session as c_api

RUN_CALLABLE = (
    "_ZN10tensorflow13DirectSession11RunCallable"
    "ElRKSt6vectorINS_6TensorESaIS2_EEPS4_PNS_11RunMetadataE"
)
VTABLE = "_ZTVN10tensorflow13DirectSessionE"
STATUS_OK = 1
WORD = ctypes.sizeof(ctypes.c_void_p)


def word_at(address: int) -> int:
    return ctypes.c_size_t.from_address(address).value


@cache
def empty_run_ns() -> float:
    """The time of a run on the calling thread that has no feeds, and one NoOp as its target."""
    with tf.Graph().as_default() as graph:
        target = config_pb2.CallableOptions(target=[tf.no_op().name]).SerializeToString()
    options = c_api.TF_NewSessionOptions(
        config=config_pb2.ConfigProto(inter_op_parallelism_threads=-1)
    )
    with graph._c_graph.get() as c_graph:
        session = c_api.TF_NewSession(c_graph, options)
    c_api.ExtendSession(session)
    handle = c_api.TF_SessionMakeCallable(session, c_api.TF_NewBufferFromString(target))

    # A pybind11 object holds its TF_Session after Python's header, and that starts with a Session.
    library = ctypes.PyDLL(str(Path(tf.__file__).with_name("libtensorflow_cc.so.2")))
    direct = word_at(word_at(id(session) + 2 * WORD))
    if word_at(direct) != ctypes.addressof(ctypes.c_char.in_dll(library, VTABLE)) + 2 * WORD:
        raise RuntimeError("this TensorFlow lays its sessions out otherwise than 2.19 does")

    status, no_feeds = (ctypes.c_size_t * 1)(), (ctypes.c_size_t * 3)()
    arguments = (status, ctypes.c_void_p(direct), ctypes.c_long(handle), no_feeds, None, None)
    run, idle = library[RUN_CALLABLE], ctypes.PyDLL(None).labs
    cost = excess_ns(partial(run, *arguments), partial(idle, *arguments), seconds=0.1)[0]
    if status[0] != STATUS_OK:
        raise RuntimeError("TensorFlow failed to run an empty graph")
    return cost
