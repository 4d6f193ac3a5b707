"""Holding Thyme to a version of Bazel other than the usual one."""


def use_version(ws, version):
    """Makes the tool that version: the real Bazel when recording, or else Thyme in its era."""
    ws.write({".bazelversion": version})
    if ws.recording:
        ws.tool[1] = version
        if version.startswith("0.17."):
            ws.tool = [word for word in ws.tool if not str(word).endswith("_rc")]
