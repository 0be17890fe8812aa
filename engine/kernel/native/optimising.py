"""LLVM's text to machine code. It has a process of its own, as LLVM's options hold for a whole process."""

import re
import sys
from collections.abc import Collection

from llvmlite import binding as llvm

from . import processor

# All others are written out where they are called. These are large, or called from several places.
CALLED = {
    *("train", "fill_lines", "learn", "descend", "put_through", "share", "do_part", "shuffle", "multiply"),
    *("row_loss", "summed_loss", "evaluate", "note_row", "copy_cells"),
    *("softplus", "softplus_slope", "elu", "elu_slope", "gelu", "gelu_slope"),
}
# Copying functions, and unrolling loops of unknown length, takes long and gains next to nothing.
FOR_ANY_NETWORK = ("-funcspec-max-clones=0", "-force-vector-interleave=1", "-unroll-runtime=false")
# Where the shape is a constant, short loops are written out: over the layers, then inside them.
FOR_ONE_SHAPE = (
    "-vectorizer-min-trip-count=1",
    "-unroll-threshold=5000",
    "-unroll-threshold-aggressive=5000",
    "-unroll-full-max-count=9",
    "-slp-vectorize-hor=false",
    "-slp-min-reg-size=256",
)
# Reading as a vector what has just been written number by number stalls. Only wider layers make up for that.
FOR_NARROW_LAYERS = (*FOR_ONE_SHAPE, "-slp-threshold=1000")


def machine_code(
    text: str, entries: Collection[str], *, elsewhere: Collection[str] = (), tailoring: Collection[str] = ()
) -> bytes:
    """The entries and all that they call, but for the functions that are made elsewhere."""
    for option in (*FOR_ANY_NETWORK, *tailoring):
        llvm.set_option("", option)
    module = llvm.parse_assembly(_with_inlining(text, entries, elsewhere))
    for function in module.functions:
        if not function.is_declaration and function.name not in entries:
            function.linkage = "available_externally" if function.name in elsewhere else "internal"
    machine = processor.target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.slp_vectorization = True
    for _ in range(2 if tailoring else 1):
        passes = llvm.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


def _with_inlining(text: str, entries: Collection[str], elsewhere: Collection[str]) -> str:
    """In the text, as llvmlite 0.45 would put a function's attribute on its result."""

    def marked(definition: re.Match[str]) -> str:
        name = definition["name"]
        attributes = "alwaysinline"
        if name in elsewhere:
            attributes = "noinline optnone"
        elif name in entries or name.partition(".")[2] in CALLED:
            attributes = "noinline"
        return f"{definition['head']} {attributes} {{"

    return re.sub(r"^(?P<head>define .*?@(?P<name>.*?)\(.*) \{$", marked, text, flags=re.MULTILINE)


def with_shape(text: str, words: str = "%words") -> str:
    """Defines where the kernel reads a network's SHAPE from. By default, that is the network itself."""
    definition = f"define ptr @shape_of(ptr %words) {{\nret ptr {words}\n}}"
    return re.sub(r"declare .*@shape_of\(.*", definition, text)


def serve(entries: list[str], options: Collection[str]) -> None:
    """Code for one shape, from standard input to standard output."""
    text = sys.stdin.buffer.read().decode()
    sys.stdout.buffer.write(machine_code(text, entries, tailoring=options))
