"""All that a program can rely on, one line for each thing: `python -m tests.releases.surface`.

It describes whichever ElitePLM is on the path, so it imports only what a release promises.
"""

import ast
import hashlib
import inspect
import re
from importlib import import_module
from pathlib import Path

import click
import django

import eliteplm

ROOT = Path(eliteplm.__file__).parents[1]


def migrations():
    for path in sorted(ROOT.glob("[a-z]*/**/migrations/0*.py")):
        yield f"{path.relative_to(ROOT)} {hashlib.sha256(path.read_bytes()).hexdigest()}"


def _command(command, name):
    yield name
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter) + 1}"]
        else:
            spellings = [*parameter.opts, *parameter.secondary_opts]
        for spelling in spellings:
            yield f"{name} {spelling}"
            if not parameter.required:
                yield f"{name} {spelling} is optional"
            for choice in getattr(parameter.type, "choices", ()):
                yield f"{name} {spelling} takes {choice}"
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _command(subcommand, f"{name} {word}")


def commands():
    from eliteplm_site.cli import cli

    for name in cli.list_commands(None):
        # Asking the group for the demo would switch this process to the demo's data folder.
        command = import_module("eliteplm_site.cli.site").demo if name == "demo" else cli.get_command(None, name)
        yield from _command(command, name)


def _routes(patterns, prefix):
    for each in patterns:
        path = prefix + str(each.pattern).lstrip("^").rstrip("$")
        if hasattr(each, "url_patterns"):
            yield from _routes(each.url_patterns, path)
        else:
            yield path


def routes():
    from django.urls import get_resolver

    for route in _routes(get_resolver().url_patterns, "/"):
        yield re.sub(r"\(\?P<\w+>[^)]*\)|<[\w:]+>", "*", route)


def _keys(schema, place, definitions):
    """The keys of a JSON schema and the values that they take, by their path from its top."""
    if "$ref" in schema:
        yield from _keys(definitions[schema["$ref"].rpartition("/")[2]], place, definitions)
    for value in schema.get("enum", ()):
        yield f"{place} takes {value}"
    for name, own in schema.get("properties", {}).items():
        yield f"{place}.{name}"
        yield from _keys(own, f"{place}.{name}", definitions)
    parts = [schema.get("items"), *schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
    for part in filter(None, parts):
        yield from _keys(part, place, definitions)


def _bodies(part, place, definitions):
    for content in part.get("content", {}).values():
        yield from _keys(content.get("schema", {}), place, definitions)


def api():
    from drf_spectacular.generators import SchemaGenerator

    schema = SchemaGenerator().get_schema(public=True)
    definitions = schema["components"]["schemas"]
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            name = f"{method.upper()} {path}"
            yield name
            for parameter in operation.get("parameters", ()):
                yield f"{name} ?{parameter['name']}"
                yield from _keys(parameter["schema"], f"{name} ?{parameter['name']}", definitions)
            yield from _bodies(operation.get("requestBody", {}), f"{name} body", definitions)
            for status, response in operation["responses"].items():
                if status.startswith("2"):
                    yield from _bodies(response, f"{name} {status}", definitions)
    yield from _keys(definitions["Error"], "refusal", definitions)


def documents():
    from eliteplm.abilities import TaskSpec
    from eliteplm.design import Design

    for name, document in (("design", Design), ("task", TaskSpec)):
        schema = document.model_json_schema()
        yield from _keys(schema, name, schema["$defs"])


def _defined_in(path):
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in getattr(node, "targets", None) or [node.target]:
                yield from (each.id for each in ast.walk(target) if isinstance(each, ast.Name))


def library_names():
    """Each name without an underscore that a module of the library defines or exports."""
    for path in sorted((ROOT / "eliteplm").rglob("*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for name in (*_defined_in(path), *getattr(import_module(module), "__all__", ())):
            if not name.startswith("_"):
                yield f"{module}:{name}"


def _arguments(function, name):
    for place, parameter in enumerate(inspect.signature(function).parameters.values(), 1):
        yield f"{name}({parameter.name})"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{name}({parameter.name}) is number {place}"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name}) is optional"


def signatures():
    """The arguments of what the library's packages export, and the methods of its classes."""
    for path in sorted((ROOT / "eliteplm").glob("*/__init__.py")):
        package = import_module(f"eliteplm.{path.parent.name}")
        for name in getattr(package, "__all__", ()):
            thing = getattr(package, name)
            place = f"{package.__name__}:{name}"
            is_error = inspect.isclass(thing) and issubclass(thing, Exception) and "__init__" not in vars(thing)
            if inspect.isfunction(thing) or (inspect.isclass(thing) and not is_error):
                yield from _arguments(thing, place)
            for member in vars(thing) if inspect.isclass(thing) else ():
                if not member.startswith(("_", "model_")):
                    yield f"{place}.{member}"
                    if inspect.isfunction(getattr(thing, member)) or inspect.ismethod(getattr(thing, member)):
                        yield from _arguments(getattr(thing, member), f"{place}.{member}")


PARTS = {
    "migration": migrations,
    "command": commands,
    "route": routes,
    "api": api,
    "document": documents,
    "name": library_names,
    "signature": signatures,
}

if __name__ == "__main__":
    django.setup()
    for part, describe in PARTS.items():
        for line in sorted(set(describe())):
            print(part, line)
