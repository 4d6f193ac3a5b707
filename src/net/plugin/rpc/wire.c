/* OpenSSL's socket calls are used with or without TLS, as they are the same on every system. */
#include "net/plugin/rpc/parts.h"
#include "os/network.h"

#include <limits.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <string.h>

static bool fail(Wire *wire, const char *what, const char *detail)
{
    unsigned long code = ERR_peek_error();
    char text[OS_SOCKET_TEXT_MAX];
    if (!detail)
        detail = ERR_SYSTEM_ERROR(code) ? os_socket_error_text(ERR_GET_REASON(code), text)
                                        : ERR_reason_error_string(code);
    snprintf(wire->fault, sizeof wire->fault, "%s%s%s", what, detail ? ": " : "",
             detail ? detail : "");
    ERR_clear_error();
    return false;
}

static bool trust_the_system(SSL_CTX *tls)
{
    return SSL_CTX_set_default_verify_paths(tls) &&
           (!os_certificate_store || SSL_CTX_load_verify_store(tls, os_certificate_store));
}

/* OpenSSL would otherwise ask on the terminal, and wait. */
static int give_no_password(char *into, int size, int is_writing, void *context)
{
    (void)size, (void)is_writing, (void)context;
    *into = '\0';
    return -1;
}

/* HTTP/2 needs TLS 1.2 or later. */
static bool make_tls_context(Wire *wire, const RpcEndpoint *endpoint)
{
    static const unsigned char protocols[] = "\2h2";
    SSL_CTX *tls = SSL_CTX_new(TLS_client_method());
    if (tls)
        SSL_CTX_set_default_passwd_cb(tls, give_no_password);
    bool ok = tls && SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION) &&
              SSL_CTX_set_alpn_protos(tls, protocols, sizeof protocols - 1) == 0 &&
              (endpoint->ca_file ? SSL_CTX_load_verify_locations(tls, endpoint->ca_file, NULL)
                                 : trust_the_system(tls));
    if (ok && endpoint->certificate_file)
        ok = SSL_CTX_use_certificate_chain_file(tls, endpoint->certificate_file) &&
             SSL_CTX_use_PrivateKey_file(tls, endpoint->key_file, SSL_FILETYPE_PEM);
    if (!ok) {
        SSL_CTX_free(tls);
        wire->is_hopeless = true;
        return fail(wire, "the certificates or the key cannot be used", NULL);
    }
    SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    wire->tls = tls;
    return true;
}

static void drop_socket(Wire *wire)
{
    BIO_free_all(wire->bio);
    wire->bio = NULL;
}

static bool try_next_address(Wire *wire)
{
    while (wire->untried) {
        const BIO_ADDRINFO *address = wire->untried;
        wire->untried = BIO_ADDRINFO_next(address);
        int family = BIO_ADDRINFO_family(address);
        int options = BIO_SOCK_NONBLOCK | (family == AF_UNIX ? 0 : BIO_SOCK_NODELAY);
        drop_socket(wire);
        wire->socket = BIO_socket(family, SOCK_STREAM, 0, 0);
        if (wire->socket < 0 || !(wire->bio = BIO_new_socket(wire->socket, BIO_CLOSE))) {
            fail(wire, "cannot make a socket", NULL);
        } else if (BIO_connect(wire->socket, BIO_ADDRINFO_address(address), options) ||
                   BIO_sock_should_retry(-1)) {
            wire->state = WIRE_CONNECTING;
            return wire->wants_write = true;
        } else {
            fail(wire, "cannot connect", NULL);
        }
    }
    return false;
}

static bool begin(Wire *wire, const RpcEndpoint *endpoint)
{
    wire->is_hopeless = false;
    if (endpoint->has_tls && !wire->tls && !make_tls_context(wire, endpoint))
        return false;
    const char *path = endpoint->socket_path;
    if (!BIO_lookup(path ? path : endpoint->host, endpoint->port, BIO_LOOKUP_CLIENT,
                    path ? AF_UNIX : AF_UNSPEC, SOCK_STREAM, &wire->addresses))
        return fail(wire, "cannot find the host", "no such name");
    wire->untried = wire->addresses;
    return try_next_address(wire);
}

static bool is_address(const char *host)
{
    ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
    ASN1_OCTET_STRING_free(address);
    return address != NULL;
}

/* SSL_set1_host takes an address as well as a name, but only a name may be sent to the server. */
static bool add_tls(Wire *wire, const char *name)
{
    BIO *filter = BIO_new_ssl(wire->tls, 1);
    SSL *tls = NULL;
    if (!filter)
        return fail(wire, "cannot start TLS", NULL);
    wire->bio = BIO_push(filter, wire->bio);
    BIO_get_ssl(filter, &tls);
    wire->state = WIRE_SHAKING_HANDS;
    return (SSL_set1_host(tls, name) &&
            (is_address(name) || SSL_set_tlsext_host_name(tls, name))) ||
           fail(wire, "cannot start TLS", NULL);
}

static bool shake_hands(Wire *wire)
{
    if (BIO_do_handshake(wire->bio) == 1) {
        wire->state = WIRE_OPEN;
        return true;
    }
    wire->wants_write = BIO_should_write(wire->bio);
    if (BIO_should_retry(wire->bio))
        return true;
    SSL *tls = NULL;
    BIO_get_ssl(wire->bio, &tls);
    long verdict = SSL_get_verify_result(tls);
    wire->is_hopeless = verdict != X509_V_OK;
    return wire->is_hopeless ? fail(wire, "the server's certificate is not trusted",
                                    X509_verify_cert_error_string(verdict))
                             : fail(wire, "the TLS handshake failed", NULL);
}

bool wire_advance(Wire *wire, const RpcEndpoint *endpoint, bool is_ready)
{
    if (wire->state == WIRE_CLOSED)
        return begin(wire, endpoint);
    if (wire->state == WIRE_CONNECTING && is_ready) {
        int error = BIO_sock_error(wire->socket);
        if (error) {
            char text[OS_SOCKET_TEXT_MAX];
            fail(wire, "cannot connect", os_socket_error_text(error, text));
            return try_next_address(wire);
        }
        wire->state = WIRE_OPEN;
        if (endpoint->has_tls && !add_tls(wire, endpoint->tls_name))
            return false;
    }
    return wire->state != WIRE_SHAKING_HANDS || shake_hands(wire);
}

static int outcome_of(Wire *wire, int count)
{
    if (count > 0)
        return count;
    if (!BIO_should_retry(wire->bio)) {
        fail(wire, "the connection was closed", NULL);
        return -1;
    }
    wire->wants_write |= BIO_should_write(wire->bio) != 0;
    return 0;
}

int wire_read(Wire *wire, void *into, size_t size)
{
    return outcome_of(wire, BIO_read(wire->bio, into, size > INT_MAX ? INT_MAX : (int)size));
}

int wire_write(Wire *wire, const void *bytes, size_t size)
{
    return outcome_of(wire, BIO_write(wire->bio, bytes, size > INT_MAX ? INT_MAX : (int)size));
}

void wire_close(Wire *wire)
{
    drop_socket(wire);
    BIO_ADDRINFO_free(wire->addresses);
    wire->addresses = NULL;
    wire->state = WIRE_CLOSED;
    ERR_clear_error();
}
