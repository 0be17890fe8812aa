"""LLVM's text to machine code. It has a process of its own, as LLVM's options hold for a whole process."""

import sys
from collections.abc import Collection

from llvmlite import binding as llvm

from . import processor

# All others are written out where they are called. These are large, or called from several places.
CALLED = {
    *("train", "fill_lines", "learn", "descend", "put_through", "share", "do_part", "shuffle"),
    *("multiply", "nets_by_product", "signals_by_product"),
    *("row_loss", "summed_loss", "evaluate", "note_row", "copy_cells"),
    *("softplus", "softplus_slope", "elu", "elu_slope", "gelu", "gelu_slope"),
}
# Where the network is a constant, short loops are written out in full: over the layers, then inside them.
UNROLLING = ("-unroll-threshold=5000", "-unroll-threshold-aggressive=5000", "-unroll-full-max-count=10")
UNROLLING_ROUNDS = 2


def machine_code(text: str, entries: Collection[str], rounds: int = 1) -> bytes:
    module = llvm.parse_assembly(text)
    for function in module.functions:
        if not function.is_declaration and function.name not in entries:
            function.linkage = "internal"
            is_called = function.name.partition(".")[2] in CALLED
            function.add_function_attribute("noinline" if is_called else "alwaysinline")
    machine = processor.target_machine()
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = True
    for _ in range(rounds):
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


def serve(entry: str) -> None:
    """From standard input to standard output."""
    for option in UNROLLING:
        llvm.set_option("", option)
    sys.stdout.buffer.write(machine_code(sys.stdin.buffer.read().decode(), [entry], UNROLLING_ROUNDS))
