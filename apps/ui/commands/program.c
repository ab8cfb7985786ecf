// The commands that load, run and restart the program.
#include "apps/session/source.h"
#include "apps/ui/shell.h"

static int command_new(char *arguments) {
    (void)arguments;
    source_discard();
    return 0;
}

SHELL_COMMAND(new) = {"new", "", "throw the program away", command_new, GROUP_PROGRAM, false};

static int command_source(char *arguments) {
    int status = 0;
    for (const char *path; status == 0 && (path = shell_word(&arguments));)
        status = source_add_file(path);
    return status;
}

SHELL_COMMAND(source) = {"source",       "FILE...",  "add files to the program",
                         command_source, GROUP_HOST, false};

static int command_assemble(char *arguments) {
    (void)arguments;
    return session_program() ? 0 : session_failure();
}

SHELL_COMMAND(assemble) = {
    "assemble",    "",   "finish the program without running it", command_assemble,
    GROUP_PROGRAM, false};

// A slip in a name must not cost the program, nor its guest.
__attribute__((noinline)) static int check_first_file(const char *arguments) {
    char path[LIMIT_PATH_BYTES], *rest = path;
    snprintf(path, sizeof path, "%s", arguments);
    const char *first = shell_word(&rest);
    int32_t handle = session.files->open(first, FILE_SOURCE);
    if (handle < 0)
        return shell_fail("cannot read %s: %s", first, file_error_text(handle));
    session.files->close(handle);
    return 0;
}

static int command_load(char *arguments) {
    if (*arguments == '\0')
        return event_fail("load needs a file; ls lists them");
    if (check_first_file(arguments) != 0)
        return STATUS_FAILED;
    if (source_is_open() && !session.text.lost)
        source_invalidate(); // so that the files do not join it
    else if (source_is_open())
        source_discard();
    int status = command_source(arguments);
    return status != 0 ? status : command_assemble(NULL);
}

SHELL_COMMAND(load) = {"load",       "FILE...",     "make a program from source, ELF or KMD files",
                       command_load, GROUP_PROGRAM, false};

static int command_run(char *arguments) {
    if (*arguments != '\0')
        return event_fail("run takes nothing; load reads a file, and args sets arguments");
    const Guest *guest = session.guest;
    if (guest && (guest_has_ended(guest) || session_at_limit()))
        session_reset();
    if (!session_guest())
        return session_failure();
    return shell_report(session.guest, session_run(session.guest, RUN_UNBOUNDED));
}

SHELL_COMMAND(run) = {"run",       "",        "run the program; from its start if it has ended",
                      command_run, GROUP_RUN, false};

static int command_reset(char *arguments) {
    (void)arguments;
    session_reset();
    return 0;
}

SHELL_COMMAND(reset) = {"reset",       "",        "go back to the start of the program",
                        command_reset, GROUP_RUN, false};
