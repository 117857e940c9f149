"""Converts a live model, and calls the file with named inputs."""

import io

import onnxruntime
import torch

import torchdown


class Converted:
    def __init__(self, model, inputs=None, *args, options=None, **kwargs):
        examples = {"example_args": args or None, "example_kwargs": kwargs or None}
        self.summary = torchdown.convert(model, file := io.BytesIO(), inputs, **examples, **options or {})
        self.content = file.getvalue()
        settings = onnxruntime.SessionOptions()
        settings.log_severity_level, settings.intra_op_num_threads = 4, 1
        self.session = onnxruntime.InferenceSession(self.content, settings)
        self.inputs, self.outputs = list(self.summary.inputs), list(self.summary.outputs)

    def __call__(self, *args, **kwargs):
        feeds = dict(zip(self.inputs, args)) | kwargs
        results = self.session.run(None, {name: torch.as_tensor(x).numpy() for name, x in feeds.items()})
        return dict(zip(self.outputs, map(torch.as_tensor, results)))


def assert_close(got, want):
    torch.testing.assert_close(got, want, rtol=1e-4, atol=1e-5)
