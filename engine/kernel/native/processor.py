"""The processor that the machine code is made for."""

from contextlib import suppress
from functools import cache
from typing import Any

from llvmlite import binding as llvm


@cache
def features() -> str:
    with suppress(RuntimeError):  # LLVM cannot list them on every system; there the name implies them
        return str(llvm.get_host_cpu_features().flatten())
    return ""


def description() -> str:
    return f"{llvm.get_process_triple()} {llvm.get_host_cpu_name()} {features()}"


def vector_registers() -> tuple[int, int]:
    """How many numbers one holds, and how many there are."""
    has = features().split(",")
    if "+avx512f" in has:
        return 8, 32
    if "+avx" in has:
        return 4, 16
    return 2, 16 if "+sse2" in has else 32


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    placing = "static" if target.name.startswith("x86") else "default"
    name = llvm.get_host_cpu_name()
    # Gathering a vector's numbers from several places takes longer than working on them one by one.
    wishes = ",+prefer-no-gather,+prefer-no-scatter" if "+avx2" in features() else ""
    return target.create_target_machine(name, features() + wishes, opt=3, reloc=placing, jit=True)
