/* What OpenSSL leaves to its user about the system's network. A plugin may compile these by
 * themselves: they need nothing else of this layer. Any thread may call them. */
#ifndef THYME_OS_NETWORK_H
#define THYME_OS_NETWORK_H

enum { OS_SOCKET_TEXT_MAX = 160 };

/* Describes the system's code for a socket's fault. Returns `space`. */
const char *os_socket_error_text(int code, char space[OS_SOCKET_TEXT_MAX]);

/* OpenSSL's address for the certificates that the system trusts, or NULL if they are its files. */
extern const char *const os_certificate_store;

#endif
