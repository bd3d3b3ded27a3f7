// What Swift's Glibc module leaves out.
#include <asm/socket.h>
#include <linux/memfd.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <wchar.h>

// Glibc's headers declare these only with _GNU_SOURCE, which can't be set for one module alone.
int accept4(int socket, struct sockaddr *address, socklen_t *length, int flags);
int pthread_setname_np(pthread_t thread, const char *name);
int memfd_create(const char *name, unsigned int flags);
int wcwidth(wchar_t character);
struct peer_credentials {
    pid_t pid;
    uid_t uid;
    gid_t gid;
};

static const unsigned long ioctl_get_window_size = TIOCGWINSZ;
static const unsigned int memfd_close_on_exec = MFD_CLOEXEC;
static const int socket_peer_credentials = SO_PEERCRED;
static const int socket_peer_groups = SO_PEERGROUPS;

// Swift 6 refuses to read a global variable of C's.
extern char **environ;
static inline char **process_environment(void) { return environ; }
