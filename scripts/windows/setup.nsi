; The installer. `pack` in build.py defines the names that are not defined here.

Target amd64-unicode
!ifdef FAST
    SetCompress off
!else
    SetCompressor /SOLID lzma
    SetCompressorDictSize 32
!endif

!include FileFunc.nsh
!include Integration.nsh
!include MUI2.nsh
!include StrFunc.nsh
!include WinVer.nsh
${Using:StrFunc} StrStr

!define WINDOW "$INSTDIR\mlpgui-window.exe"
!define SHORTCUT "$SMPROGRAMS\mlpgui.lnk"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\mlpgui"

Name "mlpgui"
Caption "mlpgui ${VERSION} Setup"
BrandingText " "
OutFile "${OUT}"
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off
InstallDir "$LOCALAPPDATA\Programs\mlpgui"
InstallDirRegKey HKCU "${LISTING}" InstallLocation

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "mlpgui"
VIAddVersionKey FileDescription "mlpgui Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "mlpgui is installed for you alone, and needs no administrator. \
    An earlier version in this folder is replaced, and your own files stay."
!define MUI_WELCOMEFINISHPAGE_BITMAP "${BANNER}"
!define MUI_FINISHPAGE_TEXT "mlpgui is in the Start menu."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION OpenWindow
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "mlpgui will be removed. Your projects, models and data stay."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Everything of ours in the folder, but for the uninstaller. Nothing is touched while mlpgui runs,
; which shows in that its Python cannot be opened for writing.
!macro RemoveProgram
    ${DoWhile} ${FileExists} "$INSTDIR\${RUNTIME}\${PYTHON_DLL}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${RUNTIME}\${PYTHON_DLL}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "mlpgui is still open. Save your work and close it, then press Retry." /SD IDCANCEL IDRETRY`
            Abort "Nothing was changed, as mlpgui is open."
        ${EndIf}
    ${Loop}
    RMDir /r "$INSTDIR\${RUNTIME}"
    Delete "$INSTDIR\mlpgui.exe"
    Delete "${WINDOW}"
    Delete "$INSTDIR\licences.txt"
!macroend

; Lists mlpgui under "Open with" for a suffix.
!macro AddFileType suffix title
    WriteRegStr HKCU "${CLASSES}\mlpgui.${suffix}" "" "${title}"
    WriteRegStr HKCU "${CLASSES}\mlpgui.${suffix}\DefaultIcon" "" "${WINDOW},0"
    WriteRegStr HKCU "${CLASSES}\mlpgui.${suffix}\shell\open\command" "" '"${WINDOW}" "%1"'
    WriteRegStr HKCU "${CLASSES}\.${suffix}\OpenWithProgids" "mlpgui.${suffix}" ""
!macroend

!macro RemoveFileType suffix
    DeleteRegKey HKCU "${CLASSES}\mlpgui.${suffix}"
    DeleteRegValue HKCU "${CLASSES}\.${suffix}\OpenWithProgids" "mlpgui.${suffix}"
    DeleteRegKey /ifempty HKCU "${CLASSES}\.${suffix}\OpenWithProgids"
    DeleteRegKey /ifempty HKCU "${CLASSES}\.${suffix}"
!macroend

Function .onInit
    ${IfNot} ${AtLeastBuild} 17763
        MessageBox MB_ICONSTOP "mlpgui needs Windows 10 (version 1809) or newer." /SD IDOK
        Abort
    ${EndIf}
    ; NSIS passes over a /D= that is quoted or cannot be used, and would install somewhere else.
    System::Call 'kernel32::GetCommandLine() t .r0'
    ${StrStr} $0 $0 "/D="
    ${If} $0 != ""
        ; Read from here, a path has no quotes.
        StrCpy $INSTDIR $0 "" 3
        ${GetRoot} $INSTDIR $0
        ${If} $0 == ""
            MessageBox MB_ICONSTOP "/D= needs a folder's whole path." /SD IDOK
            Abort
        ${EndIf}
    ${EndIf}
FunctionEnd

Function OpenWindow
    SetOutPath "$DOCUMENTS"
    Exec '"${WINDOW}"'
FunctionEnd

Section
    DetailPrint "Copying the files"
    SetDetailsPrint listonly
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    ; First, so that an installation that is cut short can be removed.
    WriteUninstaller "$INSTDIR\uninstall.exe"
    File /r "${FILES}\*"

    SetDetailsPrint both
    DetailPrint "Compiling the engine for this computer"
    SetDetailsPrint listonly
    ; Should this fail, the first run compiles it.
    nsExec::ExecToLog '"$INSTDIR\${RUNTIME}\python.exe" -I "$INSTDIR\${RUNTIME}\compile_engine.py"'
    Pop $0

    ; The shortcut starts in this folder, and so do the first file dialogs.
    SetOutPath "$DOCUMENTS"
    CreateShortcut "${SHORTCUT}" "${WINDOW}" "" "${WINDOW}" 0 SW_SHOWNORMAL "" \
        "Design, train and export multilayer perceptrons"

    !insertmacro AddFileType mlpgui "mlpgui project"
    WriteRegStr HKCU "${CLASSES}\.mlpgui" "" "mlpgui.mlpgui"
    ; Only offered, as these files may be Weka's.
    !insertmacro AddFileType arff "ARFF data file"
    ${NotifyShell_AssocChanged}

    WriteRegStr HKCU "${LISTING}" DisplayName "mlpgui"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${WINDOW},0"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"

    ; A later installation in another folder has taken these over.
    ReadRegStr $0 HKCU "${LISTING}" InstallLocation
    ${If} $0 == $INSTDIR
        ${UnpinShortcut} "${SHORTCUT}"
        Delete "${SHORTCUT}"
        DeleteRegValue HKCU "${CLASSES}\.mlpgui" ""
        !insertmacro RemoveFileType mlpgui
        !insertmacro RemoveFileType arff
        ${NotifyShell_AssocChanged}
        ; The preferences. Recovery copies are the user's work, and stay.
        DeleteRegKey HKCU "Software\mlpgui"
        DeleteRegKey HKCU "${LISTING}"
    ${EndIf}
SectionEnd
