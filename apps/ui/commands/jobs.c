// The commands that start and manage processes.
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/facts.h"
#include "kernel/lib/numbers.h"

#include <inttypes.h>
#include <string.h>

static int refuse_processes(void) {
    return shell_fail("a second process needs more RAM than this board has");
}

static int command_start(char *arguments) {
    if (!BOARD_HAS_PROCESSES)
        return refuse_processes();
    const char *words[LIMIT_ARGUMENTS + 1];
    int count = 0;
    while (count <= LIMIT_ARGUMENTS && (words[count] = shell_word(&arguments)))
        count++;
    if (count == 0 || *arguments != '\0')
        return shell_fail("start takes a file, and up to %d arguments", LIMIT_ARGUMENTS);
    Arena *arena;
    Process *process = process_reserve(&arena);
    if (!process)
        return shell_fail("this board runs at most %d processes beside the prompt's",
                          LIMIT_PROCESSES - 1);
    int32_t error;
    Guest *guest = process_load(arena, words[0], &error);
    if (error != 0)
        return shell_fail("cannot read %s: %s", words[0], file_error_text(error));
    if (!guest)
        return STATUS_ASSEMBLY_ERROR;
    if (!services_set_arguments(guest, count - 1, words + 1))
        return shell_fail("out of memory: no room for the arguments");
    process_begin(process, guest, NULL, words[0]);
    printf("[%d] %s\n", process->pid, process->name);
    return 0;
}

SHELL_COMMAND(start) = {"start",       "FILE [ARG...]", "run a file in the background",
                        command_start, GROUP_FILES,     false};

static const char *state_name(const Process *process) {
    if (process->state != PROCESS_LIVE)
        return process->state == PROCESS_ZOMBIE ? "ended" : "paused";
    switch (process->guest->stop) {
    case STOP_INPUT: return "reading";
    case STOP_SLEEP: return "sleeping";
    case STOP_PROCESS: return "waiting";
    default: return "running";
    }
}

static int command_ps(char *arguments) {
    (void)arguments;
    puts("  PID PARENT STATE      CPU ms  INSTRUCTIONS NAME");
    EACH_PROCESS(process) {
        if (process->state != PROCESS_FREE)
            printf("%5d %6d %-8s %8" PRIu64 " %13" PRIu64 " %s\n", process->pid, process->parent,
                   state_name(process), process->cpu_us / 1000, process->guest->instructions,
                   process->name);
    }
    return 0;
}

SHELL_COMMAND(ps) = {"ps", "", "list the processes", command_ps, GROUP_FILES, false};

// The running process with that pid or, for no word, the highest. NULL after saying why.
static Process *find_process(const char *word) {
    uint64_t pid = 0;
    Process *found = NULL;
    bool any = *word == '\0';
    if (any || number_from_word(word, &pid)) {
        EACH_PROCESS(process) {
            if (process->state == PROCESS_LIVE &&
                (any ? !found || process->pid > found->pid : process->pid == pid))
                found = process;
        }
    }
    if (!found && pid == 1)
        shell_fail("process 1 is the prompt's own program: run continues it, and reset ends it");
    else if (!found)
        shell_fail("no such process is running; ps lists them");
    return found;
}

static int command_kill(char *arguments) {
    if (strcmp(arguments, "all") == 0) {
        processes_kill_all();
        return 0;
    }
    if (!BOARD_HAS_PROCESSES)
        return refuse_processes();
    if (*arguments == '\0')
        return shell_fail("kill takes a pid from ps, or all");
    Process *process = find_process(arguments);
    if (process)
        process_end(process, SIGNAL_KILLED);
    return process ? 0 : STATUS_FAILED;
}

SHELL_COMMAND(kill) = {"kill", "PID|all", "end a process", command_kill, GROUP_FILES, false};

static int command_fg(char *arguments) {
    if (!BOARD_HAS_PROCESSES)
        return refuse_processes();
    const Process *process = find_process(arguments);
    if (!process)
        return STATUS_FAILED;
    uint16_t job = process->job, wait_status;
    RunResult result = session_wait_for_job(job, &wait_status);
    console_fresh_line();
    if (result != RUN_STOPPED)
        printf("[%d] ended by %s\n", job, result == RUN_INTERRUPTED ? "Ctrl-C" : "a limit");
    else if ((wait_status & 0xff) == 0)
        printf("[%d] exited with %d\n", job, wait_status >> 8);
    return result == RUN_STOPPED || result == RUN_INTERRUPTED ? 0 : STATUS_LIMIT;
}

SHELL_COMMAND(fg) = {"fg",       "[PID]",     "give a process the console and wait; Ctrl-C ends it",
                     command_fg, GROUP_FILES, false};
