"""The canonical id under which downloads enter the repository cache."""

DEFAULT_CANONICAL_ID_ENV = "BAZEL_HTTP_RULES_URLS_AS_DEFAULT_CANONICAL_ID"

CANONICAL_ID_DOC = """If not empty, the cache serves a file only if it was added under this id.
The default is the list of URLs, so that a new URL with an old checksum is noticed."""

def get_default_canonical_id(repository_ctx, urls):
    """Returns the URLs as one id, or no id if the variable above is 0."""
    return "" if repository_ctx.os.environ.get(DEFAULT_CANONICAL_ID_ENV) == "0" else " ".join(urls)
