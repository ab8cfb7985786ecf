// rvbox gdbserver, and rvbox gdb, which also starts GDB and connects it.
#include "apps/load/elf_format.h"
#include "kernel/lib/bytes.h"
#include "tools/export/image.h"
#include "tools/gdb/server.h"
#include "tools/subcommands.h"
#include "tools/system.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { LOOK_FOR_GDB_MS = 100 };

// What `rvbox gdb` makes for GDB. Only this user can enter the folder.
static struct { char *folder, *elf, *socket; } made;

// An ELF file has its own DWARF, which says more than ours could.
static int make_elf(Link *link, const Settings *settings, Text *elf) {
    const Text *first =
        &memory_folder_find(&link->files.sources, settings->operands.items[0])->bytes;
    if (!string_starts_with(text_string(first), ELFMAG))
        return elf_fetch(link, elf);
    text_add(elf, first->bytes, first->size);
    return 0;
}

static int load(Link *link, Settings *settings) {
    static Text elf, input;
    if (!settings->operands.count)
        die("name the program to debug, as in `rvbox gdb sum.s`");
    if (settings->input && !read_file(settings->input, &input))
        die("cannot read %s: %s", settings->input, strerror(errno));
    gdb = (GdbServer){.link = link, .elf = &elf, .input = settings->input ? &input : NULL};
    strings_add(&settings->setup, "option calendar %" PRId64, clock_ms(CLOCK_REALTIME));
    strings_add(&settings->setup, "option quiet on");
    strings_add(&settings->setup, "option ebreak stop");
    int status = remote_open(link, settings, &settings->operands);
    if (!status)
        status = remote_load(link, settings, &settings->operands);
    return status ? status : make_elf(link, settings, &elf);
}

static int listen_at(const struct sockaddr *address, socklen_t size, const char *name) {
    int listener = socket(address->sa_family, SOCK_STREAM, 0);
    if (listener < 0 || fcntl(listener, F_SETFD, FD_CLOEXEC) ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, address, size) || listen(listener, 1))
        die("cannot listen on %s: %s", name, strerror(errno));
    return listener;
}

// Port 0 takes any that is free.
static int listen_on_loopback(const char *port) {
    uint64_t number;
    if (!number_from_word(port, &number) || number > UINT16_MAX)
        die("--listen %s: expected a port number", port);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(number),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = listen_at((struct sockaddr *)&address, size, port);
    getsockname(listener, (struct sockaddr *)&address, &size);
    fprintf(stderr, "listening on 127.0.0.1:%u\n", ntohs(address.sin_port));
    return listener;
}

static void serve_connection(int listener) {
    int connection = accept(listener, NULL, NULL);
    if (connection < 0)
        die("cannot accept GDB's connection: %s", strerror(errno));
    close(listener);
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    gdb.from_gdb = gdb.to_gdb = connection;
    gdb_serve();
    close(connection);
}

int subcommand_gdbserver(Settings *settings) {
    Link *link = remote_create();
    int status = load(link, settings);
    if (!status && settings->listen) {
        gdb.own_streams = true;
        serve_connection(listen_on_loopback(settings->listen));
    } else if (!status) {
        gdb.from_gdb = STDIN_FILENO;
        gdb.to_gdb = STDOUT_FILENO;
        gdb_serve();
    }
    return remote_close(link, settings, status);
}

static void remove_made(void) {
    unlink(made.elf);
    unlink(made.socket);
    rmdir(made.folder);
}

static void remove_made_and_die(int number) {
    remove_made();
    signal(number, SIG_DFL);
    raise(number);
}

static void do_nothing(int number) {
    (void)number;
}

// Returns a socket that listens there.
static int make_folder(void) {
    const char *temporary = getenv("TMPDIR");
    made.folder = string_of("%s/rvbox-XXXXXX", temporary ? temporary : P_tmpdir);
    if (!mkdtemp(made.folder))
        die("cannot make the folder %s: %s", made.folder, strerror(errno));
    made.elf = string_of("%s/program.elf", made.folder);
    made.socket = string_of("%s/gdb", made.folder);
    atexit(remove_made);
    signal(SIGTERM, remove_made_and_die);
    signal(SIGHUP, remove_made_and_die);
    signal(SIGINT, do_nothing); // Ctrl-C is for GDB, which would inherit SIG_IGN
    signal(SIGQUIT, do_nothing);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(made.socket) >= sizeof address.sun_path)
        die("TMPDIR is too long for the name of a socket");
    memcpy(address.sun_path, made.socket, strlen(made.socket));
    if (!write_file(made.elf, gdb.elf))
        die("cannot write %s: %s", made.elf, strerror(errno));
    return listen_at((struct sockaddr *)&address, sizeof address, made.socket);
}

static pid_t start_gdb(const Settings *settings) {
    static const char *const usual[] = {"gdb-multiarch", "riscv64-unknown-elf-gdb",
                                        "riscv32-unknown-elf-gdb", "riscv64-elf-gdb", "gdb"};
    Strings words = {0};
    strings_add(&words, "gdb");
    strings_add(&words, "--quiet");
    strings_add(&words, "%s", made.elf);
    strings_add(&words, "--eval-command=target extended-remote %s", made.socket);
    strings_extend(&words, &settings->gdb_words);
    *ARRAY_ADD(words.items, words.count) = NULL;
    pid_t child;
    int error = ENOENT;
    for (size_t i = 0; i < (settings->gdb ? 1 : COUNT_OF(usual)) && error == ENOENT; i++) {
        free(words.items[0]);
        words.items[0] = string_of("%s", settings->gdb ? settings->gdb : usual[i]);
        error = posix_spawnp(&child, words.items[0], NULL, NULL, words.items, environ);
    }
    if (error)
        die("cannot run %s: %s; install a GDB that knows RISC-V (on Debian and Ubuntu: "
            "apt install gdb-multiarch)",
            words.items[0], strerror(error));
    strings_free(&words);
    return child;
}

static int debug(const Settings *settings) {
    struct pollfd listener = {make_folder(), POLLIN, 0};
    pid_t child = start_gdb(settings), ended = 0;
    int status = 0;
    while (!ended && poll(&listener, 1, LOOK_FOR_GDB_MS) <= 0)
        ended = waitpid(child, &status, WNOHANG);
    if (!ended) {
        serve_connection(listener.fd);
        waitpid(child, &status, 0);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_FAILED;
}

int subcommand_gdb(Settings *settings) {
    Link *link = remote_create();
    int status = load(link, settings);
    return remote_close(link, settings, status ? status : debug(settings));
}
