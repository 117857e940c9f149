"""Successive calls of a model with state, in PyTorch and in ONNX Runtime."""

from support.harness import assert_same, convert, leaves, load, save, session


def names(values):
    return [value.name for value in values]


def stream(module, specs, chunks, state=(), via="script"):
    """Call the saved module and the ONNX model on each chunk, passing the state along."""
    archive = save(module.eval(), chunks[:1], via)
    model, saved, state = convert(archive, specs), load(archive, via), dict(state)
    runner, outputs = session(model), names(model.graph.output)
    for chunk in chunks:
        results = dict(zip(outputs, runner.run(None, {**state, model.graph.input[0].name: chunk.numpy()})))
        state = {name.removesuffix(".next"): results.pop(name) for name in outputs if name.endswith(".next")}
        assert_same(list(results.values()), leaves(saved(chunk)))
    return model
