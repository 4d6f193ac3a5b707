#include "remote/address.h"

#include "net/url.h"

static const char *text_or_null(Arena *arena, Str text)
{
    return text.len ? str_cstr(arena, text) : NULL;
}

/* "unix:PATH" or "unix://PATH". */
static bool read_socket_path(Str address, Str *path)
{
    *path = address;
    return (str_drop_prefix(path, STR("unix://")) || str_drop_prefix(path, STR("unix:"))) &&
           path->len;
}

static bool refuse_address(const char *flag, Str shown, Diag *err)
{
    diag_usage(err, "bad-flag-value", NO_LOC, "--%s cannot use the address '" STR_FMT "'", flag,
               STR_ARG(shown));
    return diag_fix(err, "write grpc://HOST:PORT, grpcs://HOST:PORT or unix:PATH; a cache may also "
                         "be http://HOST/PATH or https://HOST/PATH");
}

static bool read_grpc_address(Server *server, Url url)
{
    Arena *arena = &server->arena;
    RpcEndpoint *endpoint = &server->endpoint;
    endpoint->is_grpc = true;
    endpoint->has_tls = str_is(url.scheme, "grpcs");
    int64_t port = endpoint->has_tls ? 443 : 80;
    if ((!endpoint->has_tls && !str_is(url.scheme, "grpc")) || url.user.len || url.path.len > 1 ||
        (url.port.len && !str_to_int(url.port, &port)) || port < 1 || port > UINT16_MAX)
        return false;
    Str host = url.host;
    if (str_drop_prefix(&host, STR("[")))
        str_drop_suffix(&host, STR("]"));
    endpoint->host = endpoint->tls_name = str_cstr(arena, host);
    endpoint->port = str_format(arena, "%d", (int)port).ptr;
    endpoint->authority = str_format(arena, STR_FMT ":%d", STR_ARG(url.host), (int)port).ptr;
    return true;
}

/* As in Bazel, an address with no scheme has TLS. */
static bool read_address(Server *server, Str address)
{
    Arena *arena = &server->arena;
    Str path;
    server->url = server->shown = str_copy(arena, address);
    if (read_socket_path(address, &path)) {
        server->endpoint =
            (RpcEndpoint){true, .socket_path = str_cstr(arena, path), .authority = "localhost"};
        return true;
    }
    if (str_find(address, STR("://")) == STR_NPOS)
        server->url = str_concat(arena, STR("grpcs://"), address);
    server->shown = str_copy(arena, url_shown(arena, server->url));
    Url url = url_split(server->url);
    if (!url.host.len || url.query.len)
        return false;
    str_drop_suffix(&server->url, STR("/"));
    return url_is_http(server->url) || read_grpc_address(server, url);
}

static bool add_headers(Server *server, StrList headers, Diag *err)
{
    for (size_t i = 0; i < headers.count; i++) {
        Str name, value;
        str_cut(headers.items[i], '=', &name, &value);
        if (!header_list_add(&server->arena, &server->headers, name, value))
            return diag_usage(err, "bad-flag-value", NO_LOC,
                              "--remote_header or its like cannot send the header '" STR_FMT
                              "': its name or its value has a character that HTTP forbids",
                              STR_ARG(name));
    }
    return true;
}

bool server_configure(Server *server, const char *flag, Str address, StrList headers,
                      const RemoteOptions *options, Diag *err)
{
    Arena *arena = &server->arena;
    RpcEndpoint *endpoint = &server->endpoint;
    Str proxy;
    if (!read_address(server, address))
        return refuse_address(flag, server->shown, err);
    if (options->proxy.len && !read_socket_path(options->proxy, &proxy))
        return diag_usage(err, "bad-flag-value", NO_LOC,
                          "--remote_proxy takes unix:PATH, not '" STR_FMT "'",
                          STR_ARG(options->proxy));
    if (!options->certificate_file.len != !options->key_file.len)
        return diag_usage(err, "bad-flag-value", NO_LOC,
                          "--tls_client_certificate and --tls_client_key go only together");
    if (options->proxy.len)
        endpoint->socket_path = str_cstr(arena, proxy);
    if (options->authority.len)
        endpoint->authority = endpoint->tls_name = str_cstr(arena, options->authority);
    endpoint->ca_file = text_or_null(arena, options->ca_file);
    endpoint->certificate_file = text_or_null(arena, options->certificate_file);
    endpoint->key_file = text_or_null(arena, options->key_file);
    server->instance = options->instance;
    server->helpers = &options->helpers;
    server->invocation_id = options->invocation_id;
    server->correlation_id = options->correlation_id;
    server->retries = options->retries;
    server->timeout_ms = options->timeout_ms;
    server->most_delay_ms = options->most_delay_ms;
    server->most_connections = options->most_connections ? options->most_connections : UINT32_MAX;
    return add_headers(server, headers, err);
}
