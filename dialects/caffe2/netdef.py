"""Caffe2's protobuf messages, built from a table so that Caffe2 is not needed."""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# `number name type`, with `*` for a repeated field. Text is declared as bytes, since proto2 does not promise
# UTF-8. Where Caffe2 packs numbers and we do not, either side reads both.
_MESSAGES = {
    "NetDef": "1 name bytes, 2 op OperatorDef*, 3 type bytes, 4 num_workers int32, "
    "5 device_option DeviceOption, 6 arg Argument*, 7 external_input bytes*, 8 external_output bytes*, "
    "9 partition_info PartitionInfo*",
    "OperatorDef": "1 input bytes*, 2 output bytes*, 3 name bytes, 4 type bytes, 5 arg Argument*, "
    "6 device_option DeviceOption, 7 engine bytes, 8 control_input bytes*, 9 is_gradient_op bool, "
    "10 debug_info bytes, 11 domain bytes, 12 op_version int64",
    "Argument": "1 name bytes, 2 f float, 3 i int64, 4 s bytes, 5 floats float*, 6 ints int64*, "
    "7 strings bytes*, 8 n NetDef, 9 nets NetDef*, 10 t TensorProto, 11 tensors TensorProto*, "
    "12 qtensors QTensorProto*",
    "DeviceOption": "1 device_type int32, 2 device_id int32, 3 random_seed uint32, 4 node_name bytes, "
    "5 numa_node_id int32, 6 extra_info bytes*",
    "TensorProto": "1 dims int64*, 2 data_type DataType, 3 float_data float*, 4 int32_data int32*, "
    "5 byte_data bytes, 6 string_data bytes*, 7 name bytes, 8 device_detail DeviceOption, "
    "9 double_data double*, 10 int64_data int64*, 11 segment Segment, 12 storage_type int32, "
    "13 raw_data bytes",
    "Segment": "1 begin int64, 2 end int64",
    "QTensorProto": "1 dims int64*, 2 precision int32, 3 scale double, 4 bias double, 5 is_signed bool, "
    "6 data int32*, 7 name bytes, 8 data_type DataType, 9 scales double*, 10 biases double*, 11 axis int32, "
    "12 is_multiparam bool",
    "PartitionInfo": "1 name bytes, 2 device_id int32*, 3 extra_info bytes, "
    "4 backend_options BackendOptions*",
    "BackendOptions": "1 backend_name bytes, 2 option MapFieldEntry*",
    "MapFieldEntry": "1 key bytes, 2 val bytes",
}

DATA_TYPES = {
    "UNDEFINED": 0,
    "FLOAT": 1,
    "INT32": 2,
    "BYTE": 3,
    "STRING": 4,
    "BOOL": 5,
    "UINT8": 6,
    "INT8": 7,
    "UINT16": 8,
    "INT16": 9,
    "INT64": 10,
    "FLOAT16": 12,
    "DOUBLE": 13,
}

FLOATS_TAG = 5 << 3 | 5
"""The byte in front of each element of `Argument.floats`."""


@cache
def _pool() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="caffe2.proto", package="caffe2")
    data_type = file.enum_type.add(name="DataType")
    for name, number in DATA_TYPES.items():
        data_type.value.add(name=name, number=number)
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, field_name, kind in map(str.split, fields.split(",")):
            field = message.field.add(name=field_name, number=int(number))
            field.label = field.LABEL_REPEATED if kind.endswith("*") else field.LABEL_OPTIONAL
            if (kind := kind.removesuffix("*")).islower():
                field.type = getattr(field, f"TYPE_{kind.upper()}")
            else:
                field.type = field.TYPE_MESSAGE if kind in _MESSAGES else field.TYPE_ENUM
                field.type_name = f".caffe2.{kind}"
    pool: Any = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


def new_message(name: str) -> Any:
    """An empty `NetDef`, `OperatorDef` or `Argument`."""
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(f"caffe2.{name}"))()
