"""The folders of Visual Studio and the Windows SDK, as Microsoft documents them."""

TOOLS = "Tools/MSVC/14.38.33130"
SDK = "Windows Kits/10"


def touch(top, *paths):
    for path in paths:
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).touch()


def install_tools(vc, version, host="Hostx64"):
    programs = [f"bin/{host}/x64/{name}.exe" for name in ["cl", "link", "lib", "ml64"]]
    touch(vc / "Tools/MSVC" / version, "include/vcruntime.h", "lib/x64/msvcrt.lib", *programs)
    return vc


def install_sdk(sdk, version):
    touch(sdk / "Include" / version, "ucrt/stdio.h", "um/windows.h", "shared/windef.h")
    touch(sdk / "Lib" / version, "ucrt/x64/ucrt.lib", "um/x64/kernel32.lib")
    touch(sdk / "bin" / version, "x64/rc.exe")


def install_2022(programs):
    """Returns the folder VC."""
    install_sdk(programs / SDK, "10.0.22621.0")
    return install_tools(programs / "Microsoft Visual Studio/2022/Community/VC", "14.38.33130")
