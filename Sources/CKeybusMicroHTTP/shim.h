#include <microhttpd.h>

// Swift can't call a variadic function of C's, so each use of one has a wrapper.

static inline struct MHD_Daemon *http_start(
    MHD_AccessHandlerCallback handle, MHD_RequestCompletedCallback complete, void *context, unsigned idle_seconds,
    size_t memory_per_connection
) {
    return MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, handle, context,
        MHD_OPTION_NOTIFY_COMPLETED, complete, context, MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory_per_connection, MHD_OPTION_END);
}

static inline int http_epoll(struct MHD_Daemon *daemon) {
    return MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

static inline unsigned http_connection_count(struct MHD_Daemon *daemon) {
    return MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections;
}

static inline int http_socket(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static inline size_t http_header_size(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
}

static inline void http_never_time_out(struct MHD_Connection *connection) {
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0u);
}

static const uint64_t http_unknown_size = MHD_SIZE_UNKNOWN;
static const ssize_t http_end_of_stream = MHD_CONTENT_READER_END_OF_STREAM;

// How Swift spells an enumerator depends on attributes that only some versions of the library have.
static const enum MHD_Result http_yes = MHD_YES, http_no = MHD_NO;
static const enum MHD_ValueKind http_header_kind = MHD_HEADER_KIND;
static const enum MHD_ResponseMemoryMode http_must_copy = MHD_RESPMEM_MUST_COPY;
