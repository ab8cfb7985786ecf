#include "tools/link/wire.h"

#include "tools/system.h"

#include <errno.h>
#include <fcntl.h>
#include <libserialport.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { BAUD_RATE = 115200, SERIAL_WINDOW = 4096, PIPE_BYTES = 1 << 20 };

// A frame with one byte of payload takes at most this many bytes, all escaped.
enum { WORST_EXPANSION = 16 };

// In its own session, so that Ctrl-C reaches only us.
static _Noreturn void become_emulator(char **command, int input, int output, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent && setsid() >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0)
        execv(command[0], command);
    _exit(127);
}

static pid_t spawn_emulator(const Target *target, int input, int output) {
    char *script = installed_path("qemu/%s.sh", target->board);
    char *image = installed_image(target->board);
    char *command[8] = {"/bin/sh", script, image, "--fast"}, **next = command + 4;
    if (target->count)
        *next++ = "--count";
    if (target->disk) {
        *next++ = "--disk";
        *next = (char *)target->disk;
    }
    pid_t parent = getpid(), child = fork();
    if (child == 0)
        become_emulator(command, input, output, parent);
    free(script);
    free(image);
    return child;
}

static bool open_emulator(Wire *wire, const Target *target) {
    int down[2], up[2];
    if (pipe2(down, O_CLOEXEC) || pipe2(up, O_CLOEXEC))
        die("cannot make a pipe: %s", strerror(errno));
    fcntl(up[0], F_SETPIPE_SZ, PIPE_BYTES);
    *wire = (Wire){up[0], down[1], fcntl(up[0], F_GETPIPE_SZ) / WORST_EXPANSION,
                   spawn_emulator(target, down[0], up[1]), NULL};
    if (wire->emulator < 0)
        die("cannot start the emulator: %s", strerror(errno));
    close(down[0]);
    close(up[1]);
    fcntl(wire->from_board, F_SETFL, O_NONBLOCK);
    fcntl(wire->to_board, F_SETFL, O_NONBLOCK);
    return true;
}

static bool refuse_port(const char *name, int error) {
    const char *advice = error == ENOENT   ? "; is the board plugged in?"
                         : error == EACCES ? "; join the group that owns it, usually dialout"
                         : error == EBUSY  ? "; close the other program that is using it"
                                           : "";
    complain("cannot open %s: %s%s", name, error == ENOTTY ? "not a serial port" : strerror(error),
             advice);
    return false;
}

// Gives the descriptor, or -1 with errno set. The Pico 2's USB port talks only while DTR is on.
static int open_hardware(struct sp_port *port) {
    int descriptor;
    bool failed = sp_open(port, SP_MODE_READ_WRITE) || sp_get_port_handle(port, &descriptor) ||
                  sp_set_baudrate(port, BAUD_RATE) || sp_set_bits(port, 8) ||
                  sp_set_parity(port, SP_PARITY_NONE) || sp_set_stopbits(port, 1) ||
                  sp_set_flowcontrol(port, SP_FLOWCONTROL_NONE) || sp_set_dtr(port, SP_DTR_ON);
    return failed ? -1 : descriptor;
}

// libserialport takes only ports that have hardware behind them.
static int open_pseudo_terminal(const char *name) {
    struct termios modes;
    int descriptor = open(name, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0 || tcgetattr(descriptor, &modes))
        return -1;
    cfmakeraw(&modes);
    return tcsetattr(descriptor, TCSANOW, &modes) ? -1 : descriptor;
}

static bool open_serial(Wire *wire, const char *name) {
    struct sp_port *port = NULL;
    bool is_hardware = sp_get_port_by_name(name, &port) == SP_OK;
    int descriptor = is_hardware ? open_hardware(port) : open_pseudo_terminal(name);
    if (descriptor < 0)
        return refuse_port(name, errno);
    *wire = (Wire){descriptor, descriptor, SERIAL_WINDOW, 0, is_hardware ? port : NULL};
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return true;
    wire_close(wire);
    return refuse_port(name, EBUSY);
}

// The descriptor is never closed, so the lock lasts as long as this process and its emulator.
bool wire_lock_disk(const Target *target) {
    if (!target->disk)
        return true;
    int descriptor = open(target->disk, O_RDWR | O_CREAT | O_NOCTTY, 0666);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return true;
    complain("cannot open %s: %s", target->disk,
             errno == EWOULDBLOCK ? "the disk is in use; close the other rvbox that has it"
                                  : strerror(errno));
    return false;
}

int64_t wire_clock_ms(const Wire *wire) {
    clockid_t clock = CLOCK_MONOTONIC;
    if (wire->emulator && clock_getcpuclockid(wire->emulator, &clock))
        return 0;
    return clock_ms(clock);
}

bool wire_open(Wire *wire, const Target *target) {
    return target->port ? open_serial(wire, target->port) : open_emulator(wire, target);
}

void wire_close(Wire *wire) {
    if (wire->port) {
        sp_close(wire->port);
        sp_free_port(wire->port);
    } else if (wire->emulator) {
        kill(-wire->emulator, SIGKILL);
        kill(wire->emulator, SIGKILL); // it may not have its session yet
        waitpid(wire->emulator, NULL, 0);
        close(wire->from_board);
        close(wire->to_board);
    } else if (wire->to_board) {
        close(wire->to_board);
    }
    *wire = (Wire){0};
}
