/* What Windows has and Wine 8 lacks. For scripts/check_windows only: the installer has none of it.
   The one library that is built from this goes into the prefix under each of the three names. */

#include <windows.h>

#include <ntsecapi.h>

#define FINDS_NOTHING(name) __declspec(dllexport) void *name(void) { return NULL; }

/* icuuc.dll: Qt links to it for text encodings beyond its own. mlpgui decodes text in Python. */
FINDS_NOTHING(UCNV_FROM_U_CALLBACK_SUBSTITUTE)
FINDS_NOTHING(UCNV_TO_U_CALLBACK_SUBSTITUTE)
FINDS_NOTHING(ucnv_cbFromUWriteUChars)
FINDS_NOTHING(ucnv_cbToUWriteUChars)
FINDS_NOTHING(ucnv_close)
FINDS_NOTHING(ucnv_countAvailable)
FINDS_NOTHING(ucnv_fromUCountPending)
FINDS_NOTHING(ucnv_fromUnicode)
FINDS_NOTHING(ucnv_getAvailableName)
FINDS_NOTHING(ucnv_getFromUCallBack)
FINDS_NOTHING(ucnv_getMaxCharSize)
FINDS_NOTHING(ucnv_getName)
FINDS_NOTHING(ucnv_getStandardName)
FINDS_NOTHING(ucnv_getToUCallBack)
FINDS_NOTHING(ucnv_open)
FINDS_NOTHING(ucnv_reset)
FINDS_NOTHING(ucnv_setFromUCallBack)
FINDS_NOTHING(ucnv_setToUCallBack)
FINDS_NOTHING(ucnv_toUCountPending)
FINDS_NOTHING(ucnv_toUnicode)

/* mscms.dll: a screen without a colour profile. */
FINDS_NOTHING(CloseColorProfile)
FINDS_NOTHING(GetColorProfileFromHandle)
FINDS_NOTHING(OpenColorProfileW)
FINDS_NOTHING(WcsCreateIccProfile)

/* bcryptprimitives.dll: random bytes for the workbook reader, which is written in Rust. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) {
    return RtlGenRandom(bytes, count);
}
