"""Lays out the installed program in build/windows, and packs it. Run by scripts/build_installer."""

import argparse
import compileall
import os
import runpy
import shutil
import subprocess
import warnings
from pathlib import Path
from py_compile import PycInvalidationMode

from licences import licences
from PIL import Image
from trimming import remove, trim

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = ROOT / "build/windows"
PYTHON, FILES = WORK / "python", WORK / "files"
ICON, BANNER = WORK / "mlpgui.ico", WORK / "banner.bmp"
RUNTIME = FILES / "mlpgui-runtime"
SITE = RUNTIME / "Lib/site-packages"
PINS = ROOT / "scripts/constraints.txt"
PYTHON_DLL = "python311.dll"
VERSION = runpy.run_path(ROOT / "mlpgui/bundled.py")["VERSION"]
LONGEST_PATH = 160
"""Of the 259 characters that Windows allows, the rest are for the folder that the user chooses."""


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True)


def add_python() -> None:
    run(
        *("micromamba", "create", "--quiet", "--yes", "--prefix", PYTHON, "--platform", "win-64"),
        *("--override-channels", "--channel", "conda-forge", "--no-deps"),
        *("--file", HERE / "python.txt"),
    )
    for folder in ("DLLs", "Lib"):
        skipped = shutil.ignore_patterns("__pycache__", "site-packages")
        shutil.copytree(PYTHON / folder, RUNTIME / folder, ignore=skipped)
    for file in (PYTHON / "python.exe", *PYTHON.glob("*.dll"), *PYTHON.glob("Library/bin/*.dll")):
        shutil.copyfile(file, RUNTIME / file.name)
    # With this file, Python looks nowhere else: not in the registry, nor in PYTHONPATH.
    (RUNTIME / PYTHON_DLL).with_suffix("._pth").write_text("DLLs\nLib\nLib/site-packages\n")


def add_packages() -> None:
    """uv, as pip would judge the requirements' markers by the computer that builds."""
    run("uv", "build", "--quiet", "--wheel", "--build-constraints", PINS, "--out-dir", WORK, ROOT)
    run(
        *("uv", "pip", "install", "--quiet", "--target", SITE, "--constraints", PINS),
        *("--python-platform", "windows", "--only-binary", ":all:", *WORK.glob("mlpgui-*.whl")),
    )
    shutil.copy(HERE / "compile_engine.py", RUNTIME)


def add_licences() -> None:
    text = licences(PYTHON, RUNTIME)
    (FILES / "licences.txt").write_text(text, encoding="utf-8", newline="\r\n")
    # The licences' own paths are too long for Windows, and other records name this computer's.
    for record in list(SITE.glob("*.dist-info/*")):
        if record.name != "METADATA":
            remove(record)


def add_bytecode() -> None:
    """Not checked against the sources' times, which an installation may shift."""
    warnings.simplefilter("ignore")
    unchecked = PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(RUNTIME, stripdir=FILES, invalidation_mode=unchecked, quiet=2)


def draw_pictures() -> None:
    run("resvg", "--width", 256, ROOT / "resources/icons/app.svg", WORK / "icon.png")
    icon = Image.open(WORK / "icon.png")
    icon.save(ICON, sizes=[(side, side) for side in (16, 24, 32, 48, 64, 256)])
    # For the last page, at twice its size of 164 by 314, in the colour of the icon's ground.
    banner = Image.new("RGB", (328, 628), icon.getpixel((128, 4))[:3])
    banner.paste(icon, (36, 150), icon)
    banner.save(BANNER)


def add_launchers() -> None:
    resources = WORK / "launcher.o"
    numbers = f"-DVERSION_NUMBERS={VERSION.replace('.', ',')},0"
    folders = ("-I", WORK, "-I", HERE)
    run("x86_64-w64-mingw32-windres", numbers, *folders, HERE / "launcher.rc", resources)
    for name, subsystem in (("mlpgui.exe", "console"), ("mlpgui-window.exe", "windows")):
        run(
            *("x86_64-w64-mingw32-gcc", "-Os", "-s", "-Wall", "-Werror", "-municode"),
            *(f'-DRUNTIME=L"{RUNTIME.name}"', f'-DPYTHON_DLL=L"{PYTHON_DLL}"'),
            f"-Wl,--subsystem,{subsystem},--stack,{4 << 20}",
            *(HERE / "launcher.c", resources, "-o", FILES / name),
        )


def pack(*, fast: bool) -> None:
    files = [path for path in FILES.rglob("*") if path.is_file()]
    longest = max((str(path.relative_to(FILES)) for path in files), key=len)
    if len(longest) > LONGEST_PATH:
        raise SystemExit(f"This path is too long for Windows: {longest}")
    size, out = sum(map(os.path.getsize, files)), ROOT / f"dist/mlpgui-{VERSION}-setup.exe"
    names = {"VERSION": VERSION, "FILES": FILES, "RUNTIME": RUNTIME.name, "PYTHON_DLL": PYTHON_DLL}
    names |= {"KILOBYTES": size >> 10, "ICON": ICON, "BANNER": BANNER, "OUT": out}
    out.parent.mkdir(exist_ok=True)
    defines = [f"-D{name}={value}" for name, value in names.items()]
    run("makensis", "-V2", "-WX", *defines, *(["-DFAST"] if fast else []), HERE / "setup.nsi")
    print(f"{out}: {out.stat().st_size / 1e6:.0f} MB, and {size / 1e6:.0f} MB when installed")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/build_installer")
    parser.add_argument("--fast", action="store_true", help="do not compress, for trying it out")
    fast = parser.parse_args().fast
    remove(WORK)
    add_python()
    add_packages()
    trim(RUNTIME)
    add_licences()
    add_bytecode()
    draw_pictures()
    add_launchers()
    pack(fast=fast)


if __name__ == "__main__":
    main()
