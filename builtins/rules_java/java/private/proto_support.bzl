"""What protobuf's Java rules load. Calling either is refused."""

compile = java_common.compile
merge = java_common.merge
