// rvbox flash: copies a UF2 file to a board's boot drive, or runs OpenOCD.
#include "kernel/protocol.h"
#include "tools/os/os.h"
#include "tools/subcommands.h"
#include "tools/system.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static bool is_boot_drive(const char *folder) {
    Text info = {0};
    char *path = string_of("%s/INFO_UF2.TXT", folder);
    bool found = read_file(path, &info) && strstr(text_string(&info), "Board-ID: RP2350");
    free(path);
    text_free(&info);
    return found;
}

static const char *find_boot_drive(void) {
    const char *found = NULL;
    static Strings drives;
    os_list_drives(&drives);
    for (size_t i = 0; i < drives.count; i++) {
        if (!is_boot_drive(drives.items[i]))
            continue;
        if (found)
            die("both %s and %s are boards; choose one with --drive", found, drives.items[i]);
        found = drives.items[i];
    }
    return found;
}

static int copy_uf2(const char *image, const char *drive) {
    if (!drive && !(drive = find_boot_drive()))
        die("no RP2350 drive is mounted. Hold BOOTSEL while you plug the board in, mount the drive "
            "that appears, and try again; or name it with --drive, or use a probe with --openocd");
    if (!is_boot_drive(drive))
        die("%s is not an RP2350 boot drive: its INFO_UF2.TXT is missing or names another chip",
            drive);
    Text firmware = {0};
    if (!read_file(image, &firmware))
        die("cannot read %s: %s", image, strerror(errno));
    char *path = string_of("%s/rvbox.uf2", drive);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0 || !write_all(descriptor, firmware.bytes, firmware.size))
        die("cannot write %s: %s", path, strerror(errno));
    fsync(descriptor); // may fail, because the board restarts as the last block arrives
    close(descriptor);
    printf("copied the firmware to %s; the board restarts into rvbox\n", drive);
    text_free(&firmware);
    free(path);
    return 0;
}

// From the installation's root, so that no path of the user's has to survive Tcl's quoting.
static int run_openocd(const char *board) {
    char *root = installed_path("", board), *script = string_of("boot/%s/openocd.cfg", board);
    char *program = string_of("program build/%s/rvbox.elf verify reset exit", board);
    if (chdir(root) || access(script, R_OK))
        die("%s is an emulated board, with nothing to flash; choose a real one with --board",
            board);
    pid_t child;
    int status,
        error = posix_spawnp(&child, "openocd", NULL, NULL,
                             (char *[]){"openocd", "-f", script, "-c", program, NULL}, environ);
    free(root);
    free(script);
    free(program);
    if (error)
        return complain("cannot run openocd: %s; install OpenOCD (on Debian and Ubuntu: "
                        "apt install openocd)",
                        strerror(error));
    if (waitpid(child, &status, 0) < 0 || status != 0)
        return complain("OpenOCD could not write the board. If it found no probe, check the USB "
                        "cable and that you may use the device (on Debian, join plugdev). If it "
                        "lacks the RP2350 target, use Raspberry Pi's build of OpenOCD");
    return 0;
}

int subcommand_flash(Settings *settings) {
    const char *board = settings->target.board;
    if (!board || settings->operands.count)
        die("flash takes the board as an option, as in `rvbox flash --board pico2`");
    char *image = installed_image(board);
    bool by_drive = string_ends_with(image, ".uf2") && !settings->openocd;
    if (settings->drive && !by_drive)
        die("--drive is for a board that takes UF2 files");
    int status = by_drive ? copy_uf2(image, settings->drive) : run_openocd(board);
    free(image);
    return status;
}
