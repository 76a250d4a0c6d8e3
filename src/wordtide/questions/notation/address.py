"""Parameters as the query of an address, and back."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from wordtide.questions.declaring import Kind, Options, Parameter
from wordtide.questions.notation import concept_texts
from wordtide.runtime.errors import NotFoundError, WordtideError, closest
from wordtide.runtime.wording import listing

Query = dict[str, list[str]]

_MOST_VALUES, _LARGEST = 2_000, 999_999_999
_WHOLE_NUMBER = TypeAdapter[int](Annotated[int, Field(ge=0, le=_LARGEST)])
_SWITCH = TypeAdapter(bool)


def gathered(pairs: Iterable[tuple[str, str]]) -> Query:
    """An address's parameters. An empty one, as a form sends for a blank field, is not given."""
    query: Query = {}
    for name, text in pairs:
        if text.strip():
            query.setdefault(name, []).append(text)
    return query


def written(values: Mapping[str, Any]) -> Query:
    """Plain values as an address has them. None and False are left out."""
    pairs = []
    for name, value in values.items():
        for item in value if isinstance(value, list | tuple) else [value]:
            if item is not None and item is not False:
                pairs.append((name, "true" if item is True else str(item)))
    return gathered(pairs)


def parameters_of(kind: type[Options]) -> dict[str, Parameter]:
    """Those that an address may have. Concepts are spelled out, and never read from a file."""
    found = {
        name: parameter for name, parameter in kind.parameters().items() if parameter.in_routes
    }
    if "concepts" in found:
        required = found.pop("concepts").required
        for name in concept_texts.NAMES:
            needed = required and name == "concept"
            found[name] = Parameter("", name=name, typed=list[str], required=needed)
    return found


def as_query(options: Options) -> Query:
    values = {
        name: x for name, x in options.given().items() if options.parameters()[name].in_routes
    }
    concepts = concept_texts.as_texts(values.pop("concepts", {}))
    return written(values | concepts)


def from_query(kind: type[Kind], query: Query, route: str) -> Kind:
    """What a route is asked. It refuses a parameter that it does not take."""
    known = parameters_of(kind)
    for name in query:
        if name not in known:
            raise WordtideError(
                f'{route} does not take "{name}".{closest(name, known)}',
                advice=f"It takes {listing(known, most=len(known)) or 'no parameters'}.",
            )
    for name, parameter in known.items():
        if parameter.required and name not in query:
            raise WordtideError(f'{route} needs "{name}".', advice="Add it to the address.")
    return kind(**values_in(kind, query))


def values_in(kind: type[Options], query: Query) -> dict[str, Any]:
    """The values in the query that `kind` takes, checked and of their declared types."""
    known = parameters_of(kind)
    values = {name: _value(known[name], texts) for name, texts in query.items() if name in known}
    concepts = {name: values.pop(name) for name in concept_texts.NAMES if name in values}
    if concepts:
        values["concepts"] = concept_texts.from_texts(concepts)
    return values


def _value(parameter: Parameter, texts: list[str]) -> Any:
    most = _MOST_VALUES if parameter.is_list else 1
    if len(texts) > most:
        raise WordtideError(
            f'"{parameter.name}" is given {len(texts)} times.', advice=f"Give at most {most}."
        )
    if parameter.commas and parameter.offers != "columns":  # whose names may have commas
        return parameter.split(texts)
    if parameter.is_list:
        return texts
    if parameter.is_switch:
        return switch(parameter.name, texts[0])
    if parameter.is_number:
        return whole_number(parameter.name, texts[0])
    return texts[0]


def switch(name: str, text: str) -> bool:
    try:
        return _SWITCH.validate_strings(text)
    except ValidationError:
        raise NotFoundError(
            f'"{name}" cannot be "{text}".', advice='Give "true" or "false".'
        ) from None


def whole_number(name: str, text: str) -> int:
    try:
        return _WHOLE_NUMBER.validate_strings(text)
    except ValidationError:
        raise WordtideError(
            f'"{name}" is "{text}".', advice=f"Give a whole number from 0 to {_LARGEST:,}."
        ) from None
