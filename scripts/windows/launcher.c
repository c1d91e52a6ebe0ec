/* mlpgui.exe and mlpgui-window.exe: `python -m mlpgui` in a process that has mlpgui's name and icon.
   RUNTIME is the folder of the installed Python, beside the program. */

#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

/* A formula's `*` is no wildcard. */
int _dowildcard = 0;

typedef int (*Main)(int, wchar_t **);

static Main load_python(void) {
    static wchar_t path[32768 + MAX_PATH];
    if (!GetModuleFileNameW(NULL, path, 32768)) return NULL;
    wcscpy(wcsrchr(path, L'\\') + 1, RUNTIME);
    /* The extension modules then find the C++ runtime there, ahead of the system's. */
    if (!AddDllDirectory(path)) return NULL;
    wcscat(path, L"\\" PYTHON_DLL);
    HMODULE python = LoadLibraryExW(path, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return python ? (Main)(void *)GetProcAddress(python, "Py_Main") : NULL;
}

int wmain(int count, wchar_t **words) {
    /* -I keeps out the settings and packages of any other Python on the computer. */
    wchar_t *start[] = {words[0], L"-I", L"-m", L"mlpgui"};
    const int added = ARRAYSIZE(start) - 1;
    wchar_t **all = calloc(count + added + 1, sizeof *all);
    Main python = load_python();
    if (!all || !python) FatalAppExitW(0, L"Some of mlpgui's files are missing. Install it again.");
    memcpy(all, start, sizeof start);
    memcpy(all + added + 1, words + 1, (count - 1) * sizeof *all);
    return python(count + added, all);
}
