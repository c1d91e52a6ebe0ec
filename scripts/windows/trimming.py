"""Takes out of the installed Python what is never loaded, and proves that no library is missing."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import pefile

LOADED_BY_NAME = (
    "python.exe",
    "ucrtbase.dll",  # Wine's own lacks functions that NumPy calls.
    "**/*.pyd",
    "Lib/site-packages/llvmlite/binding/*.dll",
    "Lib/site-packages/PySide6/plugins/*/*.dll",
    "Lib/site-packages/torch/lib/*.dll",
)
PART_OF_WINDOWS = re.compile(
    r"(api-ms-win-.*"
    r"|advapi32|authz|bcrypt|bcryptprimitives|comdlg32|crypt32|d3d11|d3d12|d3d9|dbghelp|dwmapi"
    r"|dwrite|dxgi|gdi32|icuuc|imagehlp|imm32|iphlpapi|kernel32|mpr|mscms|msvcrt|netapi32|ntdll"
    r"|ole32|oleaut32|psapi|rpcrt4|secur32|setupapi|shell32|shlwapi|uiautomationcore|user32"
    r"|userenv|uxtheme|version|winmm|wintrust|ws2_32|wtsapi32"
    r")\.dll"
)


def trim(runtime: Path) -> None:
    lines = Path(__file__).with_name("left_out.txt").read_text().splitlines()
    for line in (line for line in lines if line and not line.startswith("#")):
        paths = [path for pattern in _expanded(line) for path in runtime.glob(pattern)]
        if not paths:
            raise SystemExit(f"left_out.txt: nothing matches {line}")
        for path in paths:
            remove(path)
    for library in set(runtime.rglob("*.dll")) - _needed_libraries(runtime):
        library.unlink()


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _expanded(pattern: str) -> Iterator[str]:
    """Braces list choices, as in a shell."""
    if braces := re.fullmatch(r"(.*?)\{(.*?)\}(.*)", pattern):
        for choice in braces[2].split(","):
            yield from _expanded(braces[1] + choice + braces[3])
    else:
        yield pattern


def _needed_libraries(runtime: Path) -> set[Path]:
    libraries = list(runtime.rglob("*.dll"))
    waiting = [path for pattern in LOADED_BY_NAME for path in runtime.glob(pattern)]
    needed, missing = set(waiting), {}
    while waiting:
        for name in _imports(user := waiting.pop()):
            if PART_OF_WINDOWS.fullmatch(name):
                continue
            found = {path for path in libraries if path.name.lower() == name}
            if not found:
                missing[name] = user.name
            waiting += found - needed
            needed |= found
    if missing:
        wants = (f"{user} needs {name}" for name, user in missing.items())
        raise SystemExit(f"Neither shipped nor known as part of Windows: {', '.join(wants)}")
    return needed


def _imports(path: Path) -> list[str]:
    tables = ("DIRECTORY_ENTRY_IMPORT", "DIRECTORY_ENTRY_DELAY_IMPORT")
    with pefile.PE(path, fast_load=True) as image:
        numbers = [pefile.DIRECTORY_ENTRY[f"IMAGE_{table}"] for table in tables]
        image.parse_data_directories(numbers, import_dllnames_only=True)
        return [one.dll.decode().lower() for table in tables for one in getattr(image, table, ())]
