"""Writes a Rust module that uses every public item of a release's libraries, from rustdoc's JSON.

It calls each function with its own signature, reads each field, builds each struct and matches each enum that is
exhaustive, and asks for each trait that a type implements. So it stops compiling when any of that changes.
"""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any

# Traits that a program cannot name or would not rely on, and those of serde and prost, whose output other fixtures hold.
SKIPPED_TRAITS = {"StructuralPartialEq", "Freeze", "UnsafeUnpin", "TrivialClone", "UnwindSafe", "RefUnwindSafe"}
SKIPPED_TRAITS |= {"Serialize", "Deserialize", "Message"}
# The generic gRPC stubs are only named here. The tests' scripted workers call them.
STUBS = {"coordinator_client", "coordinator_server"}
# rustdoc gives the module that defines a type, which for these is private.
HOMES = {"HashMap": "std::collections", "BTreeSet": "std::collections", "MetadataMap": "tonic::metadata"}
HOMES |= {"Value": "serde_json", "CancellationToken": "tokio_util::sync", "Message": "prost", "BufMut": "prost::bytes"}
HOMES |= {"Buf": "prost::bytes",  "AtomicBool": "std::sync::atomic"}


class Crate:
    def __init__(self, document: Json, public: dict[tuple[str, ...], str]) -> None:
        self.index = document["index"]
        self.paths = document["paths"]
        self.public = public
        root = self.index[str(document["root"])]
        self.items = list(self.walk(root, root["name"]))
        for path, item in self.items:
            public.setdefault(tuple(self.paths.get(str(item["id"]), {"path": [path]})["path"]), path)
        self.self_type = ""

    def walk(self, module: Json, prefix: str) -> Iterator[tuple[str, Json]]:
        for key in module["inner"]["module"]["items"]:
            item = self.index[str(key)]
            name = item["name"]
            if "use" in item["inner"]:
                name = item["inner"]["use"]["name"]
                item = self.index.get(str(item["inner"]["use"]["id"]), item)
            yield f"{prefix}::{name}", item
            if "module" in item["inner"] and name not in STUBS:
                yield from self.walk(item, f"{prefix}::{name}")

    def path(self, path: Json) -> str:
        parts = self.paths[str(path["id"])]["path"]
        if tuple(parts) in self.public:
            name = self.public[tuple(parts)]
        elif parts[-1] in HOMES:
            name = f"{HOMES[parts[-1]]}::{parts[-1]}"
        elif parts[0] in ("std", "core", "alloc"):
            name = f"std::{parts[1]}::{parts[-1]}"
        else:
            name = f"{parts[0].removesuffix('_core')}::{parts[-1]}"
        return name + self.arguments(path["args"])

    def arguments(self, arguments: Json) -> str:
        if not arguments:
            return ""
        if call := arguments.get("parenthesized"):
            return f"({self.types(call['inputs'])}) -> {self.type(call['output'])}"
        angled = arguments["angle_bracketed"]
        words = [part.get("lifetime") or self.type(part["type"]) for part in angled["args"]]
        words += [f"{part['name']} = {self.type(part['binding']['equality']['type'])}" for part in angled["constraints"]]
        return f"<{', '.join(words)}>" if words else ""

    def bounds(self, bounds: Json) -> str:
        named = [bound for bound in bounds if "use" not in bound]
        return " + ".join(bound.get("outlives") or self.path(bound["trait_bound"]["trait"]) for bound in named)

    def types(self, types: Json) -> str:
        return "".join(f"{self.type(part)}, " for part in types).removesuffix(" " if len(types) == 1 else ", ")

    def type(self, written: Json) -> str:
        [(kind, inner)] = (written or {"tuple": []}).items()
        match kind:
            case "primitive" | "generic":
                return self.self_type if inner == "Self" else str(inner)
            case "resolved_path":
                return self.path(inner)
            case "tuple":
                return f"({self.types(inner)})"
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "impl_trait":
                return f"impl {self.bounds(inner)}"
            case "borrowed_ref":
                words = [inner["lifetime"], "mut" if inner["is_mutable"] else None, self.type(inner["type"])]
                return "&" + " ".join(word for word in words if word)
        raise NotImplementedError(written)

    def parameters(self, generics: Json) -> list[str]:
        words = []
        for parameter in generics["params"]:
            of_type = parameter["kind"].get("type")
            if not of_type:
                words.append(parameter["name"])
            elif not of_type["is_synthetic"]:
                words.append(f"{parameter['name']}: {self.bounds(of_type['bounds'])}")
        return words

    def function(self, callee: str, function: Json, outer: list[str]) -> str:
        inputs = function["sig"]["inputs"]
        if "prost::" in (typed := ", ".join(f"a{n}: {self.type(its)}" for n, (_, its) in enumerate(inputs))):
            return ""
        generics = sorted(outer + self.parameters(function["generics"]), key=lambda word: word[0] != "'")
        explicit = [word.partition(":")[0] for word in self.parameters(function["generics"]) if word[0] != "'"]
        call = f"{callee}{'::<' + ', '.join(explicit) + '>' if explicit else ''}"
        call += f"({', '.join(f'a{n}' for n in range(len(inputs)))})"
        is_async = function["header"]["is_async"]
        output = self.type(function["sig"]["output"])
        if inputs and inputs[0][0] == "self" and typed.startswith("a0: &"):
            # What a method gives back borrows from `self`, which here is an argument like any other.
            generics.insert(0, "'s")
            typed = typed.replace("&", "&'s ", 1)
            output = re.sub("&(?!')", "&'s ", output).replace("'_", "'s")
        head = f"{'async ' * is_async}fn f<{', '.join(generics)}>({typed})"
        return f"{head} -> {output} {{ {call}{'.await' * is_async} }}"

    def fields(self, kind: Json) -> list[tuple[str, Json]]:
        keys = [] if isinstance(kind, str) else kind.get("tuple") or next(iter(kind.values()))["fields"]
        fields = [self.index[str(key)] for key in keys if key is not None]
        return [(field["name"], field["inner"]["struct_field"]) for field in fields]

    def shape(self, path: str, item: Json, generics: str) -> Iterator[str]:
        """Reads the fields and variants, and builds what a program could."""
        is_open = "non_exhaustive" in item["attrs"]
        if struct := item["inner"].get("struct"):
            fields = self.fields(struct["kind"])
            for name, its in fields:
                yield f"fn f<{generics}>(a: {self.self_type}) {{ let _: &{self.type(its)} = &a.{name}; }}"
            is_whole = '"has_stripped_fields": true' not in (kind := json.dumps(struct["kind"])) and "null" not in kind
            if is_whole and not is_open:
                values = ", ".join(f"{name}: a.{name}" for name, _ in fields)
                yield f"fn f<{generics}>(a: {self.self_type}) -> {self.self_type} {{ {path} {{ {values} }} }}"
            return
        arms = []
        for variant in (self.index[str(key)] for key in item["inner"]["enum"]["variants"]):
            fields = self.fields(variant["inner"]["variant"]["kind"])
            rest = [".."] * ("non_exhaustive" in variant["attrs"])
            names = ", ".join([f"{name}: a{name}" for name, _ in fields] + rest)
            checks = "".join(f"let _: {self.type(its)} = a{name}; " for name, its in fields)
            arms.append(f"\n    {path}::{variant['name']} {{ {names} }} => {{ {checks}}}")
        arms += [" _ => {}"] * is_open
        yield f"fn f(a: {self.self_type}) {{ match a {{{''.join(arms)}\n}} }}"

    def implementation(self, block: Json) -> Iterator[str]:
        self.self_type = self.type(block["for"])
        outer = self.parameters(block["generics"])
        if trait := block["trait"]:
            is_conditional = block["generics"]["where_predicates"] or any("Clone" in word for word in outer)
            if trait["path"].split("::")[-1] not in SKIPPED_TRAITS and not is_conditional :
                yield f"fn f<{', '.join(outer)}>(a: {self.self_type}) -> impl {self.path(trait)} {{ a }}"
            return
        for member in (self.index[str(key)] for key in block["items"]):
            if function := member["inner"].get("function"):
                yield self.function(f"<{self.self_type}>::{member['name']}", function, outer)
            else:
                its = self.type(member["inner"]["assoc_const"]["type"])
                yield f"fn f<{', '.join(outer)}>() {{ let _: {its} = <{self.self_type}>::{member['name']}; }}"

    def trait(self, path: str, trait: Json) -> Iterator[str]:
        """Implements a trait, unless it is sealed by a supertrait of ours."""
        members = [self.index[str(key)] for key in trait["items"]]
        self.self_type = "Self"
        if "blondie" in self.bounds(trait["bounds"]):
            for member in members:
                its = self.type(member["inner"]["assoc_const"]["type"])
                yield f"fn f<V: {path}>() -> {its} {{ V::{member['name']} }}"
            return
        methods = ""
        for member in (member for member in members if not member["inner"]["function"]["has_body"]):
            signature = member["inner"]["function"]["sig"]
            inputs = ", ".join(f"{name}: {self.type(its)}" for name, its in signature["inputs"])
            methods += f"fn {member['name']}({inputs}) -> {self.type(signature['output'])} {{ unreachable!() }} "
        yield f"struct Own; impl {path} for Own {{ {methods}}}"

    def uses(self, path: str, item: Json) -> Iterator[str]:
        [(kind, inner)] = item["inner"].items()
        yield f"use {path};"
        if kind == "function":
            yield self.function(path, inner, [])
        elif kind == "constant":
            yield f"fn f() {{ let _: {self.type(inner['type'])} = {path}; }}"
        elif kind == "type_alias":
            yield f"fn f(a: {path}) -> {self.type(inner['type'])} {{ a }}"
        elif kind == "trait":
            yield from self.trait(path, inner)
        elif kind in ("struct", "enum"):
            names = [parameter["name"] for parameter in inner["generics"]["params"]]
            self.self_type = path + (f"<{', '.join(names)}>" if names else "")
            yield from self.shape(path, item, ", ".join(self.parameters(inner["generics"])))
            blocks = (self.index[str(key)]["inner"]["impl"] for key in inner["impls"])
            for block in blocks:
                if not block["blanket_impl"] and not block["is_negative"]:
                    yield from self.implementation(block)


def program(checkout: Path) -> str:
    # The JSON is a nightly feature, which this variable allows.
    flags = "-Z unstable-options --output-format json --document-hidden-items"
    environment = {**os.environ, "RUSTC_BOOTSTRAP": "1", "RUSTDOCFLAGS": flags}
    command = ["cargo", "doc", "--locked", "--no-deps", "--workspace", "--exclude", "blondie-cli"]
    subprocess.run(command, cwd=checkout, env=environment, check=True)
    public: dict[tuple[str, ...], str] = {}
    crates = [Crate(json.loads(path.read_text()), public) for path in sorted(checkout.glob("target/doc/blondie_*.json"))]
    uses = (use for crate in crates for path, item in crate.items for use in crate.uses(path, item) if use)
    head = "//! Uses every public item of a release. Written by scripts/release-fixtures/api.py; never edit it.\n"
    head += "#![allow(unused, deprecated, clippy::all)]\n"
    return head + "".join(f"const _: () = {{ {use.replace('fn f<>', 'fn f')} }};\n" for use in uses)
