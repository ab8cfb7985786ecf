// `timing lines`: the profile, summed by source line.
#include "apps/ui/shell.h"
#include "apps/ui/timing/report.h"
#include "kernel/console.h"

#include <ctype.h>

typedef unsigned long long Count;

// The instructions of one source line; or one instruction, where there is no source.
typedef struct Group {
    uint32_t start, end;
    SourceLine line; // line 0: no source
    Count runs, issues, stalls;
} Group;

static SourceLine line_at(const Guest *guest, uint32_t pc) {
    SourceLine line;
    return program_line_at(guest->program, pc, &line) ? line : (SourceLine){0};
}

static void add_site(Group *group, const Profile *profile, const Site *site) {
    group->runs = site->runs > group->runs ? site->runs : group->runs;
    group->issues += site->runs - site->paired;
    for (const Stall *stall = profile_stall(profile, site->stalls); stall;
         stall = profile_stall(profile, stall->next))
        group->stalls += stall->cycles;
}

static Group gather(const Profile *profile, const Guest *guest, uint32_t pc) {
    Group group = {.start = pc, .end = pc, .line = line_at(guest, pc)};
    for (const Site *site; (site = profile_site(profile, group.end));) {
        SourceLine line = line_at(guest, group.end);
        if (group.end != pc &&
            (!line.line || line.line != group.line.line || line.file != group.line.file))
            break;
        add_site(&group, profile, site);
        group.end += 1u << profile->shift;
    }
    return group;
}

static void print_code(const Guest *guest, uint32_t pc, SourceLine line) {
    size_t length;
    const char *source = line.line ? program_line_text(guest->program, line, &length) : NULL;
    if (source) {
        for (; length && isspace((unsigned char)*source); length--)
            source++;
        printf("%.*s\n", (int)length, source);
        return;
    }
    char text[ISA_TEXT_SIZE];
    report_disassemble(text, guest, pc);
    puts(text);
}

static void print_culprit(const Guest *guest, Reason reason, SourceLine here) {
    char text[ISA_TEXT_SIZE];
    SourceLine line = line_at(guest, reason.culprit);
    report_disassemble(text, guest, reason.culprit);
    if (reason.cause == STALL_RESULT || reason.cause == STALL_LOAD_USE)
        printf(": waits for %s from `%s`", isa_register_names[reason.reg], text);
    else
        printf(": waits for `%s`", text);
    if (!line.line)
        printf(" at 0x%08x", reason.culprit);
    else if (line.file == here.file)
        printf(", line %u", line.line);
    else
        printf(", %s:%u", program_file_name(guest->program, line.file), line.line);
}

static void print_stalls(const Profile *profile, const Guest *guest, const Group *group) {
    for (uint32_t pc = group->start; pc != group->end; pc += 1u << profile->shift)
        for (const Stall *stall = profile_stall(profile, profile_site(profile, pc)->stalls); stall;
             stall = profile_stall(profile, stall->next)) {
            printf("%43s^ %llu %s", "", (Count)stall->cycles, report_cause(stall->reason.cause));
            if (stall->reason.cause <= STALL_UNIT)
                print_culprit(guest, stall->reason, group->line);
            putchar('\n');
        }
}

static void print_heading(const Guest *guest, const Group *group, uint32_t *file) {
    SymbolInfo label;
    if (group->line.line && group->line.file != *file) {
        *file = group->line.file;
        if (program_file_name(guest->program, 1))
            printf("%s:\n", program_file_name(guest->program, *file));
    } else if (!group->line.line && program_label_at(guest->program, group->start, &label) &&
               label.value == group->start) {
        printf("%.*s:\n", (int)label.length, label.name);
    }
}

static void print_group(const Profile *profile, const Guest *guest, const Group *group) {
    if (group->line.line)
        printf("%8u", group->line.line);
    else
        printf("%08x", group->start);
    printf(" %10llu %10llu %10llu  ", group->runs, group->issues + group->stalls, group->stalls);
    print_code(guest, group->start, group->line);
    print_stalls(profile, guest, group);
}

int report_lines(const Pipeline *pipeline, const Guest *guest) {
    const Profile *profile = &pipeline->profile;
    if (!profile->buffer.bytes)
        return shell_fail("the listing needs more RAM than this program leaves; try --board virt");
    uint64_t unlisted = pipeline_cycles(pipeline) - pipeline_fill(pipeline);
    uint32_t file = UINT32_MAX, pc = profile->text;
    printf("%8s %10s %10s %10s\n", "line", "runs", "cycles", "stalls");
    for (const Site *site; (site = profile_site(profile, pc));) {
        if (!site->runs) {
            pc += 1u << profile->shift;
            continue;
        }
        if (console_interrupted())
            return 0;
        Group group = gather(profile, guest, pc);
        print_heading(guest, &group, &file);
        print_group(profile, guest, &group);
        unlisted -= group.issues + group.stalls;
        pc = group.end;
    }
    if (unlisted)
        printf("%19s %10llu  outside the text, or beyond the listing's RAM\n", "", (Count)unlisted);
    return 0;
}
