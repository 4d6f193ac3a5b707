/* The libraries that a wheel may take from the system. */
#include "tools/audit/manylinux.h"

#include <ctype.h>

static const char linux_libraries[] =
    "libGL.so.1 libICE.so.6 libSM.so.6 libX11.so.6 libXext.so.6 libXrender.so.1 libanl.so.1 "
    "libatomic.so.1 libc.so.6 libdl.so.2 libexpat.so.1 libgcc_s.so.1 libglib-2.0.so.0 "
    "libgobject-2.0.so.0 libgthread-2.0.so.0 libm.so.6 libmvec.so.1 libnsl.so.1 libpthread.so.0 "
    "libresolv.so.2 librt.so.1 libstdc++.so.6 libutil.so.1 libz.so.1";

/* Those of Windows 10 that programs link, and the C runtime that comes with Python. */
static const char windows_libraries[] =
    "aclui activeds advapi32 amsi atl audioses authz avicap32 avifil32 avrt bcrypt "
    "bcryptprimitives bluetoothapis bthprops cabinet certcli cfgmgr32 chakra cldapi clfsw32 "
    "clusapi combase comctl32 comdlg32 computecore comsvcs coremessaging credui crypt32 cryptbase "
    "cryptnet cryptsp cryptui cryptxml d2d1 d3d10 d3d10_1 d3d11 d3d12 d3d8 d3d9 d3dcompiler_47 "
    "davclnt dbgcore dbgeng dbghelp dbgmodel dcomp ddraw deviceaccess devobj dhcpcsvc dhcpcsvc6 "
    "dinput8 directml dismapi dnsapi dpapi dsound dsparse dsrole dwmapi dwrite dxcore dxgi "
    "dxgidebug dxva2 elscore esent evr faultrep fltlib fwpuclnt gdi32 gdi32full gdiplus glu32 hid "
    "hlink httpapi icmui icu icuin icuuc imagehlp imm32 inkobjcore iphlpapi kernel.appcore "
    "kernel32 kernelbase ksuser ktmw32 loadperf logoncli lz32 magnification mapi32 mf mfcore "
    "mfplat mfplay mfreadwrite mfsensorgroup mi mmdevapi mpr mprapi msacm32 mscms mscoree msctf "
    "msdelta msdmo msi msimg32 mspatcha mstask msvcp_win msvcrt msvfw32 mswsock ncrypt ndfapi "
    "netapi32 netutils newdev ninput normaliz ntdll ntdsapi odbc32 odbccp32 ole32 oleacc oleaut32 "
    "oledlg opengl32 p2p pdh portabledeviceapi powrprof prntvpt profapi propsys psapi quartz "
    "query qwave rasapi32 resutils rometadata rpcns4 rpcrt4 rstrtmgr rtutils samcli samlib "
    "schannel secur32 sensapi setupapi sfc shcore shdocvw shell32 shfolder shlwapi snmpapi srvcli "
    "sspicli sti sxs t2embed tapi32 tbs tdh traffic twinapi txfw32 ucrtbase uiautomationcore "
    "uiribbon urlmon user32 userenv usp10 uxtheme vcruntime140 vcruntime140_1 version virtdisk "
    "vssapi w32time wdscore webauthn webservices websocket wecapi wer wevtapi wimgapi win32u "
    "winbio windows.storage windowscodecs winfax winhttp wininet winmm winscard winsta wintrust "
    "winusb wkscli wlanapi wlanui wldap32 wmvcore wnvapi wofutil wpdshext ws2_32 wscapi wsdapi "
    "wsmsvc wsnmp32 wsock32 wtsapi32 xaudio2_8 xaudio2_9 xinput1_4 xinput9_1_0 xmllite xolehlp "
    "xpsprint";

static bool is_listed(const char *list, Str name)
{
    for (Str rest = str_from(list), item; str_next(&rest, ' ', &item);) {
        if (str_equal(item, name))
            return true;
    }
    return false;
}

bool manylinux_provides(Str library)
{
    return is_listed(linux_libraries, library) || str_starts_with(library, STR("ld-linux")) ||
           str_starts_with(library, STR("ld64.so."));
}

bool windows_provides(Str library)
{
    char lower[128];
    if (library.len > sizeof lower)
        return false;
    for (size_t i = 0; i < library.len; i++)
        lower[i] = (char)tolower((unsigned char)library.ptr[i]);
    Str name = {lower, library.len};
    if (str_is(name, "winspool.drv"))
        return true;
    if (!str_drop_suffix(&name, STR(".dll")))
        return false;
    return is_listed(windows_libraries, name) || str_starts_with(name, STR("api-ms-")) ||
           str_starts_with(name, STR("ext-ms-")) || str_starts_with(name, STR("libpypy")) ||
           (str_drop_prefix(&name, STR("python")) && name.len > 0 &&
            isdigit((unsigned char)name.ptr[0]));
}
