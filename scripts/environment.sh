# Sourced by the other scripts: makes .venv from the pinned versions, and gets Qt's system libraries.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

offscreen_libraries=(
    libEGL.so.1:libegl1 libGL.so.1:libgl1 libglib-2.0.so.0:libglib2.0-0
    libxkbcommon.so.0:libxkbcommon0 libfontconfig.so.1:libfontconfig1 libdbus-1.so.3:libdbus-1-3
)
window_libraries=(
    libxkbcommon-x11.so.0:libxkbcommon-x11-0 libxcb-cursor.so.0:libxcb-cursor0
    libxcb-icccm.so.4:libxcb-icccm4 libxcb-image.so.0:libxcb-image0
    libxcb-keysyms.so.1:libxcb-keysyms1 libxcb-randr.so.0:libxcb-randr0
    libxcb-render-util.so.0:libxcb-render-util0 libxcb-shape.so.0:libxcb-shape0
    libxcb-xkb.so.1:libxcb-xkb1
)

# Installs Debian packages if that needs no password. Otherwise prints the command, and fails.
install_packages() {
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo -n)
    if command -v apt-get >/dev/null && ${as_root[@]+"${as_root[@]}"} true 2>/dev/null; then
        echo "Installing $*" >&2
        local apt=(${as_root[@]+"${as_root[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get -qq)
        "${apt[@]}" update >&2 && "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null && return
    fi
    echo "Some system packages are missing. On Debian or Ubuntu, install them with:" >&2
    echo "    sudo apt-get install $*" >&2
    return 1
}

has_library() {
    [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p) == *"$1 "* ]]
}

# Takes LIBRARY:PACKAGE pairs, and also sees to a font.
need_libraries() {
    [ "$(uname)" = Linux ] || return 0
    local pair missing=()
    for pair in "$@"; do
        has_library "${pair%:*}" || missing+=("${pair#*:}")
    done
    [ -n "$(find /usr/share/fonts -name '*.[ot]tf' -print -quit 2>/dev/null)" ] || missing+=(fonts-dejavu-core)
    [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

# Takes an environment's Python. On Linux, torch's usual build brings several GB of CUDA, which is of
# no use without NVIDIA's driver. Only torch is ever taken from its own index.
prefer_cpu_torch() {
    local index=${MLPGUI_TORCH_INDEX-https://download.pytorch.org/whl/cpu} wanted
    if [ "$(uname)" != Linux ] || [ -z "$index" ] || has_library libcuda.so.1; then return; fi
    wanted=$(grep '^torch==' "$root/scripts/constraints.txt")+cpu
    local pip=("$1" -m pip install --quiet --disable-pip-version-check --no-deps --retries 1 --timeout 15)
    # It may be installed already, or among the sources that pip is set up with.
    "${pip[@]}" "$wanted" 2>/dev/null || "${pip[@]}" --index-url "$index" "$wanted" 2>/dev/null ||
        echo "torch's CPU build could not be had from $index. Taking the usual one, of several GB." >&2
}

# Takes the extras, such as [test]. Does nothing while the project's requirements are unchanged.
need_environment() {
    local extras=${1:-} python=${PYTHON:-python3} stamp
    stamp=$venv/installed$extras-$(cat "$root/pyproject.toml" "$root/scripts/constraints.txt" <(echo "$root") | cksum | cut -d' ' -f1)
    [ -e "$stamp" ] && return
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "mlpgui needs Python 3.11 or newer. Name one in the variable PYTHON." >&2
        return 1
    fi
    "$python" -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    echo "Setting up $venv. This takes a few minutes, once." >&2
    [ -x "$venv/bin/pip" ] || "$python" -m venv "$venv"
    prefer_cpu_torch "$venv/bin/python"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --constraint "$root/scripts/constraints.txt" --editable "$root$extras" >&2
    touch "$stamp"
}
