// Starts and ends an emulator, or opens a serial port.
#include "tools/link/wire.h"

#include "tools/os/os.h"
#include "tools/system.h"

#include <errno.h>
#include <fcntl.h>
#include <libserialport.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { BAUD_RATE = 115200 };

// A frame with one byte of payload takes at most this many bytes, all escaped.
enum { WORST_EXPANSION = 16 };

// While we are held up, a Linux terminal keeps 4 KiB for us, and drops what a UART sends beyond
// that. The window must fit there once it is framed, with the one frame by which a board
// overshoots.
enum { TERMINAL_BYTES = 4095, OVERSHOOT_BYTES = 340 };
enum { SERIAL_WINDOW = (TERMINAL_BYTES - OVERSHOOT_BYTES) / WORST_EXPANSION };

// The native board is a program. Every other board has a script that starts its emulator.
static void make_command(const Target *target, Strings *command) {
    if (strcmp(target->board, "native") != 0) {
        strings_add(command, "/bin/sh");
        *ARRAY_ADD(command->items, command->count) = installed_path("qemu/%s.sh", target->board);
    }
    *ARRAY_ADD(command->items, command->count) = installed_image(target->board);
    strings_add(command, "--fast");
    if (target->count)
        strings_add(command, "--count");
    if (target->disk) {
        strings_add(command, "--disk");
        strings_add(command, "%s", target->disk);
    }
    *ARRAY_ADD(command->items, command->count) = NULL;
}

static void spawn(Wire *wire, char **command) {
    int down[2], up[2], capacity = os_pipe(up);
    if (capacity < 0 || os_pipe(down) < 0)
        die("cannot make a pipe: %s", strerror(errno));
    *wire = (Wire){up[0], down[1], capacity / WORST_EXPANSION, os_fork_dependent(), NULL};
    if (wire->emulator < 0)
        die("cannot start the emulator: %s", strerror(errno));
    if (wire->emulator == 0) {
        if (dup2(down[0], STDIN_FILENO) >= 0 && dup2(up[1], STDOUT_FILENO) >= 0)
            execv(command[0], command);
        _exit(EXIT_FAILURE);
    }
    close(down[0]);
    close(up[1]);
}

static bool open_emulator(Wire *wire, const Target *target) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    Strings command = {0};
    make_command(target, &command);
    pthread_mutex_lock(&lock);
    spawn(wire, command.items);
    pthread_mutex_unlock(&lock);
    strings_free(&command);
    fcntl(wire->from_board, F_SETFL, O_NONBLOCK);
    fcntl(wire->to_board, F_SETFL, O_NONBLOCK);
    return true;
}

static bool refuse_port(const char *name, int error) {
    const char *advice = "";
    if (error == ENOENT)
        advice = "; is the board plugged in?";
    else if (error == EACCES)
        advice = "; join the group that owns it, usually dialout";
    else if (error == EBUSY)
        advice = "; close the other program that is using it";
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
        return refuse_port(name, errno == EWOULDBLOCK ? EBUSY : errno); // libserialport may lock it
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
    return wire->emulator ? os_cpu_ms(wire->emulator) : clock_ms(CLOCK_MONOTONIC);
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
