"""What older WORKSPACE files call before pip_parse."""

def pip_install_dependencies():
    """Thyme uses the pip or uv of the machine, and so declares nothing."""
