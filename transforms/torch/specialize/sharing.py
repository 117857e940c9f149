"""Lists, dicts and objects that two attributes share. Each call starts from the sharing that was saved."""

from collections.abc import Iterator, Mapping

from .saved import parts_of
from .values import Box, Choice, Object, Slot

_Place = tuple[str, ...]
"""An attribute, and the labels that lead into it."""


def reshared(attributes: Mapping[str, Slot], earlier: Mapping[Slot, object]) -> set[str]:
    """The attributes that share a container after the call but not before, or the other way round.

    `earlier` has what the call has overwritten. Sharing shows only if it changes some container in place.
    """
    if earlier.keys() <= set(attributes.values()):
        return set()
    changed = _shared(attributes, earlier) ^ _shared(attributes, {})
    return {place[0] for places in changed for place in places}


def _shared(attributes: Mapping[str, Slot], earlier: Mapping[Slot, object]) -> set[frozenset[_Place]]:
    def walk(place: _Place, value: object) -> Iterator[tuple[Box | Object, _Place]]:
        if isinstance(value, (Box, Object)):
            yield value, place
        for option in value.options if isinstance(value, Choice) else ():
            yield from walk(place, option)
        for label, part in (parts_of(value, earlier) or {}).items():
            yield from walk((*place, label), part)

    found: dict[Box | Object | None, set[_Place]] = {}
    for name, slot in attributes.items():
        for container, place in walk((name,), earlier.get(slot, slot.value)):
            # A branch makes read-only copies of a container that it has put in two places.
            found.setdefault(None if container.read_only else container, set()).add(place)
    return {frozenset(places) for places in found.values() if len(places) > 1}
