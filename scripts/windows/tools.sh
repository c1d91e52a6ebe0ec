# Sourced by `build_installer` and `check_windows`: gets the tools that they share.

source "$(dirname "${BASH_SOURCE[0]}")/../environment.sh"
windows=$root/scripts/windows

need_tools() {
    local tools=$root/build/tools
    command -v x86_64-w64-mingw32-gcc >/dev/null || install_packages gcc-mingw-w64-x86-64-win32
    # Debian's build can make a 64-bit installer, which conda-forge's cannot.
    command -v makensis >/dev/null || install_packages nsis
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba: https://mamba.readthedocs.io" >&2
        return 1
    fi
    if ! cmp -s "$windows/tools.txt" "$tools/tools.txt"; then
        rm -rf "$tools"
        micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
            --file "$windows/tools.txt"
        cp "$windows/tools.txt" "$tools"
    fi
    export PATH=$tools/bin:$PATH UV_PYTHON=$tools/bin/python
}
