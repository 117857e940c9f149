"""Recovers the scope of a node from its metadata, or else from its name."""

from functools import lru_cache

from ...ir.scopes import child_scope, is_well_formed, root_scope

_UNKNOWN_CLASS = "Module"


def is_ours(namespace: str) -> bool:
    return ": " not in namespace and is_well_formed(namespace)


def recover_scope(root: str, name: str, namespace: str) -> str:
    if is_ours(namespace):
        return namespace
    if namespace.startswith(": "):
        return _from_namespace(namespace.rpartition("/")[0] or namespace)
    return _from_path(root, name.rpartition("/")[0])


@lru_cache(maxsize=1024)
def _from_namespace(namespace: str) -> str:
    """torch.export's form: `: net.Net/features: torch.nn.Sequential/features.0: torch.nn.Conv2d`."""
    scope = outer = ""
    for step in namespace.split("/"):
        path, _, qualified = step.partition(": ")
        class_name = qualified.rpartition(".")[2]
        scope = (
            child_scope(scope, class_name, path.removeprefix(f"{outer}."))
            if scope
            else root_scope(class_name)
        )
        outer = path
    return scope


@lru_cache(maxsize=1024)
def _from_path(root: str, path: str) -> str:
    """`/features/0`, or `/layer1/layer1.0`, where a numbered child repeats the name of its parent."""
    scope, outer = root, ""
    for step in filter(None, path.split("/")):
        scope, outer = child_scope(scope, _UNKNOWN_CLASS, step.removeprefix(f"{outer}.")), step
    return scope
