// The profile command.
#include "apps/analysis/profile/profile.h"

#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"

enum { ROWS_SHOWN = 10 };

static void print_row(ProfileKind kind, const ProfileRow *row) {
    const Guest *guest = session_current_guest();
    unsigned tenths =
        (unsigned)((row->instructions * 1000 + profile_total() / 2) / profile_total());
    printf("%12llu %3u.%u%% %10llu", (unsigned long long)row->instructions, tenths / 10,
           tenths % 10, (unsigned long long)(kind == PROFILE_BY_FUNCTION ? row->calls : row->runs));
    PlaceText c_line = c_line_text(guest->program, row->address);
    if (kind == PROFILE_BY_FUNCTION)
        printf("   %s\n", name_text(guest->program, row->address).text);
    else if (c_line.text[0])
        printf("   %s\n", c_line.text);
    else
        show_code(guest, row->address, "");
}

static void print_all(ProfileKind kind) {
    for (ProfileRow row = {0}; !console_interrupted() && profile_next(kind, &row);)
        if (row.instructions != 0)
            print_row(kind, &row);
}

static void print_busiest(ProfileKind kind) {
    ProfileRow rows[ROWS_SHOWN];
    unsigned count = profile_busiest(kind, rows, ROWS_SHOWN);
    for (unsigned i = 0; i < count; i++)
        print_row(kind, &rows[i]);
}

static int report(void (*print_rows)(ProfileKind kind)) {
    const Guest *guest = session_current_guest();
    if (!guest || guest->instructions == 0) {
        profile_switch(true);
        puts("profile is on: `run`, then `profile` shows the counts");
        return 0;
    }
    DebugError error = profile_obtain();
    if (error)
        return debug_fail(error);
    puts("instructions  share      calls   function");
    print_rows(PROFILE_BY_FUNCTION);
    puts("instructions  share       runs   line");
    print_rows(PROFILE_BY_C_LINE);
    return 0;
}

static int command_profile(char *arguments) {
    enum { CHOICE_OFF, CHOICE_ON, CHOICE_ALL };
    static const char *const choices[] = {"off", "on", "all", NULL};
    if (!*arguments)
        return report(print_busiest);
    int choice = shell_choice(arguments, choices);
    if (choice < 0)
        return STATUS_FAILED;
    if (choice == CHOICE_ALL)
        return report(print_all);
    profile_switch(choice == CHOICE_ON);
    printf("profile is %s\n", choices[choice]);
    return 0;
}

SHELL_COMMAND(profile) = {"profile",       "[all|on|off]", "executions by function and by line",
                          command_profile, GROUP_INSPECT,  false};
