"""Digests of files, for rules that have `tools` among their attributes."""

tools = {
    "sha256": attr.label(default = ":sha256", allow_files = True, cfg = "exec", executable = True),
}

def sha256(ctx, artifact, execution_requirements = None):
    """Returns NAME.sha256, which holds the digest of the file NAME in hex."""
    digest = ctx.actions.declare_file(artifact.basename + ".sha256")
    ctx.actions.run(
        mnemonic = "SHA256",
        executable = ctx.executable.sha256,
        arguments = [ctx.actions.args().add(artifact).add(digest)],
        inputs = [artifact],
        outputs = [digest],
        execution_requirements = execution_requirements,
        use_default_shell_env = True,
    )
    return digest
